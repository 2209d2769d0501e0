#include <stddef.h>

/* Each program defines these beside its own constants. */
void setBytes(const char *name, const void *value, size_t size);
int run();

#ifdef __cplusplus
template <class T> void set(const char *name, T value) { setBytes(name, &value, sizeof value); }
#endif
