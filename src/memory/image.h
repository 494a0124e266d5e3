#ifndef TY_MEMORY_IMAGE_H
#define TY_MEMORY_IMAGE_H

#include "memory/host_array.h"
#include "memory/image_format.h"

/* The elements of an image's `memory` are its stored channel values. */
typedef struct {
  ty_memory memory;
  cl_mem_object_type kind;
  ty_format format;
  size_t extent[3]; /* in an image array, the layer count follows the last spatial dimension */
} ty_image;

extern const ty_class ty_image_class;
extern const ty_enum ty_image_kinds[];

static inline bool ty_is_image(const ty_memory *memory) {
  return memory->object.object_class == &ty_image_class;
}

/* Returns the number of coordinates that address a pixel, including the layer. */
size_t ty_image_get_dimension_count(cl_mem_object_type kind);
bool ty_is_image_array(cl_mem_object_type kind);
static inline size_t ty_get_pixel_size(const ty_format *format) {
  return format->channel_count * format->storage_type->size;
}

/* Returns an image with no block, which the caller attaches. */
ty_image *ty_image_new_unallocated(ty_context *context, cl_mem_object_type kind, const ty_format *format,
                                   const size_t extent[3], ty_access access);
/* Returns an image that holds a copy of `contents`, or zeros if `contents` is null. */
ty_image *ty_image_new(ty_context *context, cl_mem_object_type kind, const ty_format *format,
                       const size_t extent[3], ty_access access, const void *contents);
[[nodiscard]] bool ty_check_image_extent(ty_context *context, cl_mem_object_type kind,
                                         const size_t extent[3]);
[[nodiscard]] bool ty_check_region(const ty_image *image, const size_t origin[3], const size_t region[3]);

#endif
