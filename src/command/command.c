#include "command/command.h"

#include <stdlib.h>

size_t ty_command_get_row_bytes(const ty_command *command) {
  const ty_location *location = ty_location_is_image(&command->from) ? &command->from : &command->to;
  size_t unit_bytes =
      ty_location_is_image(location) ? ty_get_pixel_size(&((const ty_image *)location->memory)->format) : 1;
  return command->region[0] * unit_bytes;
}

size_t ty_command_get_bytes(const ty_command *command) {
  return ty_get_volume((size_t[]){ty_command_get_row_bytes(command), command->region[1], command->region[2]});
}

size_t ty_location_get_extent(const ty_command *command, const ty_location *location) {
  const size_t *region = command->region;
  if (!location->pitch[0] || ty_get_volume(region) == 0) return ty_command_get_bytes(command);
  return (region[2] - 1) * location->pitch[1] + (region[1] - 1) * location->pitch[0] +
         ty_command_get_row_bytes(command);
}

ty_command *ty_command_clone(const ty_command *command) {
  size_t after_bytes = command->after_count * sizeof(ty_event *);
  ty_command *clone = ty_allocate(command->queue->object.runtime, 1, sizeof *clone + after_bytes);
  if (!clone) return nullptr;
  *clone = *command;
  if (command->kind == TY_LAUNCH) {
    clone->arguments = nullptr;
    clone->kernel = ty_kernel_clone(command->kernel, command->arguments);
    if (!clone->kernel) {
      free(clone);
      return nullptr;
    }
  } else {
    ty_ref(clone->from.memory);
    ty_ref(clone->to.memory);
  }
  ty_ref(clone->queue);
  clone->after = (ty_event **)(clone + 1);
  for (size_t i = 0; i < clone->after_count; i++) clone->after[i] = ty_ref(command->after[i]);
  return clone;
}

void ty_command_free(ty_command *command) {
  if (!command) return;
  if (command->kind == TY_LAUNCH) {
    ty_unref(command->kernel);
  } else {
    ty_unref(command->from.memory);
    ty_unref(command->to.memory);
  }
  for (size_t i = 0; i < command->after_count; i++) ty_unref(command->after[i]);
  ty_unref(command->queue);
  free(command);
}
