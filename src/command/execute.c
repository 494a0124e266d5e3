#include "command/execute.h"

#include "command/deferred.h"

bool ty_execute_command(const ty_command *command, ty_memory_accesses *accesses, ty_event **event) {
  ty_event *created = event ? ty_event_new(command->queue->object.context) : nullptr;
  if (event && !created) return false;
  if (!ty_dispatch_command(command, accesses, created)) {
    ty_unref(created);
    return false;
  }
  for (size_t i = 0; i < accesses->count; i++) {
    ty_memory *root = accesses->items[i].memory->root;
    if (accesses->items[i].is_full_overwrite) root->needs_zero_fill = false;
    if (ty_is_host_array(root)) ((ty_host_array *)root)->granted_access = 0;
  }
  if (event) *event = created;
  return true;
}
