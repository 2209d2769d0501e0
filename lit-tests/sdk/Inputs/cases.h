// Each case runs in a process of its own, since the helpers keep state and may exit.
#include <initializer_list>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CASE(title, ...)                                                                           \
  {                                                                                                \
    printf("%s:", title);                                                                          \
    fflush(stdout);                                                                                \
    if (!fork()) {                                                                                 \
      __VA_ARGS__;                                                                                 \
      exit(42);                                                                                    \
    }                                                                                              \
    int status = 0;                                                                                \
    wait(&status);                                                                                 \
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 42)                                           \
      printf(" exit %d", WIFEXITED(status) ? WEXITSTATUS(status) : -1);                            \
    printf("\n");                                                                                  \
  }
#define WORDS(...)                                                                                 \
  const char *argv[] = {"bin/program", __VA_ARGS__};                                               \
  int argc = sizeof argv / sizeof *argv
#define PUT(path, text) put(path, text, sizeof text - 1)

/// Three mock GPUs: the first is the fastest and prohibited, the last the newest and the slowest.
extern int chosenDevice, deviceCount;

inline void show(double value) { printf(" %g", value); }
inline void showText(const char *text) { printf(" [%s]", text ? text : "null"); }

template <class T> void showAll(const T *values, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    show(values[i]);
}

inline void put(const char *path, const char *text, size_t size) {
  FILE *file = fopen(path, "wb");
  fwrite(text, 1, size, file);
  fclose(file);
}

inline void showFile(const char *path) {
  FILE *file = fopen(path, "rb");
  printf(" ");
  for (int next; file && (next = fgetc(file)) != EOF;)
    printf(next >= ' ' && next < 127 ? "%c" : "<%d>", next);
}

/// The line that names a GPU is no part of a result.
template <class Action> void showChoice(Action choose) {
  int out = dup(1);
  dup2(2, 1);
  int result = choose();
  fflush(stdout);
  dup2(out, 1);
  printf(" gives %d, sets %d", result, chosenDevice);
}
