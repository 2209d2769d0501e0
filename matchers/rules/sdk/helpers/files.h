#pragma once
#include "common.h"
//: sdk_find_file
// Tries the folders of a list, in which @ is the program's folder and * its name. Free the result.
static inline char *sdk_find_file(const char *folders, const char *name, const char *program) {
  const char *start = program ? program : "", *slash = strrchr(start, '/');
  const char *base = slash ? slash + 1 : start;
  char *path, *end;
  FILE *file;
  if (!name)
    return NULL;
  end = path = (char *)malloc(strlen(folders) + strlen(start) + strlen(name) + 1);
  for (; *folders; folders++)
    if (*folders == '@') {
      end += sprintf(end, "%.*s", (int)(base - start), start);
    } else if (*folders == '*') {
      end += sprintf(end, "%s", base);
    } else if (*folders != ';') {
      *end++ = *folders;
    } else {
      strcpy(end, name);
      if ((file = fopen(path, "rb")) != NULL) {
        fclose(file);
        return path;
      }
      end = path;
    }
  free(path);
  return NULL;
}

//: SDK_READER
// Finite values with white space after each.
// Allocates if *data is null; else *count must be right.
#define SDK_READER(name, Type, format)                                                             \
  static inline CUTBoolean name(const char *path, Type **data, unsigned *count, ...) {             \
    FILE *file = path ? fopen(path, "r") : NULL;                                                   \
    Type value;                                                                                    \
    unsigned found = 0, i;                                                                         \
    if (!file)                                                                                     \
      return CUTFalse;                                                                             \
    while (fscanf(file, format, &value) == 1 && !feof(file) && value - value == 0)                 \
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
    fprintf(file, "# " format "\n", (Type)tolerance);                                              \
    for (i = 0; i < count; i++)                                                                    \
      fprintf(file, format " ", data[i]);                                                          \
    fprintf(file, "\n");                                                                           \
    return fclose(file) == 0 ? CUTTrue : CUTFalse;                                                 \
  }

//: sdk_read_image
// A binary PGM or PPM, whichever the file is. Null if it is neither; missing pixels are 0.
static inline unsigned char *sdk_read_image(const char *path, unsigned *width, unsigned *height,
                                            size_t *bytes) {
  FILE *file = path ? fopen(path, "rb") : NULL;
  unsigned header[4] = {0, 0, 0, 0}, field = 1;
  unsigned char *image = NULL;
  int next = 0;
  if (file && fscanf(file, "P%u", header) == 1 && (header[0] == 5 || header[0] == 6))
    // The header goes by lines: a comment, or whatever follows its last number, is skipped.
    while (field < 4 && next != EOF) {
      while (field < 4 && fscanf(file, "%u", header + field) == 1)
        field++;
      do
        next = fgetc(file);
      while (next != '\n' && next != EOF);
    }
  if (field == 4)
    image = (unsigned char *)calloc((size_t)header[1] * header[2] + 1, 3);
  if (image) {
    *width = header[1];
    *height = header[2];
    *bytes = (size_t)header[1] * header[2] * (header[0] == 5 ? 1 : 3);
    if (fread(image, 1, *bytes, file) < *bytes)
      fprintf(stderr, "%s ends before its last pixel\n", path);
  } else {
    fprintf(stderr, "%s cannot be read as a PGM or PPM image\n", path ? path : "a null path");
  }
  if (file)
    fclose(file);
  return image;
}

//: sdk_load_bytes
// Allocates if *data is null. Else the size stays as it is given, and must be right if `is_strict`.
static inline int sdk_load_bytes(const char *path, unsigned char **data, unsigned *width,
                                 unsigned *height, int is_strict) {
  unsigned columns = 0, rows = 0;
  size_t bytes = 0;
  unsigned char *image = sdk_read_image(path, &columns, &rows, &bytes);
  int fits;
  if (!image)
    return 0;
  if (!*data) {
    *data = image;
    *width = columns;
    *height = rows;
    return 1;
  }
  fits = *width == columns && *height == rows;
  if (!fits)
    fprintf(stderr, "%s has another size than was given\n", path);
  if (fits || !is_strict)
    memcpy(*data, image, bytes);
  free(image);
  return fits || !is_strict;
}

//: sdk_load_padded
// Four bytes a pixel, of which the last is 0. It always allocates.
static inline int sdk_load_padded(const char *path, unsigned char **data, unsigned *width,
                                  unsigned *height) {
  size_t bytes = 0, pixel;
  unsigned char *image = sdk_read_image(path, width, height, &bytes);
  if (!image)
    return 0;
  *data = (unsigned char *)calloc((size_t)*width * *height, 4);
  for (pixel = 0; pixel < (size_t)*width * *height; pixel++)
    memcpy(*data + 4 * pixel, image + 3 * pixel, 3);
  free(image);
  return 1;
}

//: sdk_save_image
static inline int sdk_save_image(const char *path, const unsigned char *data, unsigned width,
                                 unsigned height, unsigned channels) {
  FILE *file = fopen(path, "wb");
  size_t pixel;
  if (!file) {
    fprintf(stderr, "%s cannot be written\n", path);
    return 1; // as in the SDK, so that a check does not end the program
  }
  fprintf(file, "P%d\n%u\n%u\n255\n", channels == 1 ? 5 : 6, width, height);
  for (pixel = 0; pixel < (size_t)width * height; pixel++)
    fwrite(data + pixel * channels, channels == 1 ? 1 : 3, 1, file);
  return fclose(file) == 0;
}

//: SDK_GREY_LOADER
// Converts each byte to the type, in new memory if *data is null.
#define SDK_GREY_LOADER(name, Type, white)                                                         \
  static inline CUTBoolean name(const char *path, Type **data, unsigned *width,                    \
                                unsigned *height) {                                                \
    size_t bytes = 0, i;                                                                           \
    unsigned char *image = sdk_read_image(path, width, height, &bytes);                            \
    if (!image)                                                                                    \
      return CUTFalse;                                                                             \
    if (!*data)                                                                                    \
      *data = (Type *)malloc(bytes * sizeof(Type));                                                \
    for (i = 0; i < bytes; i++)                                                                    \
      (*data)[i] = (Type)image[i] / (Type)(255 / white);                                           \
    free(image);                                                                                   \
    return CUTTrue;                                                                                \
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
