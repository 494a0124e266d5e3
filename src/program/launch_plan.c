#include "program/launch_plan.h"

#include <string.h>

#include "program/kernel_instance.h"

/* Group sizes, in work-items. */
constexpr size_t GPU_MAX_GROUP_SIZE = 256;
constexpr size_t GPU_MAX_ROW_SIZE = 128;
constexpr size_t WARP_SIZE = 32;
constexpr size_t CPU_MAX_GROUP_SIZE = 4096;
constexpr size_t CPU_MIN_GROUP_SIZE = 64;
/* A CPU driver compiles a kernel again for each group size, so most extents are powers of this number. */
constexpr size_t CPU_EXTENT_BASE = 8;
/* On a CPU, a launch of up to this many work-items is not split. */
constexpr size_t CPU_SPLIT_THRESHOLD = 2048;

typedef struct {
  ty_launch_plan *plan;
  size_t max_size; /* the maximum work-items in a group of this kernel */
  bool may_split;
} launch_planner;

/* Returns the largest divisor of `size` up to `max_size` that is a multiple of `step`, or 0 if there is none.
 */
static size_t find_largest_divisor(size_t size, size_t max_size, size_t step) {
  for (size_t divisor = ty_min(size, max_size) / step * step; divisor > 0; divisor -= step)
    if (size % divisor == 0) return divisor;
  return 0;
}

/* The two choose_*_extent functions return a divisor of `size` unless `may_split`. */
static size_t choose_gpu_extent(size_t size, size_t max_size, bool is_first_dimension, bool may_split) {
  if (size <= max_size) return size;
  if (!may_split) {
    size_t warp_multiple = is_first_dimension ? find_largest_divisor(size, max_size, WARP_SIZE) : 0;
    return warp_multiple * 2 >= max_size ? warp_multiple : find_largest_divisor(size, max_size, 1);
  }
  size_t divisor = find_largest_divisor(size, max_size, is_first_dimension ? WARP_SIZE : 1);
  return divisor * 4 >= max_size * 3 ? divisor : max_size;
}

static size_t round_down_to_cpu_extent(size_t max_size) {
  size_t step = 1;
  while (step * CPU_EXTENT_BASE <= max_size) step *= CPU_EXTENT_BASE;
  return step;
}

/* Returns whether `extent` is in `custom_extents`, after adding it if there is a free entry. */
static bool reserve_custom_extent(ty_launch_plan *plan, size_t extent) {
  for (size_t i = 0; i < TY_MAX_CUSTOM_EXTENTS; i++) {
    if (plan->custom_extents[i] == 0) plan->custom_extents[i] = extent;
    if (plan->custom_extents[i] == extent) return true;
  }
  return false;
}

static size_t choose_cpu_extent(ty_launch_plan *plan, size_t size, size_t max_size, bool is_row,
                                bool may_split) {
  size_t step = round_down_to_cpu_extent(ty_min(size, max_size)), divisor = step;
  while (size % divisor) divisor /= CPU_EXTENT_BASE;
  if (is_row && size <= max_size && divisor < size && reserve_custom_extent(plan, size)) return size;
  if (divisor == step || divisor >= (size_t)CPU_MIN_GROUP_SIZE * CPU_EXTENT_BASE) return divisor;
  if (may_split) return step;
  size_t custom_extent = find_largest_divisor(size, max_size, 1);
  return divisor < CPU_MIN_GROUP_SIZE && max_size > CPU_SPLIT_THRESHOLD / 4 && custom_extent > divisor &&
                 reserve_custom_extent(plan, custom_extent)
             ? custom_extent
             : divisor;
}

static void choose_group(const launch_planner *planner, ty_sub_launch *part, bool may_split) {
  const ty_device_limits *device = planner->plan->device;
  size_t item_count = ty_get_volume(part->size), split_threshold = CPU_SPLIT_THRESHOLD;
  bool is_cpu = ty_is_cpu(device), is_one_dimensional = item_count == part->size[0];
  /* The group is small enough that every core gets one, even in a small launch. */
  size_t group_capacity =
      ty_min(planner->max_size,
             is_cpu ? ty_min(CPU_MAX_GROUP_SIZE, ty_max(item_count / device->compute_unit_count, 1))
                    : GPU_MAX_GROUP_SIZE);
  /* A small launch is fastest as one group per core, since a separate launch for the remainder would need
   * another compilation. */
  if (is_cpu && is_one_dimensional && item_count <= CPU_SPLIT_THRESHOLD && planner->plan->part_count == 0) {
    size_t max_size = ty_min(group_capacity, device->max_group_extent[0]),
           divisor = find_largest_divisor(item_count, max_size, 1);
    bool has_standard_extent = max_size >= CPU_MIN_GROUP_SIZE && item_count % CPU_MIN_GROUP_SIZE == 0;
    if (!has_standard_extent && divisor >= CPU_EXTENT_BASE && reserve_custom_extent(planner->plan, divisor)) {
      part->group[0] = divisor;
      return;
    }
    split_threshold = CPU_SPLIT_THRESHOLD / 4;
  }
  for (size_t d = 0; d < 3; d++) {
    size_t size = part->size[d], max_size = ty_min(group_capacity, device->max_group_extent[d]);
    if (is_cpu && ty_get_volume(part->group) >= CPU_MIN_GROUP_SIZE) break;
    if (!is_cpu && d == 0 && part->size[1] % 2 == 0) max_size = ty_min(max_size, GPU_MAX_ROW_SIZE);
    part->group[d] = is_cpu ? choose_cpu_extent(planner->plan, size, max_size, d == 0 && !is_one_dimensional,
                                                may_split && item_count > split_threshold)
                            : choose_gpu_extent(size, max_size, d == 0, may_split);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): each extent is at least 1. */
    group_capacity /= part->group[d];
  }
}

/* Adds the largest range of `part` that is a multiple of its group size, and then a further part for the
 * remainder in each dimension. At most `extra_part_count` further parts are added in total. */
static void add_parts(const launch_planner *planner, ty_sub_launch part, size_t extra_part_count) {
  ty_launch_plan *plan = planner->plan;
  part.group[0] = part.group[1] = part.group[2] = 1;
  choose_group(planner, &part, planner->may_split && extra_part_count >= plan->range.dimensions);
  ty_sub_launch tails[3];
  size_t tail_count = 0;
  for (size_t d = 3; d-- > 0;) {
    size_t remainder = part.size[d] % part.group[d];
    if (!remainder) continue;
    part.size[d] -= remainder;
    ty_sub_launch *tail = &tails[tail_count++];
    *tail = part;
    tail->offset[d] += part.size[d];
    tail->size[d] = remainder;
  }
  size_t end = plan->part_count + 1 + extra_part_count;
  plan->parts[plan->part_count++] = part;
  for (size_t i = 0; i < tail_count; i++)
    add_parts(planner, tails[i], end - plan->part_count - (tail_count - i));
}

/* Chooses the group for group = "auto". The extents are powers of two, as tree reductions assume. The
 * dimensions double alternately, which gives square tiles where the size allows. */
static void choose_auto_group(const ty_kernel_instance *instance, const ty_launch_range *range,
                              size_t group[3]) {
  size_t max_items = ty_min(range->max_auto_items, instance->max_group_size);
  group[0] = group[1] = group[2] = 1;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (size_t d = 0; d < range->dimensions && 2 * ty_get_volume(group) <= max_items; d++) {
      bool fits = range->is_padded ? group[d] < range->size[d] : range->size[d] % (2 * group[d]) == 0;
      if (!fits || 2 * group[d] > instance->plan.device->max_group_extent[d]) continue;
      group[d] *= 2;
      has_grown = true;
    }
  }
}

static bool check_group(ty_runtime *runtime, const ty_kernel_instance *instance, const ty_launch_range *range,
                        ty_sub_launch *part) {
  const ty_device_limits *device = instance->plan.device;
  const char *name = instance->signature->name;
  const size_t *group = part->group, *required = instance->required_group;
  if (required[0] && memcmp(group, required, sizeof part->group) != 0)
    return ty_fail(runtime, CL_INVALID_WORK_GROUP_SIZE,
                   "'%s' has reqd_work_group_size {%zu, %zu, %zu}, but the group is {%zu, %zu, %zu}", name,
                   required[0], required[1], required[2], group[0], group[1], group[2]);
  size_t item_count = ty_get_volume(group);
  bool is_allowed_by_quirk = required[0] && item_count <= device->quirks.max_required_group_size;
  if (item_count > device->max_group_size && !is_allowed_by_quirk)
    return ty_fail(runtime, CL_INVALID_WORK_GROUP_SIZE,
                   "a group of %zu work-items exceeds the device's limit: max_work_group_size is %zu",
                   item_count, device->max_group_size);
  for (size_t d = 0; d < 3; d++) {
    if (group[d] > device->max_group_extent[d])
      return ty_fail(
          runtime, CL_INVALID_WORK_ITEM_SIZE,
          "a group of %zu in dimension %zu exceeds the device's limit: max_work_item_sizes has %zu", group[d],
          d + 1, device->max_group_extent[d]);
    if (d >= range->dimensions && group[d] > 1)
      return ty_fail(runtime, CL_INVALID_WORK_DIMENSION,
                     "'group' has an extent of %zu in dimension %zu, but the size has no such dimension",
                     group[d], d + 1);
    if (range->is_padded) part->size[d] = ty_round_up(part->size[d], group[d]);
    if (part->size[d] % group[d])
      return ty_fail(
          runtime, CL_INVALID_WORK_GROUP_SIZE,
          "the group size %zu does not divide the size %zu in dimension %zu; pad = true rounds the size up",
          group[d], part->size[d], d + 1);
  }
  return true;
}

static bool check_global_size(ty_runtime *runtime, const ty_device_limits *device,
                              const ty_sub_launch *part) {
  /* Drivers count work-groups in 32 bits, and crash if the count overflows. */
  size_t max_size = device->address_bits < 64 ? UINT32_MAX : INT64_MAX;
  bool fits = ty_get_volume(part->size) <= max_size &&
              ty_get_volume(part->size) / ty_get_volume(part->group) <= INT32_MAX;
  for (size_t d = 0; d < 3; d++) fits &= ty_is_range_in_bounds(part->offset[d], part->size[d], max_size);
  return fits || ty_fail(runtime, CL_INVALID_GLOBAL_WORK_SIZE,
                         "the size {%zu, %zu, %zu}, with its offset, is too large for the device",
                         part->size[0], part->size[1], part->size[2]);
}

static bool compute_plan(ty_runtime *runtime, ty_kernel_instance *instance, const ty_launch_range *range) {
  ty_launch_plan *plan = &instance->plan;
  ty_sub_launch full_launch;
  memcpy(full_launch.size, range->size, sizeof full_launch.size);
  memcpy(full_launch.offset, range->offset, sizeof full_launch.offset);
  memcpy(full_launch.group, range->group[0] ? range->group : instance->required_group,
         sizeof full_launch.group);
  bool is_empty = ty_get_volume(full_launch.size) == 0;
  if (!full_launch.group[0] && range->max_auto_items &&
      (range->is_padded || instance->signature->grouping == TY_NEEDS_GROUP))
    choose_auto_group(instance, range, full_launch.group);
  if (full_launch.group[0]) {
    if (!check_group(runtime, instance, range, &full_launch)) return false;
    if (!is_empty) plan->parts[plan->part_count++] = full_launch;
  } else if (instance->signature->grouping == TY_NEEDS_GROUP) {
    return ty_fail(
        runtime, CL_INVALID_WORK_GROUP_SIZE,
        "'%s' depends on its grouping (it uses local memory, or a local-id or group function), so it needs a "
        "'group': run({ size, group = 64 }, ...), or group = \"auto\" if it works for any group size",
        instance->signature->name);
  } else if (!is_empty) {
    add_parts(
        &(launch_planner){plan, instance->max_group_size, instance->signature->grouping == TY_SPLITTABLE},
        full_launch, TY_MAX_PARTS - 1);
  }
  for (size_t i = 0; i < plan->part_count; i++)
    if (!check_global_size(runtime, plan->device, &plan->parts[i])) return false;
  return true;
}

bool ty_plan_launch(ty_runtime *runtime, ty_kernel_instance *instance, const ty_device_limits *device,
                    const ty_launch_range *range) {
  ty_launch_plan *plan = &instance->plan;
  if (plan->device == device && memcmp(&plan->range, range, sizeof *range) == 0) return true;
  if (plan->device != device && !ty_kernel_instance_read_limits(runtime, instance, device)) return false;
  plan->device = device;
  plan->range = *range;
  plan->part_count = 0;
  if (compute_plan(runtime, instance, range)) return true;
  plan->range.dimensions = 0;
  return false;
}
