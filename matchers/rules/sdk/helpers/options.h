#pragma once
#include "common.h"
//: sdk_find_option
// cutil's options: -name, --name or -name=value. The last repeat counts.
struct sdk_option {
  char *name, *value;
  char type; // it can be read only as the type that it was first read as
  struct sdk_option *earlier;
};
#ifdef __cplusplus
extern "C" {
#endif
SDK_SHARED struct sdk_option *sdk_options = NULL;
SDK_SHARED int sdk_has_options = 0;
#ifdef __cplusplus
}
#endif
// A word without a dash ends the options, and fails the call that reads them.
static inline int sdk_read_options(int argc, const char *const *argv) {
  int i;
  sdk_has_options = 1;
  for (i = 1; i < argc; i++) {
    struct sdk_option *option;
    char *sign;
    if (argv[i][0] != '-') {
      fprintf(stderr, "'%s' is no option, so the words from there on are not read\n", argv[i]);
      return 0;
    }
    option = (struct sdk_option *)calloc(1, sizeof *option);
    option->name = sdk_copy(argv[i] + (argv[i][1] == '-' ? 2 : 1));
    sign = strchr(option->name, '=');
    option->value = sign ? sign + 1 : sdk_copy("FLAG");
    if (sign)
      *sign = 0;
    option->earlier = sdk_options;
    sdk_options = option;
  }
  return 1;
}
// Only the first argv that the program passes is read.
static inline struct sdk_option *sdk_find_option(int argc, const char *const *argv,
                                                 const char *name) {
  struct sdk_option *option;
  if (!sdk_has_options && (!argc || !argv || !sdk_read_options(argc, argv)))
    return NULL;
  option = sdk_options;
  while (option && strcmp(option->name, name))
    option = option->earlier;
  return option;
}

//: sdk_read_as
static inline int sdk_read_as(struct sdk_option *option, char type) {
  if (!option->type)
    option->type = type;
  return option->type == type;
}

//: sdk_integer_option
#include <limits.h>
static inline int sdk_integer_option(int argc, const char *const *argv, const char *name,
                                     int *value) {
  struct sdk_option *option = sdk_find_option(argc, argv, name);
  char *end = NULL;
  long number = option ? strtol(option->value, &end, 10) : 0;
  if (!option || *end || !sdk_read_as(option, 'i'))
    return 0;
  *value = number > INT_MAX ? INT_MAX : number < INT_MIN ? INT_MIN : (int)number;
  return 1;
}

//: sdk_exit
static inline void sdk_exit(int argc, const char *const *argv) {
  if (!sdk_find_option(argc, argv, "noprompt")) {
    printf("\nPress ENTER to exit...\n");
    fflush(stdout);
    getchar();
  }
  exit(EXIT_SUCCESS);
}

//: sdk_after
#include <ctype.h>
// What follows the name, if the word starts with it in any letter case. Else null.
static inline const char *sdk_after(const char *word, const char *name) {
  for (; *name; word++, name++)
    if (tolower((unsigned char)*word) != tolower((unsigned char)*name))
      return NULL;
  return word;
}
