#include "memory/image_format.h"

#include <stdio.h>
#include <string.h>

/* These channel orders are from OpenCL 2.0, but drivers also list them to OpenCL 1.2 programs. */
enum { ORDER_DEPTH = 0x10BD, ORDER_SRGB = 0x10BF, ORDER_SRGBX, ORDER_SRGBA, ORDER_SBGRA, ORDER_ABGR };

static const struct {
  const char *name;
  cl_channel_order order;
  const char *channel_names;
} channel_orders[] = {
    {"rgba", CL_RGBA, "rgba"},
    {"r", CL_R, "r"},
    {"rg", CL_RG, "rg"},
    {"rgb", CL_RGB, "rgb"},
    {"a", CL_A, "a"},
    {"ra", CL_RA, "ra"},
    {"bgra", CL_BGRA, "bgra"},
    {"argb", CL_ARGB, "argb"},
    {"abgr", ORDER_ABGR, "abgr"},
    {"rx", CL_Rx, "rx"},
    {"rgx", CL_RGx, "rgx"},
    {"rgbx", CL_RGBx, "rgbx"},
    {"srgb", ORDER_SRGB, "rgb"},
    {"srgbx", ORDER_SRGBX, "rgbx"},
    {"srgba", ORDER_SRGBA, "rgba"},
    {"sbgra", ORDER_SBGRA, "bgra"},
    {"depth", ORDER_DEPTH, "r"},
    {"intensity", CL_INTENSITY, "r"},
    {"luminance", CL_LUMINANCE, "r"},
};

static const struct {
  const char *name;
  cl_channel_type type;
  ty_channel_kind kind;
  ty_scalar scalar;
  bool is_packed;
} channel_types[] = {
    {"32f", CL_FLOAT, TY_FLOATING_POINT, TY_FLOAT, false},
    {"16f", CL_HALF_FLOAT, TY_FLOATING_POINT, TY_HALF, false},
    {"8", CL_UNORM_INT8, TY_UNORM, TY_UCHAR, false},
    {"16", CL_UNORM_INT16, TY_UNORM, TY_USHORT, false},
    {"8_snorm", CL_SNORM_INT8, TY_SNORM, TY_CHAR, false},
    {"16_snorm", CL_SNORM_INT16, TY_SNORM, TY_SHORT, false},
    {"8i", CL_SIGNED_INT8, TY_SIGNED, TY_CHAR, false},
    {"16i", CL_SIGNED_INT16, TY_SIGNED, TY_SHORT, false},
    {"32i", CL_SIGNED_INT32, TY_SIGNED, TY_INT, false},
    {"8ui", CL_UNSIGNED_INT8, TY_UNSIGNED, TY_UCHAR, false},
    {"16ui", CL_UNSIGNED_INT16, TY_UNSIGNED, TY_USHORT, false},
    {"32ui", CL_UNSIGNED_INT32, TY_UNSIGNED, TY_UINT, false},
    {"565", CL_UNORM_SHORT_565, TY_UNORM, TY_USHORT, true},
    {"555", CL_UNORM_SHORT_555, TY_UNORM, TY_USHORT, true},
    {"101010", CL_UNORM_INT_101010, TY_UNORM, TY_UINT, true},
};

static ty_format make_format(size_t order_index, size_t type_index) {
  ty_format format = {
      .cl = {channel_orders[order_index].order, channel_types[type_index].type},
      .kind = channel_types[type_index].kind,
      .storage_type = ty_get_builtin_type(channel_types[type_index].scalar, 1),
      .channel_count =
          channel_types[type_index].is_packed ? 1 : strlen(channel_orders[order_index].channel_names),
      .channel_names =
          channel_types[type_index].is_packed ? nullptr : channel_orders[order_index].channel_names,
  };
  snprintf(format.name, sizeof format.name, "%s%s", channel_orders[order_index].name,
           channel_types[type_index].name);
  return format;
}

bool ty_format_describe(cl_image_format cl, ty_format *format) {
  for (size_t order_index = 0; order_index < TY_ARRAY_LENGTH(channel_orders); order_index++)
    for (size_t type_index = 0; type_index < TY_ARRAY_LENGTH(channel_types); type_index++)
      if (channel_orders[order_index].order == cl.image_channel_order &&
          channel_types[type_index].type == cl.image_channel_data_type) {
        *format = make_format(order_index, type_index);
        return true;
      }
  return false;
}

static bool parse_format(const char *name, ty_format *format) {
  size_t order_length = strcspn(name, "0123456789");
  for (size_t order_index = 0; order_index < TY_ARRAY_LENGTH(channel_orders); order_index++) {
    if (strlen(channel_orders[order_index].name) != order_length ||
        strncmp(channel_orders[order_index].name, name, order_length) != 0)
      continue;
    for (size_t type_index = 0; type_index < TY_ARRAY_LENGTH(channel_types); type_index++)
      if (strcmp(channel_types[type_index].name, name + order_length) == 0) {
        *format = make_format(order_index, type_index);
        return true;
      }
  }
  return false;
}

bool ty_list_formats(ty_context *context, cl_mem_object_type kind, ty_access access, cl_image_format *formats,
                     size_t *count) {
  cl_uint supported_count = 0;
  cl_int status = context->devices->has_image_support
                      ? ty_cl.clGetSupportedImageFormats(context->handle, ty_get_access_flags(access), kind,
                                                         TY_MAX_FORMATS, formats, &supported_count)
                      : CL_SUCCESS;
  *count = ty_min(supported_count, TY_MAX_FORMATS);
  return ty_check_status(context->object.runtime, status, "list its image formats");
}

/* Scores `other` as a substitute for `requested`; lower is better. Having enough channels matters most, then
 * having the same channel type, then having few unused channels. */
static size_t get_format_distance(const ty_format *requested, const ty_format *other) {
  size_t channel_penalty =
      other->channel_count < requested->channel_count ? 100 : other->channel_count - requested->channel_count;
  /* An 'x' channel is padding, so "rgx" cannot replace "rgb". */
  if (strchr(other->name, 'x')) channel_penalty += 100;
  return 2 * channel_penalty +
         (other->cl.image_channel_data_type != requested->cl.image_channel_data_type ? 20 : 0) +
         (other->kind != requested->kind ? 10 : 0) + (other->name[0] != 'r');
}

bool ty_format_find(ty_context *context, cl_mem_object_type kind, ty_access access, const char *name,
                    ty_format *format) {
  ty_runtime *runtime = context->object.runtime;
  if (!parse_format(name, format))
    return ty_fail(runtime, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                   "unknown format '%.60s'; formats look like 'rgba8', 'r32f' or 'rg16ui', and "
                   "ctx:image_formats() lists them",
                   name);
  cl_image_format formats[TY_MAX_FORMATS];
  size_t count;
  if (!ty_list_formats(context, kind, access, formats, &count)) return false;
  ty_format other, nearest = {};
  for (size_t i = 0; i < count; i++)
    if (memcmp(&formats[i], &format->cl, sizeof *formats) == 0) return true;
  for (size_t i = 0; i < count; i++)
    if (ty_format_describe(formats[i], &other) &&
        (!nearest.storage_type ||
         get_format_distance(format, &other) < get_format_distance(format, &nearest)))
      nearest = other;
  if (!nearest.storage_type)
    return ty_fail(runtime, CL_INVALID_OPERATION, "the device does not support this kind of image");
  return ty_fail(runtime, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                 "the device does not support the format '%s'; the nearest is '%s'", name, nearest.name);
}
