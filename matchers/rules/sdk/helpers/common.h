#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
//: cudaError_t cudaSuccess cudaGetDeviceCount cudaMalloc cudaSetDevice cudaMemcpy dim3
#include <cuda_runtime.h>

//: fabs sqrt lroundf
#include <math.h>

//: SDK_SHARED
// One copy for the whole program, though each file includes this header.
#ifdef _MSC_VER
#define SDK_SHARED __declspec(selectany)
#else
#define SDK_SHARED __attribute__((weak))
#endif

//: CUTBoolean CUTTrue CUTFalse
typedef enum CUTBoolean { CUTFalse, CUTTrue } CUTBoolean;

//: sdk_require
static inline void sdk_require(int holds, const char *what, const char *file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s failed\n", file, line, what);
    exit(EXIT_FAILURE);
  }
}

//: sdk_check
static inline void sdk_check(cudaError_t status, const char *what, const char *file, int line) {
  if (status != cudaSuccess) {
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, cudaGetErrorString(status));
    exit(EXIT_FAILURE);
  }
}

//: sdk_check_code
static inline void sdk_check_code(int status, const char *what, const char *file, int line) {
  if (status != 0) {
    fprintf(stderr, "%s:%d: %s: error %d\n", file, line, what, status);
    exit(EXIT_FAILURE);
  }
}

//: sdk_check_launch
static inline void sdk_check_launch(const char *what, const char *file, int line) {
  sdk_check(cudaGetLastError(), what, file, line);
#ifdef _DEBUG
  sdk_check(cudaDeviceSynchronize(), what, file, line);
#endif
}

//: sdk_option
// What follows the name in the last -name, --name or -name=value. Null if there is none.
static inline const char *sdk_option(int argc, const char *const *argv, const char *name) {
  size_t length = strlen(name);
  while (--argc > 0) {
    const char *word = argv[argc] + strspn(argv[argc], "-");
    if (word != argv[argc] && !strncmp(word, name, length) && strchr("=", word[length]))
      return word + length;
  }
  return NULL;
}

//: sdk_copy
static inline char *sdk_copy(const char *text) {
  return strcpy((char *)malloc(strlen(text) + 1), text);
}

//: sdk_milliseconds
#ifdef _WIN32 // where clock() counts wall time
#include <time.h>
static inline double sdk_milliseconds(void) { return clock() * 1000.0 / CLOCKS_PER_SEC; }
#else
#include <sys/time.h>
static inline double sdk_milliseconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec * 1000.0 + now.tv_usec / 1000.0;
}
#endif

//: sdk_timer
struct sdk_timer {
  double total, started;
  int running, spans;
};
static inline void sdk_timer_start(struct sdk_timer *timer) {
  timer->started = sdk_milliseconds();
  timer->running = 1;
}
static inline float sdk_timer_value(const struct sdk_timer *timer) {
  return (float)(timer->total + (timer->running ? sdk_milliseconds() - timer->started : 0));
}
static inline void sdk_timer_stop(struct sdk_timer *timer) {
  timer->total += sdk_milliseconds() - timer->started;
  timer->running = 0;
  timer->spans++;
}
static inline void sdk_timer_reset(struct sdk_timer *timer) {
  timer->started = sdk_milliseconds();
  timer->total = timer->spans = 0;
}
static inline float sdk_timer_average(const struct sdk_timer *timer) {
  return timer->spans ? (float)(timer->total / timer->spans) : 0;
}

//: sdk_cores
static inline int sdk_cores(int major, int minor) {
  if (major < 5)
    return major == 1 ? 8 : major == 2 ? 32 + 16 * minor : 192;
  return major == 7 || ((major == 6 || major == 8) && minor == 0) ? 64 : 128;
}

//: sdk_fastest_device
static inline int sdk_fastest_device(void) {
  int count = 0, best = 0, device;
  double best_rate = 0;
  cudaGetDeviceCount(&count);
  for (device = 0; device < count; device++) {
    struct cudaDeviceProp properties;
    int clock = 0;
    double rate;
    cudaGetDeviceProperties(&properties, device);
    cudaDeviceGetAttribute(&clock, cudaDevAttrClockRate, device);
    rate = (double)clock * properties.multiProcessorCount *
           sdk_cores(properties.major, properties.minor);
    if (rate > best_rate) {
      best = device;
      best_rate = rate;
    }
  }
  return best;
}

//: sdk_select_device
// Takes -device=N, within the devices that there are, or else the given one.
static inline int sdk_select_device(int argc, const char *const *argv, int device) {
  const char *given = sdk_option(argc, argv, "device");
  struct cudaDeviceProp properties;
  int count = 0;
  sdk_check(cudaGetDeviceCount(&count), "cudaGetDeviceCount", __FILE__, __LINE__);
  if (given && *given)
    device = atoi(given + 1);
  device = device < 0 ? 0 : device >= count ? count - 1 : device;
  sdk_check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties", __FILE__,
            __LINE__);
  if (!sdk_option(argc, argv, "quiet"))
    fprintf(stderr, "Using device %d: %s\n", device, properties.name);
  sdk_check(cudaSetDevice(device), "cudaSetDevice", __FILE__, __LINE__);
  return device;
}

//: sdk_exit
static inline void sdk_exit(int argc, const char *const *argv) {
  if (!sdk_option(argc, argv, "noprompt")) {
    printf("\nPress ENTER to exit...\n");
    fflush(stdout);
    getchar();
  }
  exit(EXIT_SUCCESS);
}

//: sdk_find_file
// In the working directory or its data folder, or in the one beside the program. Free the result.
static inline char *sdk_find_file(const char *name, const char *program) {
  const char *slash = program ? strrchr(program, '/') : NULL;
  size_t folder = slash ? (size_t)(slash + 1 - program) : 0;
  char *path = (char *)malloc(folder + strlen(name) + sizeof "./data/");
  int attempt;
  for (attempt = 0; attempt < 3; attempt++) {
    FILE *file;
    sprintf(path, "%.*s%s%s", attempt == 2 ? (int)folder : 0, slash ? program : "",
            attempt == 1 ? "./" : "./data/", name);
    if ((file = fopen(path, "rb")) != NULL) {
      fclose(file);
      return path;
    }
  }
  free(path);
  return NULL;
}

//: sdk_close_in_norm
static inline int sdk_close_in_norm(const float *reference, const float *data, unsigned count,
                                    float epsilon) {
  float error = 0, norm = 0;
  unsigned i;
  for (i = 0; i < count; i++) {
    error += (reference[i] - data[i]) * (reference[i] - data[i]);
    norm += reference[i] * reference[i];
  }
  return norm >= 1e-7f && sqrt(error) / sqrt(norm) < epsilon;
}

//: sdk_few_enough
static inline int sdk_few_enough(unsigned wrong, unsigned count, float threshold) {
  if (wrong && threshold == 0)
    printf("total # of errors = %u\n", wrong);
  else if (wrong)
    printf("%4.2f(%%) of bytes mismatched (count=%u)\n", wrong * 100.0 / count, wrong);
  return threshold == 0 ? !wrong : wrong < count * threshold;
}

//: SDK_READER
// Values with white space after each. Allocates if *data is null; else *count must be right.
#define SDK_READER(name, Type, format)                                                             \
  static inline CUTBoolean name(const char *path, Type **data, unsigned *count, ...) {             \
    FILE *file = path ? fopen(path, "r") : NULL;                                                   \
    Type value;                                                                                    \
    unsigned found = 0, i;                                                                         \
    if (!file)                                                                                     \
      return CUTFalse;                                                                             \
    while (fscanf(file, format, &value) == 1 && !feof(file))                                       \
      found++;                                                                                     \
    if (!*data) {                                                                                  \
      *data = (Type *)malloc(found * sizeof value);                                                \
      *count = found;                                                                              \
    }                                                                                              \
    rewind(file);                                                                                  \
    for (i = 0; found == *count && i < found && fscanf(file, format, *data + i) == 1;)             \
      i++;                                                                                         \
    fclose(file);                                                                                  \
    return found == *count ? CUTTrue : CUTFalse;                                                   \
  }

//: SDK_WRITER
#define SDK_WRITER(name, Type, format, tolerance, ...)                                             \
  static inline CUTBoolean name(const char *path, const Type *data, unsigned count, __VA_ARGS__) { \
    FILE *file = fopen(path, "w");                                                                 \
    unsigned i;                                                                                    \
    if (!file)                                                                                     \
      return CUTFalse;                                                                             \
    fprintf(file, "# %g\n", tolerance);                                                            \
    for (i = 0; i < count; i++)                                                                    \
      fprintf(file, format " ", data[i]);                                                          \
    fprintf(file, "\n");                                                                           \
    return fclose(file) == 0 ? CUTTrue : CUTFalse;                                                 \
  }

//: sdk_load_image
// A binary PGM or PPM, as `channels` bytes a pixel, the fourth being 0. Allocates if *data is null.
static inline int sdk_load_image(const char *path, unsigned char **data, unsigned *width,
                                 unsigned *height, unsigned channels) {
  FILE *file = path ? fopen(path, "rb") : NULL;
  unsigned header[4] = {0, 0, 0, 0}, stored = channels == 1 ? 1 : 3, field = 1;
  size_t pixel = 0, pixels;
  int next = 0;
  if (!file)
    return 0;
  if (fscanf(file, "P%u", header) == 1 && header[0] == (stored == 1 ? 5u : 6u))
    while (field < 4 && next != EOF)
      if (fscanf(file, "%u", header + field) == 1)
        field++;
      else
        while ((next = fgetc(file)) != '\n' && next != EOF) {
        }
  pixels = (size_t)header[1] * header[2];
  if (field == 4 && fgetc(file) != EOF &&
      (!*data || (*width == header[1] && *height == header[2]))) {
    if (!*data)
      *data = (unsigned char *)malloc(pixels * channels);
    *width = header[1];
    *height = header[2];
    memset(*data, 0, pixels * channels);
    while (pixel < pixels && fread(*data + pixel * channels, stored, 1, file) == 1)
      pixel++;
  }
  fclose(file);
  return pixels && pixel == pixels;
}

//: sdk_save_image
static inline int sdk_save_image(const char *path, const unsigned char *data, unsigned width,
                                 unsigned height, unsigned channels) {
  FILE *file = fopen(path, "wb");
  size_t pixel;
  if (!file)
    return 0;
  fprintf(file, "P%d\n%u\n%u\n255\n", channels == 1 ? 5 : 6, width, height);
  for (pixel = 0; pixel < (size_t)width * height; pixel++)
    fwrite(data + pixel * channels, channels == 1 ? 1 : 3, 1, file);
  return fclose(file) == 0;
}

//: SDK_GREY_LOADER
#define SDK_GREY_LOADER(name, Type, white)                                                         \
  static inline CUTBoolean name(const char *path, Type **data, unsigned *width,                    \
                                unsigned *height) {                                                \
    unsigned char *bytes = NULL;                                                                   \
    int loaded = sdk_load_image(path, &bytes, width, height, 1);                                   \
    size_t i, count = loaded ? (size_t)*width * *height : 0;                                       \
    if (loaded && !*data)                                                                          \
      *data = (Type *)malloc(count * sizeof(Type));                                                \
    for (i = 0; i < count; i++)                                                                    \
      (*data)[i] = (Type)bytes[i] / (Type)(255 / white);                                           \
    free(bytes);                                                                                   \
    return loaded ? CUTTrue : CUTFalse;                                                            \
  }

//: SDK_GREY_SAVER
#define SDK_GREY_SAVER(name, Type, white)                                                          \
  static inline CUTBoolean name(const char *path, const Type *data, unsigned width,                \
                                unsigned height) {                                                 \
    size_t i, count = (size_t)width * height;                                                      \
    unsigned char *bytes = (unsigned char *)malloc(count);                                         \
    int saved;                                                                                     \
    for (i = 0; i < count; i++)                                                                    \
      bytes[i] = (unsigned char)(data[i] * (Type)(255 / white));                                   \
    saved = sdk_save_image(path, bytes, width, height, 1);                                         \
    free(bytes);                                                                                   \
    return saved ? CUTTrue : CUTFalse;                                                             \
  }
