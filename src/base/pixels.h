/* Per-pixel conversions for image files. */
#ifndef TY_BASE_PIXELS_H
#define TY_BASE_PIXELS_H

#include "base/type.h"

typedef struct {
  const ty_type *type; /* a scalar type */
  const unsigned char *data;
  size_t count;
} ty_values;

/* Converts pixels of `stride` values to pixels of `channel_count` values of `type`. Output channel i is
 * source channel `channel_map[i]`, counted from 1, or zero if that entry is 0. Values are multiplied by
 * `scale`, then rounded and clamped if `type` is an integer type. */
void ty_convert_pixels(ty_values source, size_t stride, const size_t *channel_map, size_t channel_count,
                       double scale, const ty_type *type, unsigned char *destination);

/* Copies a stored image so that it is upright. For an EXIF `orientation` of 5 to 8, the result has `height`
 * columns and `width` rows. */
void ty_orient_pixels(const unsigned char *source, size_t width, size_t height, size_t pixel_size,
                      int orientation, unsigned char *destination);

/* Finds the minimum and maximum finite value, or 0 and 0 if no value is finite. */
void ty_find_value_range(ty_values values, double *min, double *max);

/* Maps each value from [`low`, `high`] to one of the 256 RGB triples in `palette`. NaN maps to black. */
void ty_apply_palette(ty_values source, double low, double high, const unsigned char *palette,
                      unsigned char *destination);

#endif
