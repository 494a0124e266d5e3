/* On a driver with the quirk has_sub_buffer_race, a closed sub-buffer stays in its block's list until Tycho
 * holds the last reference to its handle. */
#include "memory/sub_buffer.h"

#include <stdlib.h>

enum { MAX_CANDIDATES = 32 };

static bool is_in_use(cl_mem handle) {
  cl_uint reference_count = 0;
  ty_cl.clGetMemObjectInfo(handle, CL_MEM_REFERENCE_COUNT, sizeof reference_count, &reference_count, nullptr);
  return reference_count > 1;
}

static void destroy_closed(ty_sub_buffer *closed) {
  ty_cl.clReleaseMemObject(closed->handle);
  ty_list_remove(&closed->link);
  free(closed);
}

/* Destroys closed sub-buffers up to the first one in use, which moves to the back of the list so that it
 * cannot delay the others. */
static void destroy_unused_closed(ty_block *block) {
  TY_LIST_FOR_EACH(link, &block->closed_sub_buffers) {
    ty_sub_buffer *closed = TY_CONTAINER_OF(link, ty_sub_buffer, link);
    if (is_in_use(closed->handle)) {
      ty_list_remove(link);
      ty_list_append(&block->closed_sub_buffers, link);
      return;
    }
    destroy_closed(closed);
  }
}

static bool has_region(const ty_sub_buffer *sub_buffer, cl_buffer_region region) {
  return sub_buffer->region.origin == region.origin && sub_buffer->region.size == region.size;
}

/* Reopens a closed sub-buffer of the same `region`. Otherwise a loop that recreates its views would
 * accumulate sub-buffers while the device is busy. */
static bool reuse_closed(ty_sub_buffer *sub_buffer, ty_block *block, cl_buffer_region region) {
  ty_link *link = block->closed_sub_buffers.previous;
  for (int candidate_count = 0; candidate_count < MAX_CANDIDATES && link != &block->closed_sub_buffers;
       candidate_count++, link = link->previous) {
    ty_sub_buffer *closed = TY_CONTAINER_OF(link, ty_sub_buffer, link);
    if (!has_region(closed, region)) continue;
    ty_list_remove(link);
    *sub_buffer = *closed;
    free(closed);
    return true;
  }
  return false;
}

bool ty_sub_buffer_open(ty_runtime *runtime, ty_sub_buffer *sub_buffer, ty_block *block,
                        cl_buffer_region region) {
  if (sub_buffer->handle && sub_buffer->block == block && has_region(sub_buffer, region)) return true;
  TY_ASSERT(!block->is_on_host && !block->age_link.next);
  ty_sub_buffer_close(sub_buffer);
  if (!reuse_closed(sub_buffer, block, region)) {
    cl_int status;
    cl_mem handle = ty_cl.clCreateSubBuffer(block->handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (!ty_check_status(runtime, status, "create a sub-buffer for a view")) return false;
    *sub_buffer =
        (ty_sub_buffer){.block = block, .handle = handle, .region = region, .serial = ++runtime->serial};
  }
  ty_list_append(&block->sub_buffers, &sub_buffer->link);
  return true;
}

void ty_sub_buffer_close(ty_sub_buffer *sub_buffer) {
  if (!sub_buffer->handle) return;
  ty_list_remove(&sub_buffer->link);
  destroy_unused_closed(sub_buffer->block);
  bool is_deferred = sub_buffer->block->has_sub_buffer_race && is_in_use(sub_buffer->handle);
  ty_sub_buffer *closed = is_deferred ? malloc(sizeof *closed) : nullptr;
  if (closed) {
    *closed = *sub_buffer;
    ty_list_append(&sub_buffer->block->closed_sub_buffers, &closed->link);
  } else {
    ty_cl.clReleaseMemObject(sub_buffer->handle);
  }
  sub_buffer->handle = nullptr;
}

void ty_close_sub_buffers(ty_block *block) {
  TY_LIST_FOR_EACH(link, &block->sub_buffers) ty_sub_buffer_close(TY_CONTAINER_OF(link, ty_sub_buffer, link));
}

void ty_release_sub_buffers(ty_block *block) {
  TY_LIST_FOR_EACH(link, &block->closed_sub_buffers)
  destroy_closed(TY_CONTAINER_OF(link, ty_sub_buffer, link));
}
