/* Encodes and decodes image files, with a copy of stb that is private to codec.c. */
#ifndef TY_BASE_CODEC_H
#define TY_BASE_CODEC_H

#include "base/type.h"

/* TY_PNG_16_DATA is the zlib stream of a 16-bit PNG without its chunks, since stb writes only 8-bit files. */
typedef enum : uint8_t { TY_PNG, TY_JPEG, TY_HDR, TY_PNG_16_DATA } ty_image_encoding;

constexpr int TY_CODEC_MESSAGE_SIZE = 128;

typedef struct {
  int width, height, channel_count;
  ty_scalar scalar; /* TY_UCHAR, TY_USHORT or TY_FLOAT */
} ty_pixel_layout;

/* Sets every field of `layout` except `channel_count`. Returns null on success, or else the error message. */
[[nodiscard]] const char *ty_read_image_header(const unsigned char *file, size_t size,
                                               ty_pixel_layout *layout);

/* Returns pixels that the caller frees. On failure, returns null and sets `error_message`. */
[[nodiscard]] void *ty_decode_image(const unsigned char *file, size_t size, ty_pixel_layout layout,
                                    char error_message[TY_CODEC_MESSAGE_SIZE]);

/* Returns the number of bytes written to `output`, or 0 if `capacity` or host memory is insufficient. */
[[nodiscard]] size_t ty_encode_image(const void *pixels, ty_pixel_layout layout, ty_image_encoding encoding,
                                     char *output, size_t capacity);

#endif
