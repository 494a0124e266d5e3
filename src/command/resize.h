/* Changes a buffer's length or capacity. */
#ifndef TY_COMMAND_RESIZE_H
#define TY_COMMAND_RESIZE_H

#include "memory/buffer.h"

/* Returns the capacity that `buffer` would have after growing to `count` elements. */
size_t ty_buffer_get_next_capacity(const ty_buffer *buffer, size_t count);
[[nodiscard]] bool ty_buffer_reserve(ty_buffer *buffer, size_t capacity);
/* Sets the length to `count`. New elements are undefined unless `needs_zero_fill`. */
[[nodiscard]] bool ty_buffer_resize(ty_buffer *buffer, size_t count, bool needs_zero_fill);

/* Small appends are batched in host memory. The caller writes `count` elements to `*destination` and then
 * calls ty_buffer_commit_append. `*destination` is null if `count` is too large to batch. */
[[nodiscard]] bool ty_buffer_prepare_append(ty_buffer *buffer, size_t count, unsigned char **destination);
void ty_buffer_commit_append(ty_buffer *buffer, size_t count);

#endif
