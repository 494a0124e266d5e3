#include "lua/memory/transfer.h"

#include "array/strided_view.h"
#include "command/host_access.h"
#include "command/recording.h"
#include "command/run.h"
#include "command/submit.h"
#include "lua/command/recording.h"
#include "lua/memory/data.h"
#include "lua/memory/nested.h"
#include "lua/memory/selection.h"
#include "lua/runtime/event.h"
#include "memory/image.h"
#include "runtime/queue_flush.h"

static constexpr uint64_t IMAGE_OPTIONS = TY_COMMAND_OPTIONS | TY_OPTION_BIT(origin) | TY_OPTION_BIT(region);
static constexpr uint64_t BUFFER_OPTIONS =
    IMAGE_OPTIONS | TY_OPTION_BIT(offset) | TY_OPTION_BIT(count) | TY_OPTION_BIT(pitch);
static constexpr uint64_t TARGET_OPTIONS =
    TY_OPTION_BIT(to_offset) | TY_OPTION_BIT(to_origin) | TY_OPTION_BIT(to_pitch);
static constexpr uint64_t READ_OPTIONS = TARGET_OPTIONS | TY_OPTION_BIT(into) | TY_OPTION_BIT(flat);

static ty_memory *begin_transfer(lua_State *L, ty_call *call, int index, uint64_t extra_options,
                                 bool always_returns_event) {
  bool is_image = ty_has_class(L, 1, &ty_image_class);
  ty_memory *memory = ty_begin_call(L, call, is_image ? &ty_image_class : &ty_buffer_class, index,
                                    is_image ? IMAGE_OPTIONS | (extra_options & ~TY_OPTION_BIT(flat))
                                             : BUFFER_OPTIONS | extra_options,
                                    always_returns_event);
  ty_raise_unless(L, ty_check_memory(memory, memory->object.context));
  return memory;
}

/* Initializes `pixel` as the element type of an image's data, and returns it. Its alignment of 0 makes the
 * length check exact. */
static const ty_type *init_pixel_type(const ty_format *format, ty_type *pixel) {
  *pixel = (ty_type){format->name, TY_ARRAY, .size = ty_get_pixel_size(format),
                     .count = format->channel_count, .element = format->storage_type};
  return pixel;
}

static ty_host_array *check_read_target(lua_State *L, int index, const ty_memory *source, size_t bytes) {
  ty_host_array *into = ty_check_object(L, index, &ty_host_array_class, "'into'");
  const ty_memory *memory = &into->memory;
  if (!ty_types_are_compatible(memory->type, source->type))
    ty_raise_error(L, CL_INVALID_VALUE, "'into' must be of type %s, got a host array of %s",
                   source->type->name, memory->type->name);
  if (bytes > ty_memory_get_bytes(memory))
    ty_raise_error(L, CL_INVALID_VALUE, "%zu elements do not fit in 'into', a host array of %zu",
                   bytes / memory->type->size, memory->count);
  return into;
}

/* Applies the options 'to_offset', 'to_origin' and 'to_pitch' to a read. They count elements of the target.
 */
static void locate_in_read_target(lua_State *L, const ty_options *options, ty_command *command) {
  const int *indices = options->indices;
  if (!indices[TY_OPTION_to_offset] && !indices[TY_OPTION_to_origin] && !indices[TY_OPTION_to_pitch]) return;
  if (!indices[TY_OPTION_into])
    ty_raise_error(L, CL_INVALID_VALUE, "'to_offset', 'to_origin' and 'to_pitch' need the option 'into'");
  ty_memory *host = command->to.memory;
  size_t row_bytes = ty_command_get_row_bytes(command), size = host->type->size;
  if (row_bytes % size)
    ty_raise_error(L, CL_INVALID_VALUE, "a row has %zu bytes, expected a multiple of the size of %s (%zu)",
                   row_bytes, host->type->name, size);
  const size_t region[3] = {row_bytes / size, command->region[1], command->region[2]};
  command->to = ty_select_target(L, options, host, region).location;
}

static bool has_into_option(lua_State *L) {
  if (!lua_istable(L, 2)) return false;
  bool is_given = lua_getfield(L, 2, "into") != LUA_TNIL;
  lua_pop(L, 1);
  return is_given;
}

/* A read of a whole buffer is nested as its shape, unless the option 'flat' is set. */
static bool is_read_nested(lua_State *L, const ty_options *options, const ty_memory *source) {
  const int *indices = options->indices;
  return !ty_get_boolean_option(L, options, TY_OPTION_flat, false) && !ty_is_image(source) &&
         ((const ty_buffer *)source)->has_shape && !indices[TY_OPTION_offset] && !indices[TY_OPTION_count] &&
         !indices[TY_OPTION_region];
}

/* Starts a read, and returns the stack index of its target: the script's 'into' array, or a staging array at
 * index 3. */
static int start_read(lua_State *L, ty_call *call, uint64_t extra_options, bool is_blocking) {
  lua_settop(L, 2);
  ty_handle *staging =
      extra_options && has_into_option(L) ? nullptr : ty_push_handle(L, &ty_host_array_class, 1);
  ty_memory *source = begin_transfer(L, call, 2, extra_options, !is_blocking);
  if (is_blocking) ty_check_may_block(L, source->object.context);
  ty_selection selection = ty_select_elements(L, &call->options, source, SIZE_MAX);
  ty_command *command = &call->command;
  command->is_blocking = is_blocking;
  command->from = selection.location;
  ty_set_region(command, &selection);
  size_t bytes = ty_command_get_bytes(command);
  bool is_nested = is_read_nested(L, &call->options, source);
  int target_index = staging ? 3 : call->options.indices[TY_OPTION_into];
  if (staging) {
    staging->is_internal = staging->is_borrowed = true;
    ty_handle_attach_or_raise(
        L, staging, ty_host_array_new(source->object.context, source->type, bytes / source->type->size));
    ty_host_array *host = (ty_host_array *)ty_handle_get_object(staging);
    host->has_shape = is_nested;
    if (is_nested) host->shape = ((const ty_buffer *)source)->shape;
  }
  command->to.memory = (ty_memory *)check_read_target(L, target_index ? target_index : 2, source, bytes);
  locate_in_read_target(L, &call->options, command);
  if (ty_submit_copy(command, call->event_output)) return target_index;
  if (staging) ty_handle_release(ty_get_state(L), staging);
  ty_raise_last_error(L);
}

static int read_and_wait(lua_State *L, bool as_bytes) {
  ty_call call;
  int target_index = start_read(L, &call, as_bytes ? 0 : READ_OPTIONS, true);
  int event_count = ty_end_call(L, &call, true);
  ty_handle *handle = lua_touserdata(L, target_index);
  ty_host_array *host = (ty_host_array *)ty_handle_get_object(handle);
  bool ok = ty_host_array_synchronize(host, TY_READ);
  if (ok && as_bytes)
    lua_pushlstring(L, (const char *)ty_host_array_get_data(host), ty_memory_get_bytes(&host->memory));
  else if (ok && handle->is_internal)
    ty_push_staged_elements(L, handle);
  else
    lua_pushvalue(L, target_index);
  if (handle->is_internal) ty_handle_release(ty_get_state(L), handle);
  ty_raise_unless(L, ok);
  lua_insert(L, -1 - event_count);
  return 1 + event_count;
}

int ty_read(lua_State *L) { return read_and_wait(L, false); }
int ty_read_bytes(lua_State *L) { return read_and_wait(L, true); }

int ty_read_async(lua_State *L) {
  ty_call call;
  int target_index = start_read(L, &call, READ_OPTIONS, false);
  ty_end_call(L, &call, true);
  ty_queue_flush(call.command.queue);
  lua_pushvalue(L, target_index);
  ty_set_event_result(L, -2, ty_to_handle(L, target_index)->is_internal ? TY_STAGED_RESULT : TY_PLAIN_RESULT);
  if (call.event->is_recorded) ty_annotate_recording(L, "read");
  return 1;
}

[[noreturn]] static void raise_length_error(lua_State *L, const ty_data *data, size_t count, bool is_image) {
  if (is_image)
    ty_raise_error(L, CL_INVALID_VALUE,
                   "the region needs %zu values (%zu pixels of %s), but the data has %zu",
                   count * data->type->count, count, data->type->name, data->count * data->type->count);
  ty_raise_error(L, CL_INVALID_VALUE, "the range has %zu elements, but the data has %zu", count, data->count);
}

void ty_check_pixels(lua_State *L, int index, const ty_format *format, size_t count) {
  ty_type pixel;
  ty_data data = ty_check_data(L, index, init_pixel_type(format, &pixel), false);
  if (data.count != count) raise_length_error(L, &data, count, true);
}

static bool write_selection(lua_State *L, int index, const ty_options *options, ty_memory *target,
                            ty_command *command, ty_submitter *submit, ty_event **event) {
  ty_type pixel;
  const ty_type *element =
      ty_is_image(target) ? init_pixel_type(&((ty_image *)target)->format, &pixel) : target->type;
  ty_data data = ty_check_data(L, index, element, false);
  ty_selection selection = ty_select_elements(L, options, target, data.count);
  size_t count = ty_get_volume(selection.region);
  if (selection.is_rectangular ? data.count != count : data.count < count)
    raise_length_error(L, &data, count, ty_is_image(target));
  data.count = count;
  command->to = selection.location;
  ty_set_region(command, &selection);
  return ty_submit_data(L, &data, command, submit, event);
}

/* Packs the data at index 2 if it is nested tables and the object at index 1 is a buffer with a shape.
 * Returns whether it has, and stores the data's `shape`. */
static bool pack_nested_data(lua_State *L, ty_shape *shape) {
  const ty_buffer *buffer =
      ty_has_class(L, 1, &ty_buffer_class) ? ty_check_self(L, &ty_buffer_class) : nullptr;
  return buffer && buffer->has_shape && ty_pack_nested(L, 2, buffer->memory.type, shape);
}

int ty_write(lua_State *L) {
  ty_call call;
  lua_settop(L, 3);
  ty_shape shape;
  bool is_nested = pack_nested_data(L, &shape);
  ty_memory *target = begin_transfer(L, &call, 3, 0, false);
  if (is_nested && !ty_shapes_are_equal(&shape, &((ty_buffer *)target)->shape))
    ty_raise_error(L, CL_INVALID_VALUE,
                   "the data has the shape %s, expected %s; write to a slice to change a part",
                   ty_format_shape(&shape).text, ty_format_shape(&((ty_buffer *)target)->shape).text);
  return ty_end_call(
      L, &call,
      write_selection(L, 2, &call.options, target, &call.command, ty_submit_command, call.event_output));
}

static bool write_all(lua_State *L, int data_index, ty_memory *memory, ty_submitter *submit) {
  ty_command command = {.queue = memory->object.context->queue};
  return write_selection(L, data_index, &(ty_options){}, memory, &command, submit, nullptr);
}

void ty_write_initial_data(lua_State *L, ty_handle *handle, int data_index) {
  ty_memory *memory = (ty_memory *)ty_handle_get_object(handle);
  /* A host array can change between replays, so each replay uploads it again. */
  bool is_replayed = ty_get_recording(memory->object.context) &&
                     ty_has_class(L, data_index, &ty_host_array_class) &&
                     !ty_is_new_in_recording(ty_check_object(L, data_index, &ty_host_array_class, nullptr));
  if (write_all(L, data_index, memory, ty_run_command) &&
      (!is_replayed || write_all(L, data_index, memory, ty_submit_command)))
    return;
  ty_handle_release(ty_get_state(L), handle);
  ty_raise_last_error(L);
}

static void check_copy_types(lua_State *L, const ty_memory *source, const ty_memory *target) {
  if (ty_is_image(source) && ty_is_image(target)) {
    const char *source_format = ((const ty_image *)source)->format.name,
               *target_format = ((const ty_image *)target)->format.name;
    if (strcmp(source_format, target_format) != 0)
      ty_raise_error(L, CL_IMAGE_FORMAT_MISMATCH, "the images differ in format: %s and %s", source_format,
                     target_format);
  } else if (ty_is_image(source) || ty_is_image(target) ? !ty_types_are_compatible(source->type, target->type)
                                                        : !ty_types_match(source->type, target->type)) {
    ty_raise_error(L, CL_INVALID_VALUE,
                   "the source is of type %s and the target of type %s; cast(type) reinterprets a buffer",
                   source->type->name, target->type->name);
  }
}

/* In a copy between a buffer and an image, returns the location in `buffer`, where the pixels are
 * contiguous. */
static ty_location locate_pixels_in_buffer(lua_State *L, const ty_call *call, const ty_selection_keys *keys,
                                           ty_memory *buffer) {
  const int *indices = call->options.indices;
  if (indices[keys->origin] || indices[keys->pitch] || indices[TY_OPTION_count])
    ty_raise_error(L, CL_INVALID_VALUE, "in a copy with an image, the buffer's side takes only an offset");
  size_t offset = ty_get_size_option(L, &call->options, keys->offset, 0), size = buffer->type->size;
  ty_raise_unless(
      L, ty_check_range(buffer, offset, ty_round_up(ty_command_get_bytes(&call->command), size) / size));
  return (ty_location){.memory = buffer, .offset = offset * size};
}

int ty_copy_to(lua_State *L) {
  ty_call call;
  lua_settop(L, 3);
  if (ty_has_class(L, 2, &ty_strided_view_class)) {
    ty_check_self(L, ty_has_class(L, 1, &ty_image_class) ? &ty_image_class : &ty_buffer_class);
    ty_push_lua_function(L, "array.elements", "copy_to");
    lua_insert(L, 1);
    lua_call(L, 3, LUA_MULTRET);
    return lua_gettop(L);
  }
  ty_memory *source = begin_transfer(L, &call, 3, TARGET_OPTIONS, false);
  ty_memory *target = ty_check_object(
      L, 2, ty_has_class(L, 2, &ty_image_class) ? &ty_image_class : &ty_buffer_class, "the target");
  ty_raise_unless(L, ty_check_memory(target, source->object.context));
  check_copy_types(L, source, target);
  ty_command *command = &call.command;
  bool is_buffer_to_image = ty_is_image(target) && !ty_is_image(source);
  ty_selection selection = is_buffer_to_image ? ty_select_region(L, &call.options, &ty_target_keys, target)
                                              : ty_select_elements(L, &call.options, source, SIZE_MAX);
  ty_set_region(command, &selection);
  *(is_buffer_to_image ? &command->to : &command->from) = selection.location;
  if (is_buffer_to_image)
    command->from = locate_pixels_in_buffer(L, &call, &ty_source_keys, source);
  else if (ty_is_image(source) && !ty_is_image(target))
    command->to = locate_pixels_in_buffer(L, &call, &ty_target_keys, target);
  else
    command->to = ty_select_target(L, &call.options, target, selection.region).location;
  return ty_end_call(L, &call, ty_submit_copy(command, call.event_output));
}

size_t ty_check_range_options(lua_State *L, const ty_options *options, const ty_memory *memory,
                              size_t *offset) {
  ty_raise_unless(L, ty_check_memory(memory, memory->object.context));
  ty_selection selection = ty_select_elements(L, options, (ty_memory *)memory, SIZE_MAX);
  *offset = selection.location.offset / memory->type->size;
  return selection.region[0];
}
