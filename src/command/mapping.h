/* Maps a buffer into a host array, which unmaps it when it is closed. */
#ifndef TY_COMMAND_MAPPING_H
#define TY_COMMAND_MAPPING_H

#include "command/command.h"
#include "memory/host_array.h"

/* Maps `count` elements of `buffer`, from index `offset`. The result is busy until the map command has
 * finished. The caller sets the queue and the `after` events of `command`. */
ty_host_array *ty_map_buffer(ty_memory *buffer, size_t offset, size_t count, ty_access access,
                             ty_command *command, ty_event **event);

#endif
