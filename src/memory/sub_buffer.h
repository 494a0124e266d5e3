/* Sub-buffers, through which kernels see views. */
#ifndef TY_MEMORY_SUB_BUFFER_H
#define TY_MEMORY_SUB_BUFFER_H

#include "memory/block.h"

/* A sub-buffer keeps its block's memory allocated in the driver, so it is closed when the block is
 * released. */
typedef struct {
  ty_link link;
  ty_block *block;
  cl_mem handle;
  cl_buffer_region region;
  uint64_t serial;
} ty_sub_buffer;

/* Opens `sub_buffer` on `region` of `block`, unless it is open on that region already. */
[[nodiscard]] bool ty_sub_buffer_open(ty_runtime *runtime, ty_sub_buffer *sub_buffer, ty_block *block,
                                      cl_buffer_region region);
void ty_sub_buffer_close(ty_sub_buffer *sub_buffer);

void ty_close_sub_buffers(ty_block *block);
/* Destroys the closed sub-buffers of `block`, which must receive no more commands. */
void ty_release_sub_buffers(ty_block *block);

#endif
