#include "interop/host_import.h"

#include <stdlib.h>
#include <string.h>

#include "command/state.h"
#include "memory/allocator.h"
#include "memory/pool.h"

typedef struct {
  ty_link link;
  ty_host_array *host; /* referenced and pinned */
} host_import;

static ty_host_array *get_host_array(ty_link *link) { return TY_CONTAINER_OF(link, host_import, link)->host; }

static ty_link *find_import(ty_embedder *embedder, const void *data) {
  TY_LIST_FOR_EACH(link, &embedder->host_imports)
  if (ty_host_array_get_data(get_host_array(link)) == data) return link;
  return nullptr;
}

/* Imports must not overlap, since each host array tracks only its own transfers. */
static bool overlaps_import(ty_embedder *embedder, uintptr_t begin, size_t bytes) {
  TY_LIST_FOR_EACH(link, &embedder->host_imports) {
    uintptr_t other_begin = (uintptr_t)ty_host_array_get_data(get_host_array(link));
    if (other_begin == begin || (other_begin < begin + bytes &&
                                 begin < other_begin + ty_memory_get_bytes(&get_host_array(link)->memory)))
      return true;
  }
  return false;
}

ty_host_array *ty_import_host_memory(ty_embedder *embedder, ty_context *context, const ty_type *type,
                                     size_t count, void *data, ty_access access) {
  ty_runtime *runtime = context->object.runtime;
  size_t bytes = ty_multiply_sizes(count, type->size);
  const char *problem =
      !data                 ? "the address is NULL"
      : bytes > PTRDIFF_MAX ? "the count is too large: the size in bytes exceeds PTRDIFF_MAX"
      : overlaps_import(embedder, (uintptr_t)data, bytes) ? "some of the memory is already lent"
                                                          : nullptr;
  if (problem) {
    ty_set_error(runtime, CL_INVALID_HOST_PTR, "%s", problem);
    return nullptr;
  }
  host_import *import = ty_allocate(runtime, 1, sizeof *import);
  ty_host_array *host = import ? ty_host_array_wrap(context, type, count, data) : nullptr;
  if (!host) {
    free(import);
    return nullptr;
  }
  host->memory.access = access;
  host->memory.pin_count++;
  import->host = ty_ref(host);
  ty_list_append(&embedder->host_imports, &import->link);
  return host;
}

ty_host_array *ty_find_host_import(ty_embedder *embedder, const void *data) {
  ty_link *link = find_import(embedder, data);
  return link ? get_host_array(link) : nullptr;
}

static void end_import(ty_link *link) {
  ty_host_array *host = get_host_array(link);
  ty_list_remove(link);
  free(TY_CONTAINER_OF(link, host_import, link));
  ty_memory_unpin(&host->memory);
  ty_unref(host);
}

ty_buffer *ty_import_host_buffer(ty_embedder *embedder, ty_context *context, const ty_type *type,
                                 size_t count, void *data, size_t alignment) {
  if ((uintptr_t)data % alignment) {
    ty_set_error(context->object.runtime, CL_INVALID_HOST_PTR, "the address %p is not a multiple of %zu",
                 data, alignment);
    return nullptr;
  }
  ty_host_array *host = ty_import_host_memory(embedder, context, type, count, data, TY_READ_WRITE);
  if (!host) return nullptr;
  host->memory.is_volatile = true;
  ty_buffer *buffer = ty_buffer_new_shared(host, type, count, TY_READ_WRITE);
  if (!buffer) end_import(find_import(embedder, data));
  ty_unref(host);
  return buffer;
}

/* Replaces the block of `memory` with a copy. Commands that wait for a user event may never run, so they use
 * the copy and the caller does not wait for them. */
static bool replace_block_with_copy(ty_memory *memory) {
  ty_block *copy = ty_block_allocate_host(memory->object.context, ty_memory_get_bytes(memory));
  if (!copy) return false;
  memcpy(copy->data, memory->block->data, ty_memory_get_bytes(memory));
  ty_block_release(memory->object.context, memory->block);
  memory->block = copy;
  return true;
}

bool ty_release_host_import(ty_embedder *embedder, const void *data) {
  ty_link *link = find_import(embedder, data);
  TY_ASSERT(link && get_host_array(link)->memory.object.is_released);
  ty_memory *memory = &get_host_array(link)->memory;
  const ty_block_usage *usage = &memory->block->usage;
  for (size_t i = 0; i < usage->count; i++)
    if (!ty_event_wait_until_done(usage->uses[i].event, TY_NO_DEADLINE)) return false;
  if (ty_get_root_state(memory)->deferred.count && !replace_block_with_copy(memory)) return false;
  end_import(link);
  return true;
}

void ty_release_host_imports(ty_embedder *embedder) {
  TY_LIST_FOR_EACH(link, &embedder->host_imports) end_import(link);
}
