#include "memory/block.h"

#include <stdlib.h>

#include "memory/sub_buffer.h"
#include "os/pages.h"

ty_block *ty_block_new(ty_context *context, ty_block fields) {
  ty_block *block = ty_allocate(context->object.runtime, 1, sizeof *block);
  if (!block) return nullptr;
  *block = fields;
  block->has_sub_buffer_race = context->devices->quirks.has_sub_buffer_race;
  ty_list_init(&block->sub_buffers);
  ty_list_init(&block->closed_sub_buffers);
  block->serial = ++context->object.runtime->serial;
  return block;
}

ty_block *ty_block_wrap_unpooled(ty_context *context, cl_mem handle, size_t bytes) {
  ty_block *block = ty_block_new(context, (ty_block){.handle = handle, .bytes = bytes});
  if (block) return ty_block_charge(context, block, bytes);
  ty_cl.clReleaseMemObject(handle);
  return nullptr;
}

ty_block *ty_block_wrap_host_memory(ty_context *context, void *data) {
  return ty_block_new(context, (ty_block){.data = data, .is_on_host = true, .is_borrowed = true});
}

ty_block *ty_block_wrap_reusable(ty_context *context, cl_mem handle, size_t bytes,
                                 const ty_allocation_descriptor *descriptor) {
  ty_block *block = ty_block_wrap_unpooled(context, handle, bytes);
  if (!block) return nullptr;
  block->is_reusable = true;
  block->descriptor = *descriptor;
  return block;
}

void ty_block_destroy(ty_context *context, ty_block *block) {
  TY_ASSERT(block->charged_bytes == 0 && !block->age_link.next && ty_list_is_empty(&block->sub_buffers));
  if (!block->is_on_host) {
    context->freed_bytes += block->bytes;
  } else if (block->handle && block->data) {
    ty_cl.clEnqueueUnmapMemObject(block->mapping_queue, block->handle, block->data, 0, nullptr, nullptr);
    ty_cl.clFlush(block->mapping_queue);
  } else if (block->is_guarded) {
    ty_free_guarded(block->data, block->bytes);
  } else if (!block->is_borrowed) {
    ty_free_aligned(block->data);
  }
  ty_release_sub_buffers(block);
  if (block->handle) ty_cl.clReleaseMemObject(block->handle);
  ty_usage_free(&block->usage);
  free(block);
}
