/* Orders the host's reads and writes of a host array after the commands that use it. */
#ifndef TY_COMMAND_HOST_ACCESS_H
#define TY_COMMAND_HOST_ACCESS_H

#include "command/state.h"
#include "memory/host_array.h"

/* Waits for the commands that conflict with the host's `access` to the array, and then grants that access. */
[[nodiscard]] bool ty_host_array_synchronize(ty_host_array *host, ty_access access);
bool ty_host_array_is_busy(ty_host_array *host);

[[nodiscard]] static inline bool ty_host_array_acquire(ty_host_array *host, ty_access access) {
  bool is_recorded_write = (access & TY_WRITE) && ty_get_recording(host->memory.object.context);
  return ((host->granted_access & access) == access && !is_recorded_write) ||
         ty_host_array_synchronize(host, access);
}

#endif
