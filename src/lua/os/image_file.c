/* Binds the image codecs and per-pixel conversions for lua/tycho/file/. Pixels and files are Lua strings. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/codec.h"
#include "base/pixels.h"
#include "lua/bindings.h"
#include "lua/support/options.h"
#include "lua/support/type.h"

[[noreturn]] static void raise_load_error(lua_State *L, const char *cause) {
  ty_raise_error(L, CL_INVALID_VALUE, "cannot load '%s': %s", luaL_checkstring(L, 2), cause);
}

/* Returns the pixel layout from an image file's header. Stack index 1 is the file's contents, and index 2 its
 * path. */
static ty_pixel_layout check_header(lua_State *L) {
  size_t size;
  const unsigned char *file = (const unsigned char *)luaL_checklstring(L, 1, &size);
  ty_pixel_layout layout = {};
  const char *error_message = ty_read_image_header(file, size, &layout);
  if (error_message) raise_load_error(L, error_message);
  return layout;
}

static int get_image_file_shape(lua_State *L) {
  ty_pixel_layout layout = check_header(L);
  lua_pushinteger(L, layout.width);
  lua_pushinteger(L, layout.height);
  lua_pushstring(L, ty_get_builtin_type(layout.scalar, 1)->name);
  return 3;
}

static int decode_image_file(lua_State *L) {
  ty_pixel_layout layout = check_header(L);
  layout.channel_count = (int)luaL_checkinteger(L, 3);
  luaL_argcheck(L, layout.channel_count >= 1 && layout.channel_count <= 4, 3, "expected 1 to 4 channels");
  int orientation = (int)luaL_checkinteger(L, 4);
  luaL_argcheck(L, orientation >= 1 && orientation <= 8, 4, "expected an EXIF orientation of 1 to 8");
  size_t width = (size_t)layout.width, height = (size_t)layout.height;
  size_t pixel_size = (size_t)layout.channel_count * ty_get_builtin_type(layout.scalar, 1)->size;
  luaL_Buffer buffer;
  unsigned char *destination = (unsigned char *)luaL_buffinitsize(L, &buffer, width * height * pixel_size);
  char error_message[TY_CODEC_MESSAGE_SIZE];
  void *pixels =
      ty_decode_image((const unsigned char *)lua_tostring(L, 1), lua_rawlen(L, 1), layout, error_message);
  if (!pixels) raise_load_error(L, error_message);
  ty_orient_pixels(pixels, width, height, pixel_size, orientation, destination);
  free(pixels);
  luaL_pushresultsize(&buffer, width * height * pixel_size);
  return 1;
}

/* Returns the CRC-32 that PNG chunks use as their checksum. */
static int compute_crc32(lua_State *L) {
  size_t size;
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, 1, &size);
  uint32_t table[256], crc = UINT32_MAX;
  for (uint32_t i = 0; i < 256; i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
  }
  for (size_t i = 0; i < size; i++) crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
  lua_pushinteger(L, crc ^ UINT32_MAX);
  return 1;
}

static int encode_image_file(lua_State *L) {
  static const char *const encoding_names[] = {
      [TY_PNG] = "png", [TY_JPEG] = "jpg", [TY_HDR] = "hdr", [TY_PNG_16_DATA] = "16-bit png", nullptr};
  size_t size;
  const void *values = luaL_checklstring(L, 1, &size);
  ty_image_encoding encoding = (ty_image_encoding)luaL_checkoption(L, 2, nullptr, encoding_names);
  ty_scalar scalar = encoding == TY_HDR ? TY_FLOAT : encoding == TY_PNG_16_DATA ? TY_USHORT : TY_UCHAR;
  size_t extent[3] = {ty_check_size(L, 3, "the width"), ty_check_size(L, 4, "the height"),
                      ty_check_size(L, 5, "the channel count")};
  luaL_argcheck(L, ty_multiply_sizes(ty_get_volume(extent), ty_get_builtin_type(scalar, 1)->size) == size, 1,
                "expected width * height * channel_count values");
  if (size == 0 || size > INT_MAX / 4 || (encoding == TY_JPEG && ty_max(extent[0], extent[1]) > UINT16_MAX))
    ty_raise_error(L, CL_INVALID_VALUE,
                   "cannot encode a %s image of %zu x %zu pixels: expected at least 1 pixel, under 512 MiB, "
                   "and for JPEG "
                   "at most 65,535 pixels in each dimension",
                   encoding_names[encoding], extent[0], extent[1]);
  /* The buffer has the worst-case capacity, so that no Lua error can occur during encoding. Pages that are
   * never written use no memory. */
  size_t capacity = (scalar == TY_USHORT ? 10 : 8) * (extent[0] + 8) * (extent[1] + 8) + 64 * TY_KIB;
  luaL_Buffer buffer;
  ty_pixel_layout layout = {(int)extent[0], (int)extent[1], (int)extent[2], scalar};
  size_t encoded_size =
      ty_encode_image(values, layout, encoding, luaL_buffinitsize(L, &buffer, capacity), capacity);
  if (!encoded_size) ty_raise_error(L, CL_OUT_OF_HOST_MEMORY, "not enough host memory to encode the image");
  luaL_pushresultsize(&buffer, encoded_size);
  return 1;
}

static const ty_type *check_scalar_type(lua_State *L, int index) {
  const ty_type *type = ty_check_type(L, index);
  luaL_argcheck(L, type->kind == TY_SCALAR, index, "expected a scalar type");
  return type;
}

static ty_values check_values(lua_State *L) {
  size_t size;
  ty_values values = {check_scalar_type(L, 2), (const unsigned char *)luaL_checklstring(L, 1, &size), 0};
  values.count = size / values.type->size;
  return values;
}

static int convert_pixels(lua_State *L) {
  ty_values source = check_values(L);
  const ty_type *type = check_scalar_type(L, 4);
  double scale = luaL_checknumber(L, 5);
  size_t stride = ty_check_size(L, 3, "the stride"), channel_map[4], count = lua_rawlen(L, 6);
  luaL_argcheck(L, stride > 0 && lua_istable(L, 6) && count <= TY_ARRAY_LENGTH(channel_map), 6,
                "expected a list of up to 4 channels");
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 6, (lua_Integer)i + 1);
    channel_map[i] = ty_min(ty_check_size(L, -1, "a source channel"), stride);
  }
  size_t size = source.count / stride * count * type->size;
  luaL_Buffer buffer;
  ty_convert_pixels(source, stride, channel_map, count, scale, type,
                    (unsigned char *)luaL_buffinitsize(L, &buffer, size));
  luaL_pushresultsize(&buffer, size);
  return 1;
}

static int get_value_range(lua_State *L) {
  double min, max;
  ty_find_value_range(check_values(L), &min, &max);
  lua_pushnumber(L, min);
  lua_pushnumber(L, max);
  return 2;
}

static int apply_palette(lua_State *L) {
  ty_values source = check_values(L);
  double low = luaL_checknumber(L, 3), high = luaL_checknumber(L, 4);
  size_t size;
  const unsigned char *palette = (const unsigned char *)luaL_checklstring(L, 5, &size);
  luaL_argcheck(L, size == 768, 5, "expected 256 RGB triples");
  luaL_Buffer buffer;
  ty_apply_palette(source, low, high, palette,
                   (unsigned char *)luaL_buffinitsize(L, &buffer, 3 * source.count));
  luaL_pushresultsize(&buffer, 3 * source.count);
  return 1;
}

const luaL_Reg ty_image_file_helpers[] = {
    {"get_image_file_shape", get_image_file_shape},
    {"decode_image_file", decode_image_file},
    {"compute_crc32", compute_crc32},
    {"encode_image_file", encode_image_file},
    {"convert_pixels", convert_pixels},
    {"get_value_range", get_value_range},
    {"apply_palette", apply_palette},
    {},
};
