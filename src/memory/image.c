#include "memory/image.h"

#include "memory/allocator.h"
#include "memory/pool.h"

const ty_enum ty_image_kinds[] = {
    {"1d", CL_MEM_OBJECT_IMAGE1D},
    {"2d", CL_MEM_OBJECT_IMAGE2D},
    {"3d", CL_MEM_OBJECT_IMAGE3D},
    {"1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
    {"2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
    {nullptr, 0},
};

const ty_class ty_image_class = {"image", CL_INVALID_MEM_OBJECT, ty_memory_close, ty_memory_destroy,
                                 ty_memory_get_driver_handle};

size_t ty_image_get_dimension_count(cl_mem_object_type kind) {
  if (kind == CL_MEM_OBJECT_IMAGE1D) return 1;
  return kind == CL_MEM_OBJECT_IMAGE2D || kind == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 3;
}

bool ty_is_image_array(cl_mem_object_type kind) {
  return kind == CL_MEM_OBJECT_IMAGE1D_ARRAY || kind == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

bool ty_check_image_extent(ty_context *context, cl_mem_object_type kind, const size_t extent[3]) {
  static const char *const axis_names[] = {"width", "height", "depth"};
  const ty_device_limits *device = context->devices;
  size_t dimension_count = ty_image_get_dimension_count(kind);
  for (size_t d = 0; d < dimension_count; d++) {
    bool is_layer_axis = ty_is_image_array(kind) && d == dimension_count - 1;
    size_t max_extent = kind == CL_MEM_OBJECT_IMAGE3D ? device->max_image3d_extent[d]
                        : is_layer_axis               ? device->max_image_layers
                                                      : device->max_image2d_extent[d];
    if (extent[d] < 1 || extent[d] > max_extent)
      return ty_fail(context->object.runtime, CL_INVALID_IMAGE_SIZE,
                     "'%s' must be from 1 to the device's limit of %zu, got %zu",
                     is_layer_axis ? "layers" : axis_names[d], max_extent, extent[d]);
  }
  return true;
}

static ty_block *create_block(const ty_image *image, const void *contents) {
  ty_context *context = image->memory.object.context;
  size_t bytes = ty_memory_get_bytes(&image->memory),
         dimension_count = ty_image_get_dimension_count(image->kind);
  const size_t *extent = image->extent;
  const ty_allocation_descriptor requested = {ty_get_access_flags(image->memory.access),
                                              image->kind,
                                              {extent[0], extent[1], extent[2]},
                                              image->format.cl};
  ty_block *block = contents ? nullptr : ty_pool_take_device_block(context, bytes, &requested);
  if (block || !ty_check_device_allocation(context, bytes)) return block;
  cl_image_desc image_description = {.image_type = image->kind, .image_width = image->extent[0]};
  if (ty_is_image_array(image->kind)) image_description.image_array_size = image->extent[--dimension_count];
  if (dimension_count > 1) image_description.image_height = image->extent[1];
  if (dimension_count > 2) image_description.image_depth = image->extent[2];
  cl_int status;
  cl_mem_flags flags = requested.flags | (contents ? CL_MEM_COPY_HOST_PTR : 0);
  cl_mem handle = ty_cl.clCreateImage(context->handle, flags, &image->format.cl, &image_description,
                                      (void *)contents, &status);
  if (ty_is_out_of_memory(status)) {
    /* frees pooled memory, so that the caller's retry can succeed */
    ty_pool_reclaim(context->object.runtime);
    ty_set_allocation_error(context, status, bytes);
    return nullptr;
  }
  if (!ty_check_status(context->object.runtime, status, "create the image")) return nullptr;
  return contents ? ty_block_wrap_unpooled(context, handle, bytes)
                  : ty_block_wrap_reusable(context, handle, bytes, &requested);
}

ty_image *ty_image_new_unallocated(ty_context *context, cl_mem_object_type kind, const ty_format *format,
                                   const size_t extent[3], ty_access access) {
  size_t value_count = ty_get_volume(extent) * format->channel_count;
  ty_image *image =
      ty_memory_new(&ty_image_class, sizeof *image, context, format->storage_type, value_count, access);
  if (!image) return nullptr;
  image->kind = kind;
  image->format = *format;
  for (size_t d = 0; d < 3; d++) image->extent[d] = extent[d];
  return image;
}

ty_image *ty_image_new(ty_context *context, cl_mem_object_type kind, const ty_format *format,
                       const size_t extent[3], ty_access access, const void *contents) {
  ty_image *image = ty_image_new_unallocated(context, kind, format, extent, access);
  if (!image) return nullptr;
  image->memory.needs_zero_fill = !contents;
  image->memory.block = create_block(image, contents);
  return ty_unref_on_failure(image->memory.block, image);
}

bool ty_check_region(const ty_image *image, const size_t origin[3], const size_t region[3]) {
  const size_t *extent = image->extent;
  for (size_t d = 0; d < 3; d++)
    if (!ty_is_range_in_bounds(origin[d], region[d], extent[d]))
      return ty_fail(
          image->memory.object.runtime, CL_INVALID_VALUE,
          "the region {%zu, %zu, %zu} at origin {%zu, %zu, %zu} is outside the image of %zu x %zu x %zu",
          region[0], region[1], region[2], origin[0], origin[1], origin[2], extent[0], extent[1], extent[2]);
  return true;
}
