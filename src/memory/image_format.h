#ifndef TY_MEMORY_IMAGE_FORMAT_H
#define TY_MEMORY_IMAGE_FORMAT_H

#include "base/type.h"
#include "memory/memory.h"

typedef enum : uint8_t { TY_UNORM, TY_SNORM, TY_SIGNED, TY_UNSIGNED, TY_FLOATING_POINT } ty_channel_kind;

typedef struct {
  cl_image_format cl;
  char name[24];
  ty_channel_kind kind;
  const ty_type *storage_type; /* the type of one channel, or of a whole packed pixel */
  size_t channel_count;        /* the stored values in a pixel; 1 for a packed format */
  const char *channel_names;   /* A letter for each channel, in stored order; null for a packed format. */
} ty_format;

enum { TY_MAX_FORMATS = 512 };

/* Parses the format `name`. Fails, and suggests the nearest format, unless `context` supports it for `kind`
 * and `access`. */
[[nodiscard]] bool ty_format_find(ty_context *context, cl_mem_object_type kind, ty_access access,
                                  const char *name, ty_format *format);
/* Fills `format` from the driver's format `cl`. Returns false, and sets no error, if Tycho has no name for
 * that format. */
[[nodiscard]] bool ty_format_describe(cl_image_format cl, ty_format *format);
[[nodiscard]] bool ty_list_formats(ty_context *context, cl_mem_object_type kind, ty_access access,
                                   cl_image_format *formats, size_t *count);

#endif
