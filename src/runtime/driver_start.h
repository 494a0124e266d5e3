/* Loads and initializes the drivers on another thread, by listing their devices. */
#ifndef TY_RUNTIME_DRIVER_START_H
#define TY_RUNTIME_DRIVER_START_H

#include <stdatomic.h>

#include "os/exit_handler.h"
#include "os/thread.h"
#include "runtime/object.h"

typedef struct {
  ty_object object;
  atomic_bool is_done;
  bool has_thread;
  ty_thread thread;
  ty_exit_handler exit_handler;
} ty_driver_start;

extern const ty_class ty_driver_start_class;

/* Starts the thread. Destroying the object waits for it. */
[[nodiscard]] ty_driver_start *ty_driver_start_new(ty_runtime *runtime);

#endif
