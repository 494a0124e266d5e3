/* The state that all objects of one Lua state share. A core function that reports failure, by false or null,
 * has set `error`. */
#ifndef TY_RUNTIME_RUNTIME_H
#define TY_RUNTIME_RUNTIME_H

#include <signal.h>

#include "base/assert.h"
#include "base/error.h"
#include "base/list.h"
#include "base/size.h"
#include "opencl/status.h"
#include "os/semaphore.h"
#include "runtime/subsystem.h"

struct ty_runtime {
  ty_error error;
  const char *loader_path; /* the OpenCL loader to load, or null for the system's */
  ty_link contexts;
  size_t device_bytes, host_bytes, pool_bytes;
  size_t quota;    /* the limit on live and pooled device bytes; SIZE_MAX for no limit */
  ty_scope *scope; /* the current scope, referenced; may be null */
  /* Disables the pool and spare capacity, which would hide an overrun from a memory checker. */
  bool uses_exact_allocations;
  /* the latest serial number; serial numbers identify driver handles, because drivers reuse addresses */
  uint64_t serial;
  size_t build_count;
  volatile sig_atomic_t *interrupt; /* may be null; a wait that finds the flag set clears it and fails */
  ty_semaphore *semaphore;          /* wakes this runtime's thread; created on first use */
  bool is_precompiling;             /* commands are dropped; see command/precompile.h */
  bool times_commands;              /* new queues record their commands' times, for a profiler */
  ty_subsystems subsystems;
  ty_subsystem_states subsystem_states; /* each is null until its subsystem allocates it */
};

void ty_runtime_init(ty_runtime *runtime, const ty_subsystems subsystems);
/* Frees the runtime's resources. All of its contexts must be closed already. */
void ty_runtime_close(ty_runtime *runtime);

void ty_set_error(ty_runtime *runtime, cl_int code, const char *format, ...) TY_PRINTF(3, 4);
/* Sets the runtime's error and evaluates to false. This is a macro so that static analysis sees the
 * result. */
#define ty_fail(runtime, code, ...) (ty_set_error(runtime, code, __VA_ARGS__), false)

/* Fails unless `status` is CL_SUCCESS. `action` completes the message "the driver could not ...". */
[[nodiscard]] static inline bool ty_check_status(ty_runtime *runtime, cl_int status, const char *action) {
  return status == CL_SUCCESS ||
         ty_fail(runtime, status, "the driver could not %s (status %d)", action, status);
}

[[nodiscard]] static inline bool ty_require_opencl(ty_runtime *runtime) {
  return ty_load_opencl(runtime->loader_path, &runtime->error);
}

static inline bool ty_is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
         status == CL_OUT_OF_HOST_MEMORY;
}

/* Returns zeroed memory for `count` elements, which the caller passes to free. */
void *ty_allocate(ty_runtime *runtime, size_t count, size_t element_size);
/* Stores a heap copy of `text` in `*copy`, or null if `text` is null. */
[[nodiscard]] bool ty_copy_string(ty_runtime *runtime, const char *text, char **copy);
/* Grows the array whose pointer is at address `items` to hold `required_count` elements. A failure leaves the
 * array unchanged. */
[[nodiscard]] bool ty_reserve_capacity(ty_runtime *runtime, void *items, size_t *capacity,
                                       size_t required_count, size_t element_size);

#endif
