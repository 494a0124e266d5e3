#include "command/host_access.h"

#include "command/recording.h"

static bool has_deferred_conflict(const ty_memory *memory, bool is_write) {
  return ty_access_would_wait(&ty_get_root_state(memory)->deferred,
                              is_write ? TY_ACCESS_EXCLUSIVE : TY_ACCESS_SHARED);
}

/* A replay repeats only commands, so while recording the host must not read what a command writes, or write
 * what a command reads. */
static bool check_recordable(const ty_memory *memory, bool is_write) {
  const ty_recording *recording = ty_get_recording(memory->object.context);
  if (!recording || ty_is_new_in_recording(memory)) return true;
  if (!is_write && ty_get_root_state(memory)->written_in != recording->serial) return true;
  return ty_fail(memory->object.runtime, CL_INVALID_OPERATION,
                 "%s cannot be recorded; use a host step from cl.task",
                 is_write ? "a write to a host array that exists outside the function or is already in use"
                          : "reading a host array that a recorded command writes");
}

bool ty_host_array_synchronize(ty_host_array *host, ty_access access) {
  ty_memory *memory = &host->memory;
  ty_context *context = memory->object.context;
  ty_runtime *runtime = memory->object.runtime;
  bool is_write = access & TY_WRITE;
  if (is_write && memory->access == TY_READ)
    return ty_fail(runtime, CL_INVALID_OPERATION, "the host array is read-only");
  if (!check_recordable(memory, is_write)) return false;
  if (memory->shared_peer && memory->shared_peer->mapping_count &&
      (is_write || memory->shared_peer->is_mapped_for_writing))
    return ty_fail(runtime, CL_INVALID_OPERATION,
                   "the buffer that shares the host array is mapped; release the mapping first");
  if (is_write && memory->shared_peer && !ty_notify_before_write(memory->shared_peer, 0, SIZE_MAX))
    return false;
  if (has_deferred_conflict(memory, is_write)) return ty_fail_deadlock(runtime);
  if (!ty_check_failure(&context->failures, runtime, ty_get_root_state(memory)->failure_id)) return false;
  if (!ty_usage_wait(&memory->block->usage, is_write)) return false;
  if (!memory->block->data) return ty_fail(runtime, CL_MAP_FAILURE, "the mapping failed");
  host->granted_access |= is_write ? TY_READ_WRITE : TY_READ;
  host->is_dirty |= is_write;
  return true;
}

bool ty_host_array_is_busy(ty_host_array *host) {
  return has_deferred_conflict(&host->memory, true) || !ty_usage_is_idle(&host->memory.block->usage, true);
}
