/* Chooses work-group sizes, and splits a launch into parts whose sizes are multiples of their groups. */
#ifndef TY_PROGRAM_LAUNCH_PLAN_H
#define TY_PROGRAM_LAUNCH_PLAN_H

#include "runtime/event.h"

typedef struct {
  cl_uint dimensions;
  uint16_t is_padded; /* not a bool, because memcmp compares ranges and the struct must have no padding */
  uint16_t max_auto_items;   /* the maximum work-items in a group with group = "auto"; otherwise 0 */
  size_t size[3], offset[3]; /* 1 and 0 in unused dimensions */
  size_t group[3];           /* zeros if the script gave no group */
} ty_launch_range;

typedef struct {
  size_t size[3], offset[3], group[3];
} ty_sub_launch;

enum { TY_MAX_CUSTOM_EXTENTS = 4, TY_MAX_AUTO_ITEMS = 256 };

typedef struct {
  /* The cache key: the plan is reused while these two fields match the launch. */
  const ty_device_limits *device;
  ty_launch_range range;

  size_t part_count;
  ty_sub_launch parts[TY_MAX_PARTS];

  /* The nonstandard extents in use. Their number is limited because a CPU driver compiles the kernel again
   * for each group size. */
  size_t custom_extents[TY_MAX_CUSTOM_EXTENTS];
} ty_launch_plan;

typedef struct ty_kernel_instance ty_kernel_instance;

/* Updates `instance->plan` for `range` on `device`. */
[[nodiscard]] bool ty_plan_launch(ty_runtime *runtime, ty_kernel_instance *instance,
                                  const ty_device_limits *device, const ty_launch_range *range);

#endif
