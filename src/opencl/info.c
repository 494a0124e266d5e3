/* The OpenCL 1.2 properties of each kind of object. */
#include "opencl/info.h"

const ty_enum ty_device_types[] = {{"gpu", CL_DEVICE_TYPE_GPU},
                                   {"cpu", CL_DEVICE_TYPE_CPU},
                                   {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
                                   {"custom", CL_DEVICE_TYPE_CUSTOM},
                                   {"default", CL_DEVICE_TYPE_DEFAULT},
                                   {}};
const ty_enum ty_address_modes[] = {
    {"none", CL_ADDRESS_NONE},
    {"clamp", CL_ADDRESS_CLAMP},
    {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
    {"repeat", CL_ADDRESS_REPEAT},
    {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT},
    {},
};

const ty_enum ty_filter_modes[] = {{"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}, {}};
static const ty_enum fp_config_flags[] = {
    {"denorm", CL_FP_DENORM},
    {"inf_nan", CL_FP_INF_NAN},
    {"round_to_nearest", CL_FP_ROUND_TO_NEAREST},
    {"round_to_zero", CL_FP_ROUND_TO_ZERO},
    {"round_to_inf", CL_FP_ROUND_TO_INF},
    {"fma", CL_FP_FMA},
    {"soft_float", CL_FP_SOFT_FLOAT},
    {"correctly_rounded_divide_sqrt", CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT},
    {}};
static const ty_enum cache_types[] = {{"none", CL_NONE},
                                      {"read_only_cache", CL_READ_ONLY_CACHE},
                                      {"read_write_cache", CL_READ_WRITE_CACHE},
                                      {}};
static const ty_enum local_memory_types[] = {
    {"none", CL_NONE}, {"local", CL_LOCAL}, {"global", CL_GLOBAL}, {}};
static const ty_enum execution_capabilities[] = {
    {"kernel", CL_EXEC_KERNEL}, {"native_kernel", CL_EXEC_NATIVE_KERNEL}, {}};
static const ty_enum queue_properties[] = {
    {"out_of_order", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}, {"profile", CL_QUEUE_PROFILING_ENABLE}, {}};
static const ty_enum partition_types[] = {{"equally", CL_DEVICE_PARTITION_EQUALLY},
                                          {"by_counts", CL_DEVICE_PARTITION_BY_COUNTS},
                                          {"by_affinity_domain", CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN},
                                          {}};
static const ty_enum affinity_domains[] = {
    {"numa", CL_DEVICE_AFFINITY_DOMAIN_NUMA},
    {"l4_cache", CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE},
    {"l3_cache", CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE},
    {"l2_cache", CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE},
    {"l1_cache", CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE},
    {"next_partitionable", CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE},
    {}};
static const ty_enum memory_types[] = {{"buffer", CL_MEM_OBJECT_BUFFER},
                                       {"image1d", CL_MEM_OBJECT_IMAGE1D},
                                       {"image2d", CL_MEM_OBJECT_IMAGE2D},
                                       {"image3d", CL_MEM_OBJECT_IMAGE3D},
                                       {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
                                       {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
                                       {}};
static const ty_enum memory_flags[] = {{"read_write", CL_MEM_READ_WRITE},
                                       {"write_only", CL_MEM_WRITE_ONLY},
                                       {"read_only", CL_MEM_READ_ONLY},
                                       {"use_host_ptr", CL_MEM_USE_HOST_PTR},
                                       {"alloc_host_ptr", CL_MEM_ALLOC_HOST_PTR},
                                       {"copy_host_ptr", CL_MEM_COPY_HOST_PTR},
                                       {"host_write_only", CL_MEM_HOST_WRITE_ONLY},
                                       {"host_read_only", CL_MEM_HOST_READ_ONLY},
                                       {"host_no_access", CL_MEM_HOST_NO_ACCESS},
                                       {}};
static const ty_enum build_statuses[] = {{"success", CL_BUILD_SUCCESS},
                                         {"none", CL_BUILD_NONE},
                                         {"error", CL_BUILD_ERROR},
                                         {"in_progress", CL_BUILD_IN_PROGRESS},
                                         {}};
static const ty_enum binary_types[] = {{"none", CL_PROGRAM_BINARY_TYPE_NONE},
                                       {"compiled_object", CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT},
                                       {"library", CL_PROGRAM_BINARY_TYPE_LIBRARY},
                                       {"executable", CL_PROGRAM_BINARY_TYPE_EXECUTABLE},
                                       {}};
static const ty_enum address_spaces[] = {{"global", CL_KERNEL_ARG_ADDRESS_GLOBAL},
                                         {"local", CL_KERNEL_ARG_ADDRESS_LOCAL},
                                         {"constant", CL_KERNEL_ARG_ADDRESS_CONSTANT},
                                         {"private", CL_KERNEL_ARG_ADDRESS_PRIVATE},
                                         {}};
static const ty_enum access_qualifiers[] = {{"read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY},
                                            {"write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY},
                                            {"read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE},
                                            {"none", CL_KERNEL_ARG_ACCESS_NONE},
                                            {}};
static const ty_enum type_qualifiers[] = {{"const", CL_KERNEL_ARG_TYPE_CONST},
                                          {"restrict", CL_KERNEL_ARG_TYPE_RESTRICT},
                                          {"volatile", CL_KERNEL_ARG_TYPE_VOLATILE},
                                          {}};

static const ty_property platform_properties[] = {
    {"name", CL_PLATFORM_NAME, TY_INFO_TEXT, nullptr},
    {"vendor", CL_PLATFORM_VENDOR, TY_INFO_TEXT, nullptr},
    {"version", CL_PLATFORM_VERSION, TY_INFO_TEXT, nullptr},
    {"profile", CL_PLATFORM_PROFILE, TY_INFO_TEXT, nullptr},
    {"extensions", CL_PLATFORM_EXTENSIONS, TY_INFO_WORDS, nullptr},
    {},
};

static const ty_property device_properties[] = {
    {"name", CL_DEVICE_NAME, TY_INFO_TEXT, nullptr},
    {"vendor", CL_DEVICE_VENDOR, TY_INFO_TEXT, nullptr},
    {"version", CL_DEVICE_VERSION, TY_INFO_TEXT, nullptr},
    {"profile", CL_DEVICE_PROFILE, TY_INFO_TEXT, nullptr},
    {"opencl_c_version", CL_DEVICE_OPENCL_C_VERSION, TY_INFO_TEXT, nullptr},
    {"driver_version", CL_DRIVER_VERSION, TY_INFO_TEXT, nullptr},
    {"type", CL_DEVICE_TYPE, TY_INFO_FIRST_FLAG, ty_device_types},
    {"extensions", CL_DEVICE_EXTENSIONS, TY_INFO_WORDS, nullptr},
    {"built_in_kernels", CL_DEVICE_BUILT_IN_KERNELS, TY_INFO_WORDS, nullptr},
    {"vendor_id", CL_DEVICE_VENDOR_ID, TY_INFO_NUMBER, nullptr},
    {"max_compute_units", CL_DEVICE_MAX_COMPUTE_UNITS, TY_INFO_NUMBER, nullptr},
    {"max_work_item_dimensions", CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, TY_INFO_NUMBER, nullptr},
    {"max_work_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE, TY_INFO_NUMBER, nullptr},
    {"max_clock_frequency", CL_DEVICE_MAX_CLOCK_FREQUENCY, TY_INFO_NUMBER, nullptr},
    {"address_bits", CL_DEVICE_ADDRESS_BITS, TY_INFO_NUMBER, nullptr},
    {"max_mem_alloc_size", CL_DEVICE_MAX_MEM_ALLOC_SIZE, TY_INFO_NUMBER, nullptr},
    {"max_read_image_args", CL_DEVICE_MAX_READ_IMAGE_ARGS, TY_INFO_NUMBER, nullptr},
    {"max_write_image_args", CL_DEVICE_MAX_WRITE_IMAGE_ARGS, TY_INFO_NUMBER, nullptr},
    {"image2d_max_width", CL_DEVICE_IMAGE2D_MAX_WIDTH, TY_INFO_NUMBER, nullptr},
    {"image2d_max_height", CL_DEVICE_IMAGE2D_MAX_HEIGHT, TY_INFO_NUMBER, nullptr},
    {"image3d_max_width", CL_DEVICE_IMAGE3D_MAX_WIDTH, TY_INFO_NUMBER, nullptr},
    {"image3d_max_height", CL_DEVICE_IMAGE3D_MAX_HEIGHT, TY_INFO_NUMBER, nullptr},
    {"image3d_max_depth", CL_DEVICE_IMAGE3D_MAX_DEPTH, TY_INFO_NUMBER, nullptr},
    {"image_max_buffer_size", CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, TY_INFO_NUMBER, nullptr},
    {"image_max_array_size", CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, TY_INFO_NUMBER, nullptr},
    {"max_samplers", CL_DEVICE_MAX_SAMPLERS, TY_INFO_NUMBER, nullptr},
    {"max_parameter_size", CL_DEVICE_MAX_PARAMETER_SIZE, TY_INFO_NUMBER, nullptr},
    {"mem_base_addr_align", CL_DEVICE_MEM_BASE_ADDR_ALIGN, TY_INFO_NUMBER, nullptr},
    {"min_data_type_align_size", CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, TY_INFO_NUMBER, nullptr},
    {"global_mem_cacheline_size", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, TY_INFO_NUMBER, nullptr},
    {"global_mem_cache_size", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, TY_INFO_NUMBER, nullptr},
    {"global_mem_size", CL_DEVICE_GLOBAL_MEM_SIZE, TY_INFO_NUMBER, nullptr},
    {"max_constant_buffer_size", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, TY_INFO_NUMBER, nullptr},
    {"max_constant_args", CL_DEVICE_MAX_CONSTANT_ARGS, TY_INFO_NUMBER, nullptr},
    {"local_mem_size", CL_DEVICE_LOCAL_MEM_SIZE, TY_INFO_NUMBER, nullptr},
    {"profiling_timer_resolution", CL_DEVICE_PROFILING_TIMER_RESOLUTION, TY_INFO_NUMBER, nullptr},
    {"printf_buffer_size", CL_DEVICE_PRINTF_BUFFER_SIZE, TY_INFO_NUMBER, nullptr},
    {"partition_max_sub_devices", CL_DEVICE_PARTITION_MAX_SUB_DEVICES, TY_INFO_NUMBER, nullptr},
    {"reference_count", CL_DEVICE_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_char", CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_short", CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_int", CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_long", CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_float", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_double", CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, TY_INFO_NUMBER, nullptr},
    {"preferred_vector_width_half", CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_char", CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_short", CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_int", CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_long", CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_float", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_double", CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, TY_INFO_NUMBER, nullptr},
    {"native_vector_width_half", CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, TY_INFO_NUMBER, nullptr},
    {"max_work_item_sizes", CL_DEVICE_MAX_WORK_ITEM_SIZES, TY_INFO_SIZES, nullptr},
    {"image_support", CL_DEVICE_IMAGE_SUPPORT, TY_INFO_BOOLEAN, nullptr},
    {"error_correction_support", CL_DEVICE_ERROR_CORRECTION_SUPPORT, TY_INFO_BOOLEAN, nullptr},
    {"host_unified_memory", CL_DEVICE_HOST_UNIFIED_MEMORY, TY_INFO_BOOLEAN, nullptr},
    {"endian_little", CL_DEVICE_ENDIAN_LITTLE, TY_INFO_BOOLEAN, nullptr},
    {"available", CL_DEVICE_AVAILABLE, TY_INFO_BOOLEAN, nullptr},
    {"compiler_available", CL_DEVICE_COMPILER_AVAILABLE, TY_INFO_BOOLEAN, nullptr},
    {"linker_available", CL_DEVICE_LINKER_AVAILABLE, TY_INFO_BOOLEAN, nullptr},
    {"preferred_interop_user_sync", CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, TY_INFO_BOOLEAN, nullptr},
    {"single_fp_config", CL_DEVICE_SINGLE_FP_CONFIG, TY_INFO_FLAGS, fp_config_flags},
    {"double_fp_config", CL_DEVICE_DOUBLE_FP_CONFIG, TY_INFO_FLAGS, fp_config_flags},
    {"half_fp_config", CL_DEVICE_HALF_FP_CONFIG, TY_INFO_FLAGS, fp_config_flags},
    {"global_mem_cache_type", CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, TY_INFO_ENUM, cache_types},
    {"local_mem_type", CL_DEVICE_LOCAL_MEM_TYPE, TY_INFO_ENUM, local_memory_types},
    {"execution_capabilities", CL_DEVICE_EXECUTION_CAPABILITIES, TY_INFO_FLAGS, execution_capabilities},
    {"queue_properties", CL_DEVICE_QUEUE_PROPERTIES, TY_INFO_FLAGS, queue_properties},
    {"partition_properties", CL_DEVICE_PARTITION_PROPERTIES, TY_INFO_ENUMS, partition_types},
    {"partition_type", CL_DEVICE_PARTITION_TYPE, TY_INFO_ENUMS, partition_types},
    {"partition_affinity_domain", CL_DEVICE_PARTITION_AFFINITY_DOMAIN, TY_INFO_FLAGS, affinity_domains},
    {},
};

static const ty_property context_properties[] = {
    {"num_devices", CL_CONTEXT_NUM_DEVICES, TY_INFO_NUMBER, nullptr},
    {"reference_count", CL_CONTEXT_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {},
};

static const ty_property command_queue_properties[] = {
    {"reference_count", CL_QUEUE_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {"properties", CL_QUEUE_PROPERTIES, TY_INFO_FLAGS, queue_properties},
    {},
};

static const ty_property memory_properties[] = {
    {"mem_type", CL_MEM_TYPE, TY_INFO_ENUM, memory_types},
    {"flags", CL_MEM_FLAGS, TY_INFO_FLAGS, memory_flags},
    {"map_count", CL_MEM_MAP_COUNT, TY_INFO_NUMBER, nullptr},
    {"reference_count", CL_MEM_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {},
};

static const ty_property image_properties[] = {
    {"element_size", CL_IMAGE_ELEMENT_SIZE, TY_INFO_NUMBER, nullptr},
    {"row_pitch", CL_IMAGE_ROW_PITCH, TY_INFO_NUMBER, nullptr},
    {"slice_pitch", CL_IMAGE_SLICE_PITCH, TY_INFO_NUMBER, nullptr},
    {"array_size", CL_IMAGE_ARRAY_SIZE, TY_INFO_NUMBER, nullptr},
    {"num_mip_levels", CL_IMAGE_NUM_MIP_LEVELS, TY_INFO_NUMBER, nullptr},
    {"num_samples", CL_IMAGE_NUM_SAMPLES, TY_INFO_NUMBER, nullptr},
    {},
};

static const ty_property sampler_properties[] = {
    {"filter", CL_SAMPLER_FILTER_MODE, TY_INFO_ENUM, ty_filter_modes},
    {"address", CL_SAMPLER_ADDRESSING_MODE, TY_INFO_ENUM, ty_address_modes},
    {"normalized", CL_SAMPLER_NORMALIZED_COORDS, TY_INFO_BOOLEAN, nullptr},
    {"reference_count", CL_SAMPLER_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {},
};

static const ty_property program_properties[] = {
    {"reference_count", CL_PROGRAM_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {"num_devices", CL_PROGRAM_NUM_DEVICES, TY_INFO_NUMBER, nullptr},
    {"num_kernels", CL_PROGRAM_NUM_KERNELS, TY_INFO_NUMBER, nullptr},
    {"kernel_names", CL_PROGRAM_KERNEL_NAMES, TY_INFO_WORDS, nullptr},
    {"binary_sizes", CL_PROGRAM_BINARY_SIZES, TY_INFO_SIZES, nullptr},
    {},
};

static const ty_property build_properties[] = {
    {"build_status", CL_PROGRAM_BUILD_STATUS, TY_INFO_ENUM, build_statuses},
    {"build_options", CL_PROGRAM_BUILD_OPTIONS, TY_INFO_TEXT, nullptr},
    {"build_log", CL_PROGRAM_BUILD_LOG, TY_INFO_TEXT, nullptr},
    {"binary_type", CL_PROGRAM_BINARY_TYPE, TY_INFO_ENUM, binary_types},
    {},
};

static const ty_property kernel_properties[] = {
    {"function_name", CL_KERNEL_FUNCTION_NAME, TY_INFO_TEXT, nullptr},
    {"attributes", CL_KERNEL_ATTRIBUTES, TY_INFO_TEXT, nullptr},
    {"num_args", CL_KERNEL_NUM_ARGS, TY_INFO_NUMBER, nullptr},
    {"reference_count", CL_KERNEL_REFERENCE_COUNT, TY_INFO_NUMBER, nullptr},
    {},
};

static const ty_property group_properties[] = {
    {"work_group_size", CL_KERNEL_WORK_GROUP_SIZE, TY_INFO_NUMBER, nullptr},
    {"local_mem_size", CL_KERNEL_LOCAL_MEM_SIZE, TY_INFO_NUMBER, nullptr},
    {"preferred_work_group_size_multiple", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, TY_INFO_NUMBER,
     nullptr},
    {"private_mem_size", CL_KERNEL_PRIVATE_MEM_SIZE, TY_INFO_NUMBER, nullptr},
    {"compile_work_group_size", CL_KERNEL_COMPILE_WORK_GROUP_SIZE, TY_INFO_SIZES, nullptr},
    {"global_work_size", CL_KERNEL_GLOBAL_WORK_SIZE, TY_INFO_SIZES, nullptr},
    {},
};

static const ty_property param_properties[] = {
    {"name", CL_KERNEL_ARG_NAME, TY_INFO_TEXT, nullptr},
    {"type", CL_KERNEL_ARG_TYPE_NAME, TY_INFO_TEXT, nullptr},
    {"space", CL_KERNEL_ARG_ADDRESS_QUALIFIER, TY_INFO_ENUM, address_spaces},
    {"access", CL_KERNEL_ARG_ACCESS_QUALIFIER, TY_INFO_ENUM, access_qualifiers},
    {"qualifiers", CL_KERNEL_ARG_TYPE_QUALIFIER, TY_INFO_FLAGS, type_qualifiers},
    {},
};

#define DEFINE_SOURCE(name, function, ...)                                                                   \
  static cl_int query_##name(const ty_info_subject *subject, cl_uint query, size_t size, void *value,        \
                             size_t *result_size) {                                                          \
    return ty_cl.function(__VA_ARGS__, query, size, value, result_size);                                     \
  }                                                                                                          \
  const ty_info_source ty_##name##_info = {query_##name, name##_properties};

DEFINE_SOURCE(platform, clGetPlatformInfo, subject->handle)
DEFINE_SOURCE(device, clGetDeviceInfo, subject->handle)
DEFINE_SOURCE(context, clGetContextInfo, subject->handle)
DEFINE_SOURCE(command_queue, clGetCommandQueueInfo, subject->handle)
DEFINE_SOURCE(memory, clGetMemObjectInfo, subject->handle)
DEFINE_SOURCE(image, clGetImageInfo, subject->handle)
DEFINE_SOURCE(sampler, clGetSamplerInfo, subject->handle)
DEFINE_SOURCE(program, clGetProgramInfo, subject->handle)
DEFINE_SOURCE(build, clGetProgramBuildInfo, subject->handle, subject->device)
DEFINE_SOURCE(kernel, clGetKernelInfo, subject->handle)
DEFINE_SOURCE(group, clGetKernelWorkGroupInfo, subject->handle, subject->device)
DEFINE_SOURCE(param, clGetKernelArgInfo, subject->handle, subject->param_index)
