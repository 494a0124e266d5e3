/* The known deviations of OpenCL drivers. Other files test these fields, never a driver's name. */
#ifndef TY_OPENCL_QUIRKS_H
#define TY_OPENCL_QUIRKS_H

#include <stdint.h>

/* Each flag is 1 on the drivers that quirks.c lists for it, and 0 on others. */
#define TY_QUIRK_FLAGS(X)                                                                                    \
  /* The driver's on-disk cache is unsafe while another process or thread writes to it. */                   \
  X(has_cache_races)                                                                                         \
  /* clReleaseProgram takes the compiler's lock, which a build or a first launch holds for long. */          \
  X(locks_compiler_on_release)                                                                               \
  /* A kernel is compiled at its first launch with each work-group size, between submission and start. */    \
  X(compiles_at_launch)                                                                                      \
  /* A command crashes if a driver thread frees a sub-buffer of its buffer meanwhile. */                     \
  X(has_sub_buffer_race)                                                                                     \
  /* -cl-kernel-arg-info fails the build of a kernel with no parameters. */                                  \
  X(fails_empty_argument_info)                                                                               \
  /* A build that the driver finds in its own cache has an empty log. */                                     \
  X(omits_cached_log)                                                                                        \
  /* Only the first layer of an array of 1D images is copied to or from a buffer. */                         \
  X(copies_first_layer_only)                                                                                 \
  /* Kernels may contain inline PTX, such as warp instructions. */                                           \
  X(accepts_inline_ptx)                                                                                      \
  /* An event callback is not called if its command has already finished. */                                 \
  X(skips_late_callbacks)                                                                                    \
  /* The log of every build contains progress lines. */                                                      \
  X(logs_build_progress)                                                                                     \
  /* A CL_MEM_USE_HOST_PTR buffer is a copy, which only mapping synchronizes with the host's memory. */      \
  X(caches_host_memory)                                                                                      \
  /* clSetKernelArg rejects a null buffer. */                                                                \
  X(rejects_null_buffers)

/* Each limit is 0 on drivers that do not have it. */
#define TY_QUIRK_LIMITS(X)                                                                                   \
  /* A kernel's loops end silently after this many iterations in total, in each work-item. */                \
  X(max_loop_iterations)                                                                                     \
  /* reqd_work_group_size may have this many work-items, above CL_DEVICE_MAX_WORK_GROUP_SIZE. */             \
  X(max_required_group_size)

typedef struct {
#define TY_DECLARE_QUIRK(name) uint32_t name;
  TY_QUIRK_FLAGS(TY_DECLARE_QUIRK)
  TY_QUIRK_LIMITS(TY_DECLARE_QUIRK)
#undef TY_DECLARE_QUIRK
} ty_quirks;

/* CL_PLATFORM_NAME, CL_PLATFORM_VERSION and CL_DEVICE_NAME. */
typedef struct {
  const char *platform_name, *platform_version, *device_name;
} ty_driver_identity;

ty_quirks ty_find_quirks(const ty_driver_identity *driver);

#endif
