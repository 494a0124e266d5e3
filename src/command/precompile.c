#include "command/precompile.h"

#include <string.h>

#include "command/validate.h"
#include "memory/host_array.h"

bool ty_drop_command(const ty_command *command, ty_event **event) {
  ty_context *context = command->queue->object.context;
  if (command->kind == TY_MAP)
    return ty_fail(context->object.runtime, CL_INVALID_OPERATION,
                   "a buffer cannot be mapped while precompiling");
  ty_memory_accesses accesses;
  if (!ty_check_command(command, &accesses)) return false;
  for (size_t i = 0; i < accesses.count; i++) {
    ty_memory *root = accesses.items[i].memory->root;
    if (!accesses.items[i].range.is_write || !root->is_placeholder) continue;
    root->has_dropped_write = true;
    if (ty_is_host_array(root) && root->block->data) memset(root->block->data, 0, ty_memory_get_bytes(root));
  }
  if (!event) return true;
  *event = ty_event_new(context);
  if (*event) (*event)->state = TY_COMPLETE;
  return *event;
}
