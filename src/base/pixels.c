#include "base/pixels.h"

#include <math.h>
#include <string.h>

#include "base/scalar.h"

static double load_value(ty_values values, size_t index) {
  const unsigned char *source = values.data + index * values.type->size;
  ty_scalar scalar = values.type->scalar;
  if (ty_scalar_is_floating_point(scalar)) return ty_load_float(source, scalar);
  int64_t value = ty_load_integer(source, scalar);
  return scalar == TY_ULONG ? (double)(uint64_t)value : (double)value;
}

/* Returns `min` if `value` is NaN. */
static double clamp(double value, double min, double max) {
  return value > min ? value < max ? value : max : min;
}

static void store_value(unsigned char *destination, double value, const ty_type *type) {
  if (ty_scalar_is_floating_point(type->scalar)) {
    ty_store_float(destination, value, type->scalar);
    return;
  }
  ty_integer_range range = ty_get_integer_range(type->scalar);
  value = clamp(value, (double)range.min, (double)range.max);
  ty_store_bits(destination, (uint64_t)(int64_t)(value + (value < 0 ? -0.5 : 0.5)), type->size);
}

void ty_convert_pixels(ty_values source, size_t stride, const size_t *channel_map, size_t channel_count,
                       double scale, const ty_type *type, unsigned char *destination) {
  bool is_plain_copy = source.type == type && scale == 1;
  for (size_t pixel = 0; pixel + stride <= source.count; pixel += stride)
    for (size_t i = 0; i < channel_count; i++, destination += type->size) {
      if (!channel_map[i])
        memset(destination, 0, type->size);
      else if (is_plain_copy)
        memcpy(destination, source.data + (pixel + channel_map[i] - 1) * type->size, type->size);
      else
        store_value(destination, load_value(source, pixel + channel_map[i] - 1) * scale, type);
    }
}

void ty_orient_pixels(const unsigned char *source, size_t width, size_t height, size_t pixel_size,
                      int orientation, unsigned char *destination) {
  if (orientation == 1) {
    memcpy(destination, source, width * height * pixel_size);
    return;
  }
  bool is_transposed = orientation >= 5;
  bool reverses_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  bool reverses_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  size_t row_count = is_transposed ? width : height, column_count = is_transposed ? height : width;
  for (size_t row = 0; row < row_count; row++)
    for (size_t column = 0; column < column_count; column++, destination += pixel_size) {
      size_t x = is_transposed ? row : column, y = is_transposed ? column : row;
      size_t index = (reverses_y ? height - 1 - y : y) * width + (reverses_x ? width - 1 - x : x);
      memcpy(destination, source + index * pixel_size, pixel_size);
    }
}

void ty_find_value_range(ty_values values, double *min, double *max) {
  double low = INFINITY, high = -INFINITY;
  for (size_t i = 0; i < values.count; i++) {
    double value = load_value(values, i);
    if (isfinite(value) && value < low) low = value;
    if (isfinite(value) && value > high) high = value;
  }
  *min = low <= high ? low : 0;
  *max = low <= high ? high : 0;
}

void ty_apply_palette(ty_values source, double low, double high, const unsigned char *palette,
                      unsigned char *destination) {
  static const unsigned char black[3] = {};
  /* The operands are halved so that the widest range of doubles does not overflow. */
  double scale = high == low ? 0 : 255 / (high / 2 - low / 2);
  for (size_t i = 0; i < source.count; i++, destination += 3) {
    double value = load_value(source, i);
    size_t color_index = (size_t)clamp((value / 2 - low / 2) * scale + 0.5, 0, 255);
    memcpy(destination, isnan(value) ? black : palette + 3 * color_index, 3);
  }
}
