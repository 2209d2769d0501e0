#include "settings.h"

void setBytes(const char *name, const void *value, size_t size) {}
int run() { return -1; }
