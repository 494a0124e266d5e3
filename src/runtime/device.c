#include "runtime/device.h"

#include "os/process_state.h"

static void *get_platform_id(const void *object) { return ((const ty_platform *)object)->id; }

const ty_class ty_platform_class = {"platform", CL_INVALID_PLATFORM, nullptr, nullptr, get_platform_id};
static void *get_device_id(const void *object) { return ((const ty_device *)object)->limits.id; }

const ty_class ty_device_class = {"device", CL_INVALID_DEVICE, nullptr, nullptr, get_device_id};

typedef struct {
  /* The platform whose devices are listed, or null to list the platforms. */
  cl_platform_id platform;
  cl_device_type type;
  void *ids;
  cl_uint count;
} id_query;

static void query_ids(void *argument) {
  id_query *query = argument;
  cl_int status = query->platform ? ty_cl.clGetDeviceIDs(query->platform, query->type, TY_MAX_DEVICES,
                                                         query->ids, &query->count)
                                  : ty_cl.clGetPlatformIDs(TY_MAX_DEVICES, query->ids, &query->count);
  if (status != CL_SUCCESS) query->count = 0;
}

size_t ty_list_devices(cl_platform_id platform, cl_device_type type, cl_device_id *ids) {
  id_query query = {platform, type, ids, 0};
  ty_call_preserving_process_state(query_ids, &query);
  return ty_min(query.count, TY_MAX_DEVICES);
}

size_t ty_list_platforms(cl_platform_id *ids) {
  id_query query = {.ids = ids};
  ty_call_preserving_process_state(query_ids, &query);
  return ty_min(query.count, TY_MAX_DEVICES);
}

ty_platform *ty_platform_new(ty_runtime *runtime, cl_platform_id id) {
  ty_platform *platform = ty_object_new(&ty_platform_class, sizeof *platform, runtime, nullptr);
  if (platform) platform->id = id;
  return platform;
}

bool ty_platform_unload_compiler(ty_platform *platform) {
  return ty_check_status(platform->object.runtime, ty_cl.clUnloadPlatformCompiler(platform->id),
                         "unload its compiler");
}

#define LIMIT_QUERY(query, field)                                                                            \
  {query, offsetof(ty_device_limits, field), sizeof(((ty_device_limits *)nullptr)->field)}

static const struct {
  cl_device_info query;
  size_t offset, size;
} limit_queries[] = {
    {CL_DEVICE_PLATFORM, offsetof(ty_device_limits, platform), sizeof(cl_platform_id)},
    LIMIT_QUERY(CL_DEVICE_TYPE, type),
    LIMIT_QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, compute_unit_count),
    LIMIT_QUERY(CL_DEVICE_ADDRESS_BITS, address_bits),
    LIMIT_QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, base_align_bits),
    LIMIT_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, double_vector_width),
    LIMIT_QUERY(CL_DEVICE_IMAGE_SUPPORT, has_image_support),
    LIMIT_QUERY(CL_DEVICE_QUEUE_PROPERTIES, queue_properties),
    LIMIT_QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, global_bytes),
    LIMIT_QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, allocation_bytes),
    LIMIT_QUERY(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes),
    LIMIT_QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, constant_bytes),
    LIMIT_QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, parameter_bytes),
    LIMIT_QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, max_group_size),
    LIMIT_QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, max_group_extent),
    LIMIT_QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, max_image2d_extent[0]),
    LIMIT_QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, max_image2d_extent[1]),
    LIMIT_QUERY(CL_DEVICE_IMAGE3D_MAX_WIDTH, max_image3d_extent[0]),
    LIMIT_QUERY(CL_DEVICE_IMAGE3D_MAX_HEIGHT, max_image3d_extent[1]),
    LIMIT_QUERY(CL_DEVICE_IMAGE3D_MAX_DEPTH, max_image3d_extent[2]),
    LIMIT_QUERY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, max_image_layers),
};

static bool read_quirks(ty_runtime *runtime, ty_device_limits *limits) {
  enum { MAX_NAME_BYTES = 1024 };
  char platform_name[MAX_NAME_BYTES], platform_version[MAX_NAME_BYTES], device_name[MAX_NAME_BYTES];
  cl_int status =
      ty_cl.clGetPlatformInfo(limits->platform, CL_PLATFORM_NAME, MAX_NAME_BYTES, platform_name, nullptr);
  if (status == CL_SUCCESS)
    status = ty_cl.clGetPlatformInfo(limits->platform, CL_PLATFORM_VERSION, MAX_NAME_BYTES, platform_version,
                                     nullptr);
  if (status == CL_SUCCESS)
    status = ty_cl.clGetDeviceInfo(limits->id, CL_DEVICE_NAME, MAX_NAME_BYTES, device_name, nullptr);
  if (!ty_check_status(runtime, status, "describe the device")) return false;
  limits->quirks = ty_find_quirks(&(ty_driver_identity){platform_name, platform_version, device_name});
  return true;
}

bool ty_device_limits_read(ty_runtime *runtime, cl_device_id id, ty_device_limits *limits) {
  *limits = (ty_device_limits){.id = id};
  for (size_t i = 0; i < TY_ARRAY_LENGTH(limit_queries); i++) {
    void *field = (char *)limits + limit_queries[i].offset;
    cl_int status = ty_cl.clGetDeviceInfo(id, limit_queries[i].query, limit_queries[i].size, field, nullptr);
    if (!ty_check_status(runtime, status, "describe the device")) return false;
  }
  return read_quirks(runtime, limits);
}

void ty_device_limits_intersect(ty_device_limits *limits, const ty_device_limits *other) {
  limits->base_align_bits = (cl_uint)ty_max(limits->base_align_bits, other->base_align_bits);
  limits->allocation_bytes = ty_min(limits->allocation_bytes, other->allocation_bytes);
  limits->constant_bytes = ty_min(limits->constant_bytes, other->constant_bytes);
  limits->parameter_bytes = ty_min(limits->parameter_bytes, other->parameter_bytes);
  if (!other->has_image_support) return;
  limits->max_image_layers = ty_min(limits->max_image_layers, other->max_image_layers);
  for (size_t d = 0; d < 2; d++)
    limits->max_image2d_extent[d] = ty_min(limits->max_image2d_extent[d], other->max_image2d_extent[d]);
  for (size_t d = 0; d < 3; d++)
    limits->max_image3d_extent[d] = ty_min(limits->max_image3d_extent[d], other->max_image3d_extent[d]);
}

ty_device *ty_device_new(ty_runtime *runtime, cl_device_id id) {
  ty_device *device = ty_object_new(&ty_device_class, sizeof *device, runtime, nullptr);
  return ty_unref_on_failure(device && ty_device_limits_read(runtime, id, &device->limits), device);
}
