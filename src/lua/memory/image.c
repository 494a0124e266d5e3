#include "memory/image.h"

#include "command/submit.h"
#include "lua/memory/data.h"
#include "lua/memory/image.h"
#include "lua/memory/memory.h"
#include "lua/memory/selection.h"
#include "lua/memory/transfer.h"
#include "lua/support/encode.h"
#include "lua/support/info.h"
#include "lua/support/table.h"

static cl_mem_object_type read_extent(lua_State *L, const ty_options *options, size_t extent[3]) {
  const int *indices = options->indices;
  if (!indices[TY_OPTION_width]) ty_raise_error(L, CL_INVALID_IMAGE_SIZE, "an image needs a 'width'");
  size_t depth = ty_get_size_option(L, options, TY_OPTION_depth, 1);
  extent[0] = ty_get_size_option(L, options, TY_OPTION_width, 1);
  extent[1] = ty_get_size_option(L, options, TY_OPTION_height, 1);
  extent[2] = ty_max(depth, 1);
  if (depth > 1 && (indices[TY_OPTION_layers] || !indices[TY_OPTION_height]))
    ty_raise_error(L, CL_INVALID_IMAGE_SIZE,
                   "an image with a 'depth' needs a 'height', and cannot have 'layers'");
  if (depth > 1) return CL_MEM_OBJECT_IMAGE3D;
  if (!indices[TY_OPTION_layers])
    return indices[TY_OPTION_height] ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE1D;
  extent[indices[TY_OPTION_height] ? 2 : 1] = ty_get_size_option(L, options, TY_OPTION_layers, 1);
  return indices[TY_OPTION_height] ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

int ty_new_image(lua_State *L) {
  lua_settop(L, 2);
  ty_context *context = ty_check_self(L, &ty_context_class);
  ty_options options;
  ty_read_options(L, 2,
                  TY_OPTION_BIT(width) | TY_OPTION_BIT(height) | TY_OPTION_BIT(depth) |
                      TY_OPTION_BIT(layers) | TY_OPTION_BIT(format) | TY_OPTION_BIT(data) |
                      TY_OPTION_BIT(access),
                  &options);
  size_t extent[3];
  cl_mem_object_type kind = read_extent(L, &options, extent);
  ty_access access =
      (ty_access)ty_get_enum_option(L, &options, TY_OPTION_access, ty_access_names, TY_READ_WRITE);
  int format_index = options.indices[TY_OPTION_format], data_index = options.indices[TY_OPTION_data];
  ty_format format;
  ty_raise_unless(L, ty_format_find(context, kind, access,
                                    format_index ? ty_check_string(L, format_index, "'format'") : "rgba32f",
                                    &format) &&
                         ty_check_image_extent(context, kind, extent));
  if (data_index) ty_check_not_numeral(L, data_index);
  if (data_index) ty_check_pixels(L, data_index, &format, ty_get_volume(extent));
  bool is_created_with_data = data_index && lua_type(L, data_index) == LUA_TSTRING &&
                              ty_is_created_with_data(context, lua_rawlen(L, data_index));
  const char *contents = is_created_with_data ? lua_tostring(L, data_index) : nullptr;

  ty_handle *handle = ty_push_handle(L, &ty_image_class, 1);
  ty_collect_if_needed(L, ty_get_volume(extent) * ty_get_pixel_size(&format));
  bool has_retried = false;
  ty_image *image;
  do image = ty_image_new(ty_check_self(L, &ty_context_class), kind, &format, extent, access, contents);
  while (!image && ty_collect_to_retry(L, &has_retried));
  ty_adopt_new_memory(L, handle, image, true);
  if (data_index && !contents) ty_write_initial_data(L, handle, data_index);
  return 1;
}

int ty_list_image_formats(lua_State *L) {
  ty_context *context = ty_check_self(L, &ty_context_class);
  int64_t kind =
      lua_isnoneornil(L, 2) ? CL_MEM_OBJECT_IMAGE2D : ty_check_enum(L, 2, "the kind", ty_image_kinds);
  cl_image_format formats[TY_MAX_FORMATS];
  size_t count;
  ty_raise_unless(L, ty_list_formats(context, (cl_mem_object_type)kind, TY_READ_WRITE, formats, &count));
  lua_createtable(L, (int)count, 0);
  lua_Integer list_length = 0;
  for (size_t i = 0; i < count; i++) {
    ty_format format;
    if (!ty_format_describe(formats[i], &format)) continue;
    lua_pushstring(L, format.name);
    lua_rawseti(L, -2, ++list_length);
  }
  return 1;
}

/* Converts the colour component at the top of the stack to the float, int or uint that the driver takes. The
 * range is checked here, because the driver would silently clamp or wrap the value. */
static void read_component(lua_State *L, const ty_format *format, unsigned char *destination) {
  bool is_integer = format->kind == TY_SIGNED || format->kind == TY_UNSIGNED;
  const ty_type *driver_type = ty_get_builtin_type(!is_integer                 ? TY_FLOAT
                                                   : format->kind == TY_SIGNED ? TY_INT
                                                                               : TY_UINT,
                                                   1);
  if ((is_integer && !ty_encode(L, -1, format->storage_type, destination)) ||
      !ty_encode(L, -1, driver_type, destination))
    ty_raise_prefixed_error(L, "a component");
  double value = lua_tonumber(L, -1), min_value = format->kind == TY_SNORM ? -1 : 0;
  if (!is_integer && format->kind != TY_FLOATING_POINT && !(value >= min_value && value <= 1))
    ty_raise_error(L, CL_INVALID_VALUE, "a colour for '%s' has components in the range %d..1, got %s",
                   format->name, (int)min_value, ty_describe_value(L, -1).text);
}

static int fill_image(lua_State *L) {
  ty_call call;
  lua_settop(L, 3);
  ty_image *image = ty_begin_call(L, &call, &ty_image_class, 3,
                                  TY_COMMAND_OPTIONS | TY_OPTION_BIT(origin) | TY_OPTION_BIT(region), false);
  size_t component_count = lua_istable(L, 2) ? ty_check_list(L, 2, "the colour") : 4;
  if (component_count < 1 || component_count > 4)
    ty_raise_error(L, CL_INVALID_VALUE, "a colour has 1 to 4 components, got %zu", component_count);
  for (size_t i = 0; i < 4; i++) {
    if (i >= component_count)
      lua_pushinteger(L, i == 3);
    else if (lua_istable(L, 2))
      lua_rawgeti(L, 2, (lua_Integer)i + 1);
    else
      lua_pushvalue(L, 2);
    read_component(L, &image->format, call.command.pattern + 4 * i);
  }
  ty_selection selection = ty_select_region(L, &call.options, &ty_source_keys, &image->memory);
  call.command.kind = TY_FILL;
  call.command.to = selection.location;
  ty_set_region(&call.command, &selection);
  return ty_end_call(L, &call, ty_submit_command(&call.command, call.event_output));
}

static int get_info(lua_State *L) {
  static const char *const fields[] = {"size", "offset", "format", "width", "height", "depth", nullptr};
  ty_check_self(L, &ty_image_class);
  return ty_push_info(L, 0, fields);
}

static size_t get_layer_axis(const ty_image *image) {
  return image->kind == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : image->kind == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 2 : 3;
}

static void push_extent(lua_State *L, const ty_image *image, size_t axis) {
  lua_pushinteger(L, axis < get_layer_axis(image) ? (lua_Integer)image->extent[axis] : 1);
}

static void push_width(lua_State *L, void *image) { push_extent(L, image, 0); }
static void push_height(lua_State *L, void *image) { push_extent(L, image, 1); }
static void push_depth(lua_State *L, void *image) { push_extent(L, image, 2); }

static void push_layers(lua_State *L, void *image) {
  size_t axis = get_layer_axis(image);
  lua_pushinteger(L, axis < 3 ? (lua_Integer)((ty_image *)image)->extent[axis] : 1);
}

static void push_kind(lua_State *L, void *image) {
  lua_pushstring(L, ty_enum_get_name(ty_image_kinds, ((ty_image *)image)->kind));
}
static void push_format(lua_State *L, void *image) { lua_pushstring(L, ((ty_image *)image)->format.name); }
static void push_channels(lua_State *L, void *image) {
  lua_pushinteger(L, (lua_Integer)((ty_image *)image)->format.channel_count);
}

static void summarize_image(const void *object, char *text, size_t size) {
  const ty_image *image = object;
  int length = snprintf(text, size, "%s %zu", image->format.name, image->extent[0]);
  for (size_t d = 1; d < ty_image_get_dimension_count(image->kind); d++)
    length += snprintf(text + length, size - (size_t)length, "x%zu", image->extent[d]);
}

static const ty_c_function methods[] = {
    {"read", ty_read, 1},
    {"read_bytes", ty_read_bytes, 1},
    {"read_async", ty_read_async, 1},
    {"write", ty_write, 2},
    {"fill", fill_image, 2},
    {"copy_to", ty_copy_to, 2},
    {"info", get_info, 0},
    {nullptr, nullptr},
};

static const ty_lua_function lua_methods[] = {
    {"save", "file.save"}, {"to_array", "array.image"}, {nullptr, nullptr}};

static const ty_getter getters[] = {
    {"width", push_width},
    {"height", push_height},
    {"depth", push_depth},
    {"layers", push_layers},
    {"kind", push_kind},
    {"format", push_format},
    {"type", ty_push_element_type},
    {"channels", push_channels},
    {"bytes", ty_push_bytes},
    {"size", ty_push_bytes},
    {"offset", ty_push_offset},
    {"access", ty_push_access},
    {nullptr, nullptr},
};

const ty_binding ty_image_binding = {
    .kind = &ty_image_class,
    .prefix = "image:",
    .methods = methods,
    .lua_methods = lua_methods,
    .getters = getters,
    .info = {&ty_memory_info, &ty_image_info},
    .summarize = summarize_image,
};

/* get_image_layout(image) returns the format's channel letters, or nil if it is packed. For a normalized or
 * floating-point format, the stored value that represents 1.0 follows. */
static int get_image_layout(lua_State *L) {
  ty_format format = ((const ty_image *)ty_check_self(L, &ty_image_class))->format;
  lua_pushstring(L, format.channel_names);
  if (format.kind == TY_SIGNED || format.kind == TY_UNSIGNED) return 1;
  size_t value_bits = 8 * format.storage_type->size - (format.kind == TY_SNORM);
  lua_pushinteger(L, format.kind == TY_FLOATING_POINT ? 1 : ((lua_Integer)1 << value_bits) - 1);
  return 2;
}

const luaL_Reg ty_image_helpers[] = {{"get_image_layout", get_image_layout}, {nullptr, nullptr}};
