#ifndef TY_BASE_BYTES_H
#define TY_BASE_BYTES_H

#include <stddef.h>

/* Fills `size` bytes at `data` with copies of its first `pattern_size` bytes. */
void ty_repeat_pattern(void *data, size_t pattern_size, size_t size);

#endif
