#include "memory/memory.h"

#include "memory/pool.h"

const ty_enum ty_access_names[] = {
    {"read", TY_READ}, {"write", TY_WRITE}, {"read_write", TY_READ_WRITE}, {nullptr, 0}};

cl_mem_flags ty_get_access_flags(ty_access access) {
  if (access == TY_READ_WRITE) return CL_MEM_READ_WRITE;
  return access == TY_READ ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
}

static ty_memory *allocate_memory_object(const ty_class *object_class, size_t size, ty_context *context,
                                         const ty_type *type, size_t count, ty_access access) {
  ty_memory *memory = ty_object_new(object_class, size, context->object.runtime, context);
  if (!memory) return nullptr;
  memory->root = memory;
  memory->type = type;
  memory->count = count;
  memory->access = access;
  memory->is_placeholder = context->object.runtime->is_precompiling;
  memory->live_memory_count = ty_type_get_base(type)->live_memory_count;
  if (memory->live_memory_count) ++*memory->live_memory_count;
  return memory;
}

void *ty_memory_new(const ty_class *object_class, size_t size, ty_context *context, const ty_type *type,
                    size_t count, ty_access access) {
  const ty_runtime *runtime = context->object.runtime;
  size_t total_size = ty_add_subsystem_state_sizes(runtime->subsystems, TY_MEMORY_STATE, size);
  ty_memory *root = allocate_memory_object(object_class, total_size, context, type, count, access);
  if (root)
    ty_locate_subsystem_states(runtime->subsystems, TY_MEMORY_STATE, root, size, root->subsystem_states);
  return root;
}

void *ty_memory_new_view(const ty_memory *parent, size_t size, const ty_type *type, size_t offset,
                         size_t count) {
  TY_ASSERT(ty_is_range_in_bounds(offset, ty_multiply_sizes(count, type->size), ty_memory_get_bytes(parent)));
  ty_memory *view = allocate_memory_object(parent->object.object_class, size, parent->object.context, type,
                                           count, parent->access);
  if (!view) return nullptr;
  view->root = ty_ref(parent->root);
  view->offset = parent->offset + offset;
  return view;
}

static void release_contents(ty_memory *memory) {
  TY_ASSERT(memory->pin_count == 0 && memory->mapping_count == 0);
  TY_ASSERT(memory->root == memory || !memory->block);
  if (memory->live_memory_count) --*memory->live_memory_count;
  memory->live_memory_count = nullptr;
  ty_block_release(memory->object.context, memory->block);
  ty_unref(memory->appended_elements);
  memory->block = nullptr;
  memory->appended_elements = nullptr;
  ty_memory *host = memory->shared_peer;
  if (!host) return;
  /* `memory` is the shared buffer, not its host array: the buffer pins the host array, so the array's
   * contents are always released later. */
  memory->shared_peer = host->shared_peer = nullptr;
  ty_memory_unpin(host);
  ty_unref(host);
}

void ty_memory_close(void *memory) {
  if (((ty_memory *)memory)->pin_count == 0) release_contents(memory);
}

void ty_memory_unpin(ty_memory *root) {
  TY_ASSERT(root->root == root && root->pin_count > 0);
  if (--root->pin_count == 0 && root->object.is_released) release_contents(root);
}

void ty_memory_destroy(void *object) {
  ty_memory *memory = object;
  release_contents(memory);
  if (memory->root != memory) ty_unref(memory->root);
}

bool ty_check_view_root(const ty_memory *root, size_t end) {
  ty_runtime *runtime = root->object.runtime;
  if (root->object.is_released)
    return ty_fail(runtime, CL_INVALID_MEM_OBJECT, "the view's buffer has been released");
  return end <= ty_memory_get_bytes(root) ||
         ty_fail(runtime, CL_INVALID_VALUE,
                 "the view lies outside its buffer, which has shrunk to %zu elements", root->count);
}

bool ty_check_memory(const ty_memory *memory, const ty_context *context) {
  if (memory->root->has_dropped_write && !memory->object.runtime->is_precompiling)
    return ty_fail(memory->object.runtime, CL_INVALID_MEM_OBJECT,
                   "the values were evaluated inside cl.precompile_async, which runs no commands");
  return ty_check_usable(memory, context) &&
         (memory->root == memory || ty_check_view_root(memory->root, ty_memory_get_byte_range(memory).end));
}

bool ty_check_range(const ty_memory *memory, size_t offset, size_t count) {
  return ty_is_range_in_bounds(offset, count, memory->count) ||
         ty_fail(memory->object.runtime, CL_INVALID_VALUE,
                 "the range at offset %zu with count %zu is outside the %s of %zu elements", offset, count,
                 memory->object.object_class->name, memory->count);
}

void *ty_memory_get_driver_handle(const void *memory) {
  const ty_block *block = ((const ty_memory *)memory)->root->block;
  return block ? block->handle : nullptr;
}
