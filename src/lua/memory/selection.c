#include "lua/memory/selection.h"

#include <string.h>

#include "command/recording.h"
#include "memory/image.h"

const ty_selection_keys ty_source_keys = {TY_OPTION_offset, TY_OPTION_origin, TY_OPTION_pitch};
const ty_selection_keys ty_target_keys = {TY_OPTION_to_offset, TY_OPTION_to_origin, TY_OPTION_to_pitch};

static void locate_in_image(lua_State *L, const ty_options *options, const ty_selection_keys *keys,
                            ty_selection *selection) {
  if (options->indices[keys->offset] || options->indices[keys->pitch])
    ty_raise_error(L, CL_INVALID_VALUE,
                   "a location in an image is given by an origin, not by an offset or pitch");
  ty_get_sizes_option(L, options, keys->origin, selection->location.origin);
}

ty_selection ty_select_region(lua_State *L, const ty_options *options, const ty_selection_keys *keys,
                              ty_memory *memory) {
  const ty_image *image = (const ty_image *)memory;
  ty_selection selection = {.location = {memory}, .is_rectangular = true};
  locate_in_image(L, options, keys, &selection);
  for (size_t d = 0; d < 3; d++)
    selection.region[d] = image->extent[d] - ty_min(selection.location.origin[d], image->extent[d]);
  ty_get_sizes_option(L, options, TY_OPTION_region, selection.region);
  for (size_t d = ty_image_get_dimension_count(image->kind); d < 3; d++)
    selection.region[d] = ty_max(selection.region[d], 1);
  ty_raise_unless(L, ty_check_region(image, selection.location.origin, selection.region));
  return selection;
}

static void locate_rectangle(lua_State *L, const ty_options *options, const ty_selection_keys *keys,
                             ty_selection *selection) {
  const ty_memory *buffer = selection->location.memory;
  const size_t *region = selection->region;
  size_t origin[3] = {}, pitch[3] = {region[0]};
  size_t origin_count = ty_get_sizes_option(L, options, keys->origin, origin);
  size_t pitch_count = ty_get_sizes_option(L, options, keys->pitch, pitch);
  bool has_rows = region[1] > 1 || region[2] > 1 || origin[1] || origin[2],
       has_slices = region[2] > 1 || origin[2];
  if (pitch_count > 2)
    ty_raise_error(L, CL_INVALID_VALUE, "a pitch has one or two numbers: for rows, and for slices");
  if ((origin_count || pitch_count) && pitch_count < (size_t)has_rows + has_slices)
    ty_raise_error(L, CL_INVALID_VALUE, "this region needs a pitch of %s",
                   has_slices ? "{ row, slice }, in elements" : "the elements in a row");
  if (!has_rows) pitch[0] = ty_add_sizes(origin[0], region[0]);
  if (!has_slices || !pitch_count) pitch[1] = ty_multiply_sizes(pitch[0], ty_add_sizes(origin[1], region[1]));
  if (ty_get_volume(region) == 0) return;
  if (!ty_is_range_in_bounds(origin[0], region[0], pitch[0]) ||
      !ty_is_range_in_bounds(origin[1], region[1], pitch[1] / pitch[0]) || pitch[1] % pitch[0])
    ty_raise_error(
        L, CL_INVALID_VALUE,
        "the region {%zu, %zu, %zu} at origin {%zu, %zu, %zu} is outside the pitch {%zu, %zu}, or a "
        "slice is not whole rows",
        region[0], region[1], region[2], origin[0], origin[1], origin[2], pitch[0], pitch[1]);
  size_t start = ty_add_sizes(ty_get_size_option(L, options, keys->offset, 0), origin[0]);
  start = ty_add_sizes(
      start, ty_add_sizes(ty_multiply_sizes(origin[1], pitch[0]), ty_multiply_sizes(origin[2], pitch[1])));
  size_t span_length = ty_add_sizes(
      ty_add_sizes(ty_multiply_sizes(region[2] - 1, pitch[1]), ty_multiply_sizes(region[1] - 1, pitch[0])),
      region[0]);
  if (!ty_is_range_in_bounds(start, span_length, buffer->count))
    ty_raise_error(L, CL_INVALID_VALUE,
                   "the region {%zu, %zu, %zu} at origin {%zu, %zu, %zu} is outside the %s of %zu elements",
                   region[0], region[1], region[2], origin[0], origin[1], origin[2],
                   buffer->object.object_class->name, buffer->count);
  size_t size = buffer->type->size;
  selection->location.offset = start * size;
  if (span_length == ty_get_volume(region)) return; /* A contiguous region needs no pitch. */
  selection->location.pitch[0] = (region[1] > 1 ? pitch[0] : region[0]) * size;
  selection->location.pitch[1] = region[2] > 1 ? pitch[1] * size : selection->location.pitch[0] * region[1];
  if (region[1] == 1) selection->location.pitch[0] = selection->location.pitch[1];
}

static void locate_range(lua_State *L, const ty_options *options, const ty_selection_keys *keys,
                         ty_selection *selection) {
  size_t offset = ty_get_size_option(L, options, keys->offset, 0);
  ty_raise_unless(L, ty_check_range(selection->location.memory, offset, ty_get_volume(selection->region)));
  selection->location.offset = offset * selection->location.memory->type->size;
}

ty_selection ty_select_elements(lua_State *L, const ty_options *options, ty_memory *memory,
                                size_t default_count) {
  const int *indices = options->indices;
  if (ty_is_image(memory)) return ty_select_region(L, options, &ty_source_keys, memory);
  ty_selection selection = {.location = {memory}, .region = {1, 1, 1}};
  selection.is_rectangular = ty_get_sizes_option(L, options, TY_OPTION_region, selection.region);
  if (selection.is_rectangular ? indices[TY_OPTION_count]
                               : indices[TY_OPTION_origin] || indices[TY_OPTION_pitch])
    ty_raise_error(L, CL_INVALID_VALUE,
                   "give either 'offset' and 'count', or 'origin', 'region' and 'pitch'");
  if (selection.is_rectangular) {
    locate_rectangle(L, options, &ty_source_keys, &selection);
    return selection;
  }
  if (default_count == SIZE_MAX && !indices[TY_OPTION_count]) ty_raise_unless(L, ty_guard_length(memory));
  size_t remaining_count =
      memory->count - ty_min(ty_get_size_option(L, options, TY_OPTION_offset, 0), memory->count);
  selection.region[0] = ty_get_size_option(L, options, TY_OPTION_count,
                                           default_count == SIZE_MAX ? remaining_count : default_count);
  locate_range(L, options, &ty_source_keys, &selection);
  return selection;
}

ty_selection ty_select_target(lua_State *L, const ty_options *options, ty_memory *memory,
                              const size_t region[3]) {
  ty_selection selection = {.location = {memory},
                            .is_rectangular = options->indices[TY_OPTION_to_origin] ||
                                              options->indices[TY_OPTION_to_pitch]};
  memcpy(selection.region, region, sizeof selection.region);
  if (ty_is_image(memory)) {
    locate_in_image(L, options, &ty_target_keys, &selection);
    ty_raise_unless(L, ty_check_region((const ty_image *)memory, selection.location.origin, region));
  } else {
    (selection.is_rectangular ? locate_rectangle : locate_range)(L, options, &ty_target_keys, &selection);
  }
  return selection;
}

void ty_set_region(ty_command *command, const ty_selection *selection) {
  memcpy(command->region, selection->region, sizeof command->region);
  if (!ty_is_image(selection->location.memory))
    command->region[0] = ty_multiply_sizes(command->region[0], selection->location.memory->type->size);
}
