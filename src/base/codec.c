#include "base/codec.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/size.h"

enum { STB_READ_BUFFER_SIZE = 128, JPEG_QUALITY = 95, PNG_SUB_FILTER = 1 };
constexpr float MAX_HDR_VALUE = 0x1.fep126f;

/* Limits the decoder's reallocations, because stb grows its buffer until a PNG's data ends, whatever size the
 * header declares. */
static thread_local struct {
  size_t max_size;
  bool is_exceeded;
} decoder_limit;

static void *reallocate_for_decoder(void *data, size_t size) {
  decoder_limit.is_exceeded |= size > decoder_limit.max_size;
  return decoder_limit.is_exceeded ? nullptr : realloc(data, size);
}

/* stb's encoder aborts when realloc fails. Its allocations are therefore kept in a circular list, and a
 * failure jumps back to ty_encode_image, which frees them. */
typedef struct allocation {
  struct allocation *previous, *next;
} allocation;

typedef struct {
  allocation allocations;
  jmp_buf on_failure;
  char *output;
  size_t size, capacity;
} encoder;

static thread_local encoder *current_encoder;

static void *reallocate_for_encoder(void *data, size_t size) {
  allocation *head = &current_encoder->allocations;
  allocation *block = realloc(data ? (allocation *)data - 1 : nullptr, sizeof *block + size);
  if (!block) longjmp(current_encoder->on_failure, 1);
  if (!data) *block = (allocation){head, head->next};
  block->previous->next = block->next->previous = block;
  return block + 1;
}

static void free_for_encoder(void *data) {
  if (!data) return;
  allocation *block = (allocation *)data - 1;
  block->previous->next = block->next;
  block->next->previous = block->previous;
  free(block);
}

/* stb declares some static functions that it never defines. GCC reports those at the end of the file. */
#pragma GCC diagnostic ignored "-Wunused-function"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_HDR
#define STBI_NO_STDIO
#define STBI_MALLOC malloc
#define STBI_REALLOC reallocate_for_decoder
#define STBI_FREE free
#include <stb/stb_image.h>

/* STBI_WRITE_NO_STDIO would also remove the HDR encoder. The optimizer discards stb's unused file functions.
 */
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_MALLOC(size) reallocate_for_encoder(nullptr, size)
#define STBIW_REALLOC reallocate_for_encoder
#define STBIW_FREE free_for_encoder
#include <stb/stb_image_write.h>

static bool has_prefix(const unsigned char *file, size_t size, const char *prefix) {
  return size >= strlen(prefix) && memcmp(file, prefix, strlen(prefix)) == 0;
}

const char *ty_read_image_header(const unsigned char *file, size_t size, ty_pixel_layout *layout) {
  if (size > INT_MAX) return "it exceeds the limit of 2 GiB";
  bool is_hdr = has_prefix(file, size, "#?");
  if (!is_hdr && !has_prefix(file, size, "\x89PNG") && !has_prefix(file, size, "\xff\xd8"))
    return "it is not a PNG, JPEG or HDR image";
  if (!stbi_info_from_memory(file, (int)size, &layout->width, &layout->height, nullptr) ||
      layout->width < 1 || layout->height < 1)
    return "its header is truncated or damaged, or claims too many pixels";
  layout->scalar = is_hdr ? TY_FLOAT : stbi_is_16_bit_from_memory(file, (int)size) ? TY_USHORT : TY_UCHAR;
  return nullptr;
}

typedef struct {
  const unsigned char *bytes;
  int size, offset;
  bool is_truncated;
} input_stream;

/* Supplies input to stb. Past the end of the input stb would read zeros, which it decodes as pixels or loops
 * on forever. Zeros stop only the PNG decoder; a JPEG end marker stops the other decoders. In a complete
 * file, only a refill of stb's buffer may be a short read. */
static int read_input(void *argument, char *destination, int requested_size) {
  input_stream *input = argument;
  int count = requested_size < input->size - input->offset ? requested_size : input->size - input->offset;
  memcpy(destination, input->bytes + input->offset, (size_t)count);
  input->offset += count;
  input->is_truncated |= count < requested_size && (count == 0 || requested_size != STB_READ_BUFFER_SIZE);
  if (count > 0 || requested_size != STB_READ_BUFFER_SIZE || input->bytes[1] == 'P') return count;
  destination[0] = '\xff';
  destination[1] = '\xd9';
  return 2;
}

static void skip_input(void *argument, int count) {
  input_stream *input = argument;
  input->offset += count >= 0 && count < input->size - input->offset ? count : input->size - input->offset;
}

static int is_input_at_end(void *argument) {
  const input_stream *input = argument;
  return input->offset == input->size;
}

void *ty_decode_image(const unsigned char *file, size_t size, ty_pixel_layout layout,
                      char error_message[TY_CODEC_MESSAGE_SIZE]) {
  static const stbi_io_callbacks callbacks = {read_input, skip_input, is_input_at_end};
  input_stream input = {.bytes = file, .size = (int)size};
  /* stb doubles its buffers for the compressed and the inflated data. One further pixel per row covers the
   * filter bytes, also of an interlaced file. */
  size_t max_inflated_size =
      ((size_t)layout.width + 1) * (size_t)layout.height * 4 * ty_get_builtin_type(layout.scalar, 1)->size;
  decoder_limit.max_size = 2 * ty_max(size, max_inflated_size) + 64 * TY_KIB;
  decoder_limit.is_exceeded = false;
  int width, height, channel_count = layout.channel_count;
  void *pixels =
      layout.scalar == TY_FLOAT
          ? (void *)stbi_loadf_from_callbacks(&callbacks, &input, &width, &height, nullptr, channel_count)
      : layout.scalar == TY_USHORT
          ? (void *)stbi_load_16_from_callbacks(&callbacks, &input, &width, &height, nullptr, channel_count)
          : stbi_load_from_callbacks(&callbacks, &input, &width, &height, nullptr, channel_count);
  if (pixels && !input.is_truncated && width == layout.width && height == layout.height) return pixels;
  const char *reason = decoder_limit.is_exceeded ? "its data inflates past the size in its header"
                       : pixels                  ? "its header and its data have different sizes"
                                                 : stbi_failure_reason();
  if (input.is_truncated)
    snprintf(error_message, TY_CODEC_MESSAGE_SIZE, "it is truncated");
  else
    snprintf(error_message, TY_CODEC_MESSAGE_SIZE, "it is damaged (%s)", reason ? reason : "invalid data");
  free(pixels);
  return nullptr;
}

static void append_output(void *argument, void *bytes, int count) {
  encoder *state = argument;
  if (!ty_is_range_in_bounds(state->size, (size_t)count, state->capacity)) longjmp(state->on_failure, 1);
  memcpy(state->output + state->size, bytes, (size_t)count);
  state->size += (size_t)count;
}

/* Stores each big-endian byte as its difference from the same byte of the pixel to the left. */
static bool compress_16_bit_rows(encoder *state, const uint16_t *values, ty_pixel_layout layout) {
  size_t channel_count = (size_t)layout.channel_count, row_length = (size_t)layout.width * channel_count;
  size_t size = (1 + 2 * row_length) * (size_t)layout.height;
  unsigned char *filtered = reallocate_for_encoder(nullptr, size), *destination = filtered;
  for (int row = 0; row < layout.height; row++, values += row_length) {
    *destination++ = PNG_SUB_FILTER;
    for (size_t i = 0; i < row_length; i++) {
      unsigned left = i < channel_count ? 0 : values[i - channel_count];
      *destination++ = (unsigned char)((values[i] >> 8) - (left >> 8));
      *destination++ = (unsigned char)(values[i] - left);
    }
  }
  int compressed_size;
  unsigned char *compressed =
      stbi_zlib_compress(filtered, (int)size, &compressed_size, stbi_write_png_compression_level);
  if (compressed) append_output(state, compressed, compressed_size);
  return compressed;
}

/* The HDR format cannot represent negative numbers, infinity or NaN, and stb would wrap such values
 * around. */
static const float *clamp_for_hdr(const float *values, ty_pixel_layout layout) {
  size_t count = (size_t)layout.width * (size_t)layout.height * (size_t)layout.channel_count;
  float *clamped = reallocate_for_encoder(nullptr, count * sizeof *clamped);
  for (size_t i = 0; i < count; i++)
    clamped[i] = values[i] > 0 ? values[i] < MAX_HDR_VALUE ? values[i] : MAX_HDR_VALUE : 0;
  return clamped;
}

static bool run_encoder(encoder *state, const void *pixels, ty_pixel_layout layout,
                        ty_image_encoding encoding) {
  if (setjmp(state->on_failure)) return false;
  int width = layout.width, height = layout.height, channel_count = layout.channel_count;
  switch (encoding) {
  case TY_PNG: return stbi_write_png_to_func(append_output, state, width, height, channel_count, pixels, 0);
  case TY_JPEG:
    return stbi_write_jpg_to_func(append_output, state, width, height, channel_count, pixels, JPEG_QUALITY);
  case TY_HDR:
    return stbi_write_hdr_to_func(append_output, state, width, height, channel_count,
                                  clamp_for_hdr(pixels, layout));
  default: return compress_16_bit_rows(state, pixels, layout);
  }
}

size_t ty_encode_image(const void *pixels, ty_pixel_layout layout, ty_image_encoding encoding, char *output,
                       size_t capacity) {
  encoder state = {{&state.allocations, &state.allocations}, .output = output, .capacity = capacity};
  current_encoder = &state;
  bool has_succeeded = run_encoder(&state, pixels, layout, encoding);
  for (allocation *block = state.allocations.next, *next; block != &state.allocations; block = next) {
    next = block->next;
    free(block);
  }
  current_encoder = nullptr;
  return has_succeeded ? state.size : 0;
}
