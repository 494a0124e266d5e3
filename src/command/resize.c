#include "command/resize.h"

#include "command/pending_update.h"
#include "command/run.h"

#include "command/transfer.h"

static constexpr size_t MAX_APPENDED_BYTES = 64 * TY_KIB;

static bool check_resizable(const ty_buffer *buffer) {
  const ty_memory *memory = &buffer->memory;
  const char *subject = nullptr;
  if (memory->root != memory) subject = "a view";
  if (memory->shared_peer) subject = "a buffer that shares a host array";
  if (memory->block && memory->block->is_borrowed) subject = "the engine's buffer";
  if (memory->mapping_count) subject = "a buffer that is mapped";
  if (ty_get_recording(memory->object.context)) subject = "inside a recording, a buffer";
  if (memory->object.runtime->is_precompiling && !memory->is_placeholder)
    subject = "while precompiling, a buffer from outside the function";
  return !subject ||
         ty_fail(memory->object.runtime, CL_INVALID_OPERATION, "%s cannot change its size", subject);
}

size_t ty_buffer_get_next_capacity(const ty_buffer *buffer, size_t count) {
  const ty_object *object = &buffer->memory.object;
  if (count <= buffer->capacity) return buffer->capacity;
  if (object->runtime->uses_exact_allocations) return count;
  size_t unused_quota =
      ty_min(object->runtime->quota - ty_min(object->runtime->quota, object->runtime->device_bytes),
             ty_scope_get_free_bytes(object->runtime->scope));
  size_t max_count =
      ty_min(object->context->devices->allocation_bytes, unused_quota) / buffer->memory.type->size;
  return ty_max(count, ty_min(2 * buffer->capacity, max_count));
}

static bool reallocate_buffer(ty_buffer *buffer, size_t capacity) {
  ty_memory *memory = &buffer->memory;
  ty_context *context = memory->object.context;
  ty_buffer *replacement = ty_buffer_new(context, memory->type, capacity, memory->access, false);
  if (!replacement) return false;
  ty_command reallocation = {
      .kind = TY_REALLOCATE, .queue = context->queue, .from = {memory}, .to = {&replacement->memory}};
  ty_command_set_bytes(&reallocation, ty_memory_get_bytes(memory));
  bool is_reallocated = ty_run_command(&reallocation, nullptr);
  if (is_reallocated) buffer->capacity = capacity;
  ty_unref(replacement);
  return is_reallocated;
}

bool ty_buffer_reserve(ty_buffer *buffer, size_t capacity) {
  return check_resizable(buffer) && (capacity <= buffer->capacity || reallocate_buffer(buffer, capacity));
}

bool ty_buffer_resize(ty_buffer *buffer, size_t count, bool needs_zero_fill) {
  ty_memory *memory = &buffer->memory;
  ty_queue *queue = memory->object.context->queue;
  if (!ty_buffer_reserve(buffer, ty_buffer_get_next_capacity(buffer, count)) ||
      !ty_flush_pending_updates(memory, queue, false))
    return false;
  size_t old_count = memory->count;
  if (!ty_notify_before_write(memory, ty_multiply_sizes(count, memory->type->size), SIZE_MAX)) return false;
  memory->count = count;
  size_t min_capacity = ty_max(count, 1);
  if (memory->object.runtime->uses_exact_allocations && min_capacity < buffer->capacity)
    return reallocate_buffer(buffer, min_capacity);
  if (!needs_zero_fill || count <= old_count) return true;
  size_t size = memory->type->size;
  ty_command fill = {.queue = queue, .to = {.memory = memory, .offset = old_count * size}};
  if (ty_submit_fill(&fill, (count - old_count) * size, "", 1, nullptr)) return true;
  memory->count = old_count;
  return false;
}

bool ty_buffer_prepare_append(ty_buffer *buffer, size_t count, unsigned char **destination) {
  ty_memory *memory = &buffer->memory;
  size_t size = memory->type->size, max_count = MAX_APPENDED_BYTES / size;
  *destination = nullptr;
  if (!ty_buffer_reserve(buffer, ty_buffer_get_next_capacity(buffer, ty_add_sizes(memory->count, count))))
    return false;
  if (count > max_count) return true;
  if (memory->appended_elements && memory->appended_elements->count + count > max_count &&
      !ty_flush_pending_updates(memory, memory->object.context->queue, false))
    return false;
  if (!memory->appended_elements) {
    memory->appended_elements =
        (ty_memory *)ty_host_array_new(memory->object.context, memory->type, max_count);
    if (!memory->appended_elements) return false;
    memory->appended_elements->count = 0;
  }
  *destination = memory->appended_elements->block->data + memory->appended_elements->count * size;
  return true;
}

void ty_buffer_commit_append(ty_buffer *buffer, size_t count) {
  buffer->memory.appended_elements->count += count;
  buffer->memory.count += count;
  TY_ASSERT(buffer->memory.count <= buffer->capacity);
}
