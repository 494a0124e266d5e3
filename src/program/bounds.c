/* A launch is rejected only if there is a counterexample: a work-item and loop iteration at which, by exact
 * evaluation, an access's condition holds and its offset is outside the buffer. The search can therefore miss
 * an overrun, but cannot reject a valid launch. It tries each corner of the index space, where a linear index
 * is extreme. If a guard excludes a corner, it tries the nearest point that satisfies the guard. */
#include "program/bounds.h"

#include <inttypes.h>

#include "base/scalar.h"
#include "program/bounds_interval.h"

enum { MAX_SEARCH_STEPS = 8, MAX_EVALUATED_NODES = 100000 };

typedef struct {
  const ty_kernel *kernel;
  const unsigned char *arguments;
  int64_t coordinate_limits[TY_BOUNDS_COORDINATE_COUNT]
                           [2]; /* the highest and the lowest value of each coordinate */
  unsigned coordinate_mask;     /* the coordinates that the graph uses and that have several values */
  int64_t remaining_node_count; /* limits the time of the search */
  const int64_t *buffer_bytes;
  ty_bounds_state state;
} overrun_search;

static bool report_overrun(const overrun_search *search, const ty_bounds_access *access) {
  const ty_kernel *kernel = search->kernel;
  ty_runtime *runtime = kernel->object.runtime;
  const ty_param *param = &kernel->instance->signature->params[access->param];
  const ty_memory *buffer = ty_get_argument_object(param, search->arguments);
  const ty_type *type = param->type ? param->type : ty_get_builtin_type(TY_UCHAR, 1);
  int64_t offset = search->state.values[access->offset], size = (int64_t)ty_max(type->size, 1);
  if (buffer) {
    size_t length = ty_memory_get_bytes(buffer) / (size_t)size;
    ty_set_error(runtime, CL_INVALID_ARG_VALUE, "has %zu element%s", length, length == 1 ? "" : "s");
    if (type->size != buffer->type->size)
      ty_error_append(&runtime->error, " of %s (%zu of %s)", type->name, buffer->count, buffer->type->name);
  } else {
    ty_set_error(runtime, CL_INVALID_ARG_VALUE, "is cl.null");
  }
  uint64_t magnitude = offset < 0 ? (uint64_t)(-(offset + 1) / size) + 1
                                  : ((uint64_t)offset + (uint64_t)access->size - 1) / (uint64_t)size;
  ty_error_append(&runtime->error, ", but %s:%" PRIu32 " %s index %s%" PRIu64 " in work-item (",
                  search->state.bounds->file_names + access->file, access->line,
                  access->is_write ? "writes" : "reads", offset < 0 ? "-" : "", magnitude);
  for (size_t d = 0; d < kernel->instance->plan.range.dimensions; d++)
    ty_error_append(&runtime->error, "%s%" PRId64, d ? ", " : "", search->state.point[d]);
  ty_error_append(&runtime->error, ")");
  return ty_prefix_error_with_argument(kernel, access->param, " ");
}

static void evaluate_point(overrun_search *search, size_t end) {
  size_t first = search->state.bounds->uniform_count;
  search->remaining_node_count -= (int64_t)(end - first);
  ty_evaluate_bounds(&search->state, first, end);
}

static bool is_in_bounds(const overrun_search *search, const ty_bounds_access *access) {
  int64_t offset = search->state.values[access->offset];
  return !search->state.causes[access->offset] && offset >= 0 &&
         offset <= search->buffer_bytes[access->buffer] - access->size;
}

/* Returns 0 if `access` certainly occurs at the current point. Otherwise returns 1 + the index of the
 * undefined node that makes it uncertain. */
static size_t get_cause(const overrun_search *search, const ty_bounds_access *access) {
  const uint16_t *causes = search->state.causes;
  return causes[access->condition] ? causes[access->condition] : causes[access->offset];
}

/* Fails if the current point is a counterexample. */
static bool check_point(const overrun_search *search) {
  const ty_bounds *bounds = search->state.bounds;
  for (const ty_bounds_access *access = bounds->accesses; access < bounds->accesses + bounds->access_count;
       access++)
    if (!is_in_bounds(search, access) && !get_cause(search, access)) return report_overrun(search, access);
  return true;
}

static int64_t get_difference(const ty_bounds_state *state, const ty_bounds_node *node) {
  return (int64_t)((uint64_t)state->values[node->left] - (uint64_t)state->values[node->right]);
}

/* Sets one coordinate, and returns whether node `index` is then defined. */
static bool probe_coordinate(overrun_search *search, size_t index, size_t coordinate, int64_t value) {
  search->state.point[coordinate] = value;
  evaluate_point(search, index + 1);
  return !search->state.causes[index];
}

/* Moves one coordinate towards `end`, to the nearest value at which node `index` is defined. `difference` is
 * the difference between the node's operands before the move. On failure the coordinate is left at `end`. */
static bool move_coordinate(overrun_search *search, size_t index, size_t coordinate, int64_t end,
                            int64_t difference) {
  const ty_bounds_node *node = &search->state.bounds->nodes[index];
  int64_t start = search->state.point[coordinate], direction = end > start ? 1 : -1;
  if (start == end) return false;
  if (probe_coordinate(search, index, coordinate, start + direction)) return true;
  /* A comparison of linear operands is solved from the slope. Anything else is bisected. */
  int64_t slope = (int64_t)((uint64_t)difference - (uint64_t)get_difference(&search->state, node));
  if (node->operation >= TY_NODE_LESS && slope != 0 && difference > INT64_MIN && difference < INT64_MAX) {
    int64_t distance = difference + (node->operation == TY_NODE_LESS),
            steps = distance / slope + (distance % slope != 0);
    if (steps > 1 && steps <= (end - start) * direction &&
        probe_coordinate(search, index, coordinate, start + steps * direction))
      return true;
  }
  if (!probe_coordinate(search, index, coordinate, end)) return false;
  while ((end - start) * direction > 1) {
    int64_t middle = start + (end - start) / 2;
    *(probe_coordinate(search, index, coordinate, middle) ? &end : &start) = middle;
  }
  search->state.point[coordinate] = end;
  return true;
}

/* Moves the point away from `corner` until node `index` is defined. It first moves each coordinate alone, and
 * then several together. */
static bool make_node_defined(overrun_search *search, size_t index, unsigned corner) {
  ty_bounds_state *state = &search->state;
  const ty_bounds_node *node = &state->bounds->nodes[index];
  unsigned coordinate_mask = node->coordinate_mask & search->coordinate_mask;
  if (node->operation < TY_NODE_ITERATION) return false;
  for (int is_cumulative = 0; is_cumulative <= ((coordinate_mask & (coordinate_mask - 1)) != 0);
       is_cumulative++) {
    int64_t difference = get_difference(state, node);
    for (size_t c = 0; coordinate_mask >> c; c++) {
      if (!(coordinate_mask >> c & 1)) continue;
      int64_t start = state->point[c];
      if (move_coordinate(search, index, c, search->coordinate_limits[c][!(corner >> c & 1)], difference))
        return true;
      if (!is_cumulative) probe_coordinate(search, index, c, start);
      difference = get_difference(state, node);
    }
  }
  return false;
}

static void move_to_corner(overrun_search *search, unsigned corner) {
  for (size_t c = 0; c < TY_BOUNDS_COORDINATE_COUNT; c++)
    search->state.point[c] = search->coordinate_limits[c][corner >> c & 1];
  evaluate_point(search, search->state.bounds->node_count);
}

static bool check_corner(overrun_search *search, unsigned corner) {
  const ty_bounds *bounds = search->state.bounds;
  size_t solved_condition = SIZE_MAX;
  bool is_at_corner = false;
  for (const ty_bounds_access *access = bounds->accesses; access < bounds->accesses + bounds->access_count;
       access++) {
    if (access->condition == solved_condition) continue;
    if (!is_at_corner) move_to_corner(search, corner);
    is_at_corner = true;
    if (is_in_bounds(search, access)) continue;
    size_t cause = get_cause(search, access);
    if (!cause) return report_overrun(search, access);
    bool is_guarded = !search->state.causes[access->offset];
    for (size_t move = 0; cause && move < MAX_SEARCH_STEPS && search->remaining_node_count > 0; move++) {
      if (!(bounds->nodes[cause - 1].coordinate_mask & search->coordinate_mask)) break;
      is_at_corner = false;
      if (!make_node_defined(search, cause - 1, corner)) break;
      evaluate_point(search, bounds->node_count);
      if (!check_point(search)) return false;
      cause = get_cause(search, access);
    }
    if (is_guarded && !cause) solved_condition = access->condition;
  }
  return true;
}

static bool check_corners(const ty_kernel *kernel, const unsigned char *arguments) {
  const ty_bounds *bounds = kernel->instance->signature->bounds;
  const ty_accepted_launch *launch = kernel->instance->accepted_launch;
  overrun_search search; /* The struct is large, so only the fields in use are initialized. */
  search.kernel = kernel;
  search.arguments = arguments;
  search.remaining_node_count = MAX_EVALUATED_NODES;
  search.coordinate_mask = bounds->coordinate_mask;
  search.state.bounds = bounds;
  search.state.range = &launch->range;
  for (size_t i = 0; i < bounds->argument_count; i++) {
    search.state.values[i] = launch->inputs[i];
    search.state.causes[i] = 0;
  }
  search.buffer_bytes = launch->inputs + bounds->argument_count;
  for (size_t d = 0; d < 3; d++) {
    search.coordinate_limits[d][0] = (int64_t)(launch->range.offset[d] + launch->range.size[d] - 1);
    search.coordinate_limits[d][1] = (int64_t)launch->range.offset[d];
    search.coordinate_limits[3 + d][0] = (int64_t)1 << 40;
    search.coordinate_limits[3 + d][1] = 0;
    if (launch->range.size[d] == 1) search.coordinate_mask &= ~(1u << d);
  }
  ty_evaluate_bounds(&search.state, bounds->argument_count, bounds->uniform_count);
  unsigned corner = 0;
  do {
    if (!check_corner(&search, corner)) return false;
    /* Advances to the next subset of the bits of `coordinate_mask`, and wraps to 0 after the last. */
    corner = (corner - search.coordinate_mask) & search.coordinate_mask;
  } while (corner);
  return true;
}

static int64_t read_argument(const ty_signature *signature, const ty_bounds_node *node,
                             const unsigned char *arguments) {
  const unsigned char *bytes =
      arguments + signature->params[node->immediate & 255].offset + (node->immediate >> 8);
  switch (node->scalar / 2) {
  case 0: return ty_wrap_integer(*bytes, node->scalar);
  case 1: return ty_wrap_integer(TY_LOAD(uint16_t, bytes), node->scalar);
  case 2: return ty_wrap_integer(TY_LOAD(uint32_t, bytes), node->scalar);
  default: return TY_LOAD(int64_t, bytes);
  }
}

/* Stores `value` in `*input`, and returns whether that changed it. */
static bool update_input(int64_t *input, int64_t value) {
  bool has_changed = *input != value;
  *input = value;
  return has_changed;
}

bool ty_check_bounds(const ty_kernel *kernel, const unsigned char *arguments) {
  const ty_signature *signature = kernel->instance->signature;
  const ty_bounds *bounds = signature->bounds;
  const ty_launch_plan *plan = &kernel->instance->plan;
  ty_accepted_launch *accepted = kernel->instance->accepted_launch;
  if (plan->part_count == 0) return true;
  const ty_sub_launch *range = &plan->parts[0];
  ty_sub_launch full_launch;
  if (plan->part_count > 1) {
    memcpy(full_launch.size, plan->range.size, sizeof full_launch.size);
    memcpy(full_launch.offset, plan->range.offset, sizeof full_launch.offset);
    memset(full_launch.group, 0, sizeof full_launch.group);
    range = &full_launch;
  }
  bool has_changed = memcmp(&accepted->range, range, sizeof *range) != 0;
  if (has_changed) accepted->range = *range;
  int64_t *input = accepted->inputs;
  for (size_t i = 0; i < bounds->argument_count; i++)
    has_changed |= update_input(input++, read_argument(signature, &bounds->nodes[i], arguments));
  for (size_t i = 0; i < bounds->buffer_count; i++) {
    const ty_memory *buffer = ty_get_argument_object(&signature->params[bounds->buffers[i]], arguments);
    has_changed |= update_input(input++, buffer ? (int64_t)ty_memory_get_bytes(buffer) : 0);
  }
  if (!has_changed ||
      ty_prove_bounds(bounds, range, accepted->inputs, accepted->inputs + bounds->argument_count) ||
      check_corners(kernel, arguments))
    return true;
  accepted->range.size[0] = 0; /* No checked launch is empty, so this invalidates the cached launch. */
  return false;
}
