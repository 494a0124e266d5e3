/* An allocation of device or host memory. A block belongs either to one root memory object or to the pool. */
#ifndef TY_MEMORY_BLOCK_H
#define TY_MEMORY_BLOCK_H

#include "memory/usage.h"
#include "runtime/scope.h"

/* The properties that must match for a pooled block to be reused. A buffer sets only `flags`. */
typedef struct {
  cl_mem_flags flags;
  uint64_t image_kind, extent[3];
  cl_image_format format;
} ty_allocation_descriptor;

typedef struct {
  cl_mem handle;                  /* for host memory, the buffer that pins `data`, if any */
  unsigned char *data;            /* null for device memory */
  cl_command_queue mapping_queue; /* the queue that mapped pinned host memory; not retained */
  size_t bytes;
  size_t charged_bytes; /* the block's share of the runtime's live bytes; 0 while it is pooled */
  ty_scope *scope;      /* the scope that `charged_bytes` of device memory count against; may be null */
  ty_allocation_descriptor descriptor;
  uint64_t serial;
  bool is_on_host;
  bool is_reusable; /* false if it was created with contents, or code outside Tycho can access it */
  bool is_borrowed; /* the memory has another owner, so `data` is never freed nor `handle` replaced */
  bool is_guarded;  /* `data` is from ty_allocate_guarded */
  ty_block_usage usage;
  bool has_sub_buffer_race; /* copied from the driver's quirks */
  ty_link sub_buffers, closed_sub_buffers;
  ty_link size_link, age_link; /* in the pool's lists; zeroed while the block has an owner */
} ty_block;

/* Returns a heap copy of `fields`, with its lists and serial number initialized. */
ty_block *ty_block_new(ty_context *context, ty_block fields);
/* Takes ownership of `handle`, also on failure, and charges `bytes` of device memory. The block is never
 * pooled. */
ty_block *ty_block_wrap_unpooled(ty_context *context, cl_mem handle, size_t bytes);
/* Like ty_block_wrap_unpooled, but the pool may reuse the block for an allocation that matches
 * `descriptor`. */
ty_block *ty_block_wrap_reusable(ty_context *context, cl_mem handle, size_t bytes,
                                 const ty_allocation_descriptor *descriptor);
/* Returns a block that borrows the caller's memory at `data`. */
ty_block *ty_block_wrap_host_memory(ty_context *context, void *data);
/* Frees a block that is neither charged nor pooled, and the memory that it owns. */
void ty_block_destroy(ty_context *context, ty_block *block);

/* Sets the share of the runtime's live bytes that `block` accounts for to `bytes`, and returns `block`. */
static inline ty_block *ty_block_charge(ty_context *context, ty_block *block, size_t bytes) {
  ty_runtime *runtime = context->object.runtime;
  size_t *live_bytes = block->is_on_host ? &runtime->host_bytes : &runtime->device_bytes;
  TY_ASSERT(*live_bytes >= block->charged_bytes);
  *live_bytes += bytes - block->charged_bytes;
  if (block->scope || (runtime->scope && !block->is_on_host))
    ty_scope_move_charge(runtime, &block->scope, block->charged_bytes, bytes);
  block->charged_bytes = bytes;
  return block;
}

#endif
