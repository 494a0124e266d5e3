/* Makes the real driver report and enforce the limits of other drivers. The settings come from TYCHO_MOCK
 * and from shim.configure_mock; docs/testing.md lists them. */
#include "mock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof *(array))

enum { MAX_PARAMETERS = 256, MAX_TEXT_SIZE = 8192, ROCM_GROUP_SIZE = 256, ROCM_REQUIRED_GROUP_SIZE = 1024 };

/* Settings. A value of 0 disables a setting. */

#define SETTINGS(X)                                                                                          \
  X(gpu)                                                                                                     \
  X(kernel_group_size)                                                                                       \
  X(local_memory) X(parameter_bytes) X(no_long) X(no_double) X(clvk) X(rocm) X(nvidia) X(fail_launch)
#define DECLARE(name) size_t name;
static struct {
  SETTINGS(DECLARE)
} mock;

static size_t *find_setting(const char *name) {
#define MATCH(setting)                                                                                       \
  if (strcmp(name, #setting) == 0) return &mock.setting;
  SETTINGS(MATCH)
  return nullptr;
}

bool configure_mock(const char *settings) {
  char name[32];
  for (int length; sscanf(settings, "%31[a-z_]%n", name, &length) == 1; settings += *settings == ',') {
    size_t *setting = find_setting(name);
    if (!setting) return false;
    char *end = (char *)settings + length;
    *setting = *end == '=' ? strtoul(end + 1, &end, 10) : 1;
    settings = end;
  }
  return *settings == '\0';
}

__attribute__((constructor)) static void read_environment(void) {
  const char *settings = getenv("TYCHO_MOCK");
  if (!settings || configure_mock(settings)) return;
  fprintf(stderr, "TYCHO_MOCK='%s' has an unknown setting\n", settings);
  exit(EXIT_FAILURE);
}

/* The mocks' state for a kernel, program, buffer or mapping, looked up by its address. */

typedef struct mock_record {
  struct mock_record *next;
  const void *key;
  char *host_memory;
  size_t offset, size;
  bool is_in_cache;
  unsigned short argument_sizes[MAX_PARAMETERS];
} mock_record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mock_record *handles, *mappings, *sources;

static mock_record *get_record(mock_record **list, const void *key) {
  pthread_mutex_lock(&lock);
  mock_record *found = *list;
  while (found && found->key != key) found = found->next;
  if (!found) {
    found = calloc(1, sizeof *found);
    if (!found) abort();
    found->key = key;
    found->next = *list;
    *list = found;
  }
  pthread_mutex_unlock(&lock);
  return found;
}

/* Queries */

typedef struct {
  size_t capacity;
  void *value;
  size_t *size;
} query_output;

static cl_int write_result(query_output output, const void *result, size_t size) {
  if (output.value && output.capacity < size) return CL_INVALID_VALUE;
  if (output.value) memcpy(output.value, result, size);
  if (output.size) *output.size = size;
  return CL_SUCCESS;
}

#define WRITE_VALUE(output, type, value) write_result(output, &(type){value}, sizeof(type))

static cl_int write_text(query_output output, const char *text) {
  return write_result(output, text, strlen(text) + 1);
}

/* The mocked platform name contains the real one, so that the real driver's quirks still apply. */
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value,
                         size_t *size) {
  const char *mocked_name = mock.clvk     ? "clvk"
                            : mock.rocm   ? "AMD Accelerated Parallel Processing"
                            : mock.nvidia ? "NVIDIA CUDA"
                                          : nullptr;
  if (name != CL_PLATFORM_NAME || !mocked_name)
    return DRIVER(clGetPlatformInfo)(platform, name, capacity, value, size);
  char text[MAX_TEXT_SIZE];
  int length = sprintf(text, "%s on ", mocked_name);
  cl_int status = DRIVER(clGetPlatformInfo)(platform, name, sizeof text - length, text + length, nullptr);
  return status == CL_SUCCESS ? write_text((query_output){capacity, value, size}, text) : status;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                      cl_uint *count) {
  if (mock.gpu && type == CL_DEVICE_TYPE_CPU) return CL_DEVICE_NOT_FOUND;
  if (mock.gpu && type == CL_DEVICE_TYPE_GPU) type |= CL_DEVICE_TYPE_CPU;
  return DRIVER(clGetDeviceIDs)(platform, type, capacity, devices, count);
}

static cl_int write_extensions_without(const char *substring, cl_device_id device, query_output output) {
  char extensions[MAX_TEXT_SIZE], filtered[MAX_TEXT_SIZE] = "", *end = filtered, *position;
  cl_int status =
      DRIVER(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS, sizeof extensions - 1, extensions, nullptr);
  if (status != CL_SUCCESS) return status;
  for (char *name = strtok_r(extensions, " ", &position); name; name = strtok_r(nullptr, " ", &position))
    if (!strstr(name, substring)) end += sprintf(end, "%s ", name);
  return write_text(output, filtered);
}

static cl_int mock_clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value,
                                   size_t *size) {
  query_output output = {capacity, value, size};
  if (mock.gpu && name == CL_DEVICE_TYPE) return WRITE_VALUE(output, cl_device_type, CL_DEVICE_TYPE_GPU);
  if (mock.local_memory && name == CL_DEVICE_LOCAL_MEM_SIZE)
    return WRITE_VALUE(output, cl_ulong, mock.local_memory);
  if (mock.parameter_bytes && name == CL_DEVICE_MAX_PARAMETER_SIZE)
    return WRITE_VALUE(output, size_t, mock.parameter_bytes);
  if (mock.rocm && name == CL_DEVICE_MAX_WORK_GROUP_SIZE) return WRITE_VALUE(output, size_t, ROCM_GROUP_SIZE);
  if (mock.no_long && name == CL_DEVICE_PROFILE) return write_text(output, "EMBEDDED_PROFILE");
  if (mock.no_long && name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG) return WRITE_VALUE(output, cl_uint, 0);
  if (mock.no_long || mock.no_double) switch (name) {
    case CL_DEVICE_EXTENSIONS: return write_extensions_without(mock.no_long ? "64" : "fp64", device, output);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return WRITE_VALUE(output, cl_device_fp_config, 0);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return WRITE_VALUE(output, cl_uint, 0);
    default: break;
    }
  return DRIVER(clGetDeviceInfo)(device, name, capacity, value, size);
}

/* Returns 0 if the driver's own limit applies. */
static size_t get_max_group_size(cl_kernel kernel, cl_device_id device) {
  if (!mock.rocm) return mock.kernel_group_size;
  size_t required[3] = {0};
  DRIVER(clGetKernelWorkGroupInfo)
  (kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, nullptr);
  size_t item_count = required[0] * required[1] * required[2];
  return item_count && item_count <= ROCM_REQUIRED_GROUP_SIZE ? item_count : ROCM_GROUP_SIZE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                size_t capacity, void *value, size_t *size) {
  size_t limit = name == CL_KERNEL_WORK_GROUP_SIZE ? get_max_group_size(kernel, device) : 0;
  if (limit) return WRITE_VALUE(((query_output){capacity, value, size}), size_t, limit);
  return DRIVER(clGetKernelWorkGroupInfo)(kernel, device, name, capacity, value, size);
}

/* Programs and kernels */

#define REMOVE_TYPE(type) "#define " type " the_device_has_no_" type "\n"
#define REMOVE_VECTORS(type)                                                                                 \
  REMOVE_TYPE(type)                                                                                          \
  REMOVE_TYPE(type "2")                                                                                      \
  REMOVE_TYPE(type "3") REMOVE_TYPE(type "4") REMOVE_TYPE(type "8") REMOVE_TYPE(type "16")

static const char embedded_profile_prelude[] =
    "#define __EMBEDDED_PROFILE__ 1\n#undef cl_khr_fp64\n#undef cles_khr_int64\n#undef __opencl_c_int64\n"
    "#undef cl_khr_int64_base_atomics\n#undef cl_khr_int64_extended_atomics\n" //
    REMOVE_VECTORS("long") REMOVE_VECTORS("ulong") REMOVE_VECTORS("double") "#line 1\n";

/* Approximates a hash of the preprocessed source: it leaves out directives and line comments. */
static const void *hash_source(const char *source, size_t length) {
  uintptr_t hash = 1;
  bool is_skipped = false;
  for (size_t i = 0; i < length; i++) {
    if (source[i] == '#' || (i + 1 < length && source[i] == '/' && source[i + 1] == '/')) is_skipped = true;
    if (!is_skipped && source[i] > ' ') hash = hash * 31 + (uintptr_t)source[i];
    if (source[i] == '\n') is_skipped = false;
  }
  return (const void *)hash; /* NOLINT(performance-no-int-to-ptr): it is only compared. */
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *value, size_t *size) {
  cl_build_status status = CL_BUILD_ERROR;
  if (mock.nvidia && name == CL_PROGRAM_BUILD_LOG && get_record(&handles, program)->is_in_cache)
    DRIVER(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, nullptr);
  if (status == CL_BUILD_SUCCESS) return write_text((query_output){capacity, value, size}, "");
  return DRIVER(clGetProgramBuildInfo)(program, device, name, capacity, value, size);
}

static cl_program mock_clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                                 const size_t *lengths, cl_int *status) {
  if (!(mock.no_long || mock.nvidia) || count != 1 || !lengths)
    return DRIVER(clCreateProgramWithSource)(context, count, strings, lengths, status);
  const char *parts[] = {mock.no_long ? embedded_profile_prelude : "", *strings};
  cl_program program = DRIVER(clCreateProgramWithSource)(context, 2, parts, (size_t[]){0, *lengths}, status);
  mock_record *source = get_record(&sources, hash_source(*strings, *lengths));
  get_record(&handles, program)->is_in_cache = source->is_in_cache;
  source->is_in_cache = true;
  return program;
}

static bool is_null_buffer(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
  DRIVER(clGetKernelArgInfo)(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
  if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT) return false;
  return !value || (size == sizeof(cl_mem) && memcmp(value, (const void *)&(cl_mem){nullptr}, size) == 0);
}

static cl_int mock_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  if (mock.clvk && is_null_buffer(kernel, index, size, value)) return CL_INVALID_MEM_OBJECT;
  if (mock.parameter_bytes && index < MAX_PARAMETERS)
    get_record(&handles, kernel)->argument_sizes[index] = (unsigned short)(value ? size : sizeof(void *));
  return DRIVER(clSetKernelArg)(kernel, index, size, value);
}

static size_t count_parameter_bytes(cl_kernel kernel) {
  cl_uint count = 0;
  clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  const mock_record *arguments = get_record(&handles, kernel);
  size_t bytes = 0;
  for (cl_uint i = 0; i < count && i < MAX_PARAMETERS; i++) bytes += arguments->argument_sizes[i];
  return bytes;
}

static cl_int mock_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *size, const size_t *group,
                                          cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  size_t countdown = mock.fail_launch;
  if (countdown) mock.fail_launch--;
  if (countdown == 1) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  cl_device_id device = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, nullptr);
  size_t item_count = 1, max_item_count = get_max_group_size(kernel, device);
  for (cl_uint d = 0; group && d < dimensions; d++) item_count *= group[d];
  if (max_item_count && item_count > max_item_count) return CL_INVALID_WORK_GROUP_SIZE;
  cl_ulong local_bytes = 0;
  if (mock.local_memory)
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes,
                             nullptr);
  if (local_bytes > mock.local_memory) return CL_OUT_OF_RESOURCES;
  if (mock.parameter_bytes && count_parameter_bytes(kernel) > mock.parameter_bytes)
    return CL_OUT_OF_RESOURCES;
  return DRIVER(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, size, group, wait_count, wait_list,
                                        event);
}

/* clvk's CL_MEM_USE_HOST_PTR: the buffer is a copy, which mapping reads and unmapping writes. */

static cl_mem mock_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                  cl_int *status) {
  bool is_cached = mock.clvk && (flags & CL_MEM_USE_HOST_PTR);
  if (is_cached) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  cl_mem buffer = DRIVER(clCreateBuffer)(context, flags, size, host, status);
  if (buffer && mock.clvk) get_record(&handles, buffer)->host_memory = is_cached ? host : nullptr;
  return buffer;
}

static char *find_cached_memory(cl_mem buffer) {
  if (!mock.clvk) return nullptr;
  cl_mem parent = nullptr;
  size_t origin = 0;
  clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), (void *)&parent, nullptr);
  clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof origin, &origin, nullptr);
  char *memory = get_record(&handles, parent ? parent : buffer)->host_memory;
  return memory ? memory + origin : nullptr;
}

static void *mock_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                     cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *event, cl_int *status) {
  char *memory = find_cached_memory(buffer);
  if (!memory)
    return DRIVER(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, wait_count, wait_list,
                                      event, status);
  memory += offset;
  cl_int result = flags & CL_MAP_WRITE_INVALIDATE_REGION
                      ? DRIVER(clEnqueueMarkerWithWaitList)(queue, wait_count, wait_list, event)
                      : DRIVER(clEnqueueReadBuffer)(queue, buffer, false, offset, size, memory, wait_count,
                                                    wait_list, event);
  if (result == CL_SUCCESS && blocking) result = DRIVER(clFinish)(queue);
  mock_record *mapping = get_record(&mappings, memory);
  mapping->offset = offset;
  mapping->size = flags == CL_MAP_READ ? 0 : size;
  if (status) *status = result;
  return result == CL_SUCCESS ? memory : nullptr;
}

static cl_int mock_clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *memory,
                                           cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  if (!find_cached_memory(buffer))
    return DRIVER(clEnqueueUnmapMemObject)(queue, buffer, memory, wait_count, wait_list, event);
  const mock_record *mapping = get_record(&mappings, memory);
  if (mapping->size == 0) return DRIVER(clEnqueueMarkerWithWaitList)(queue, wait_count, wait_list, event);
  return DRIVER(clEnqueueWriteBuffer)(queue, buffer, false, mapping->offset, mapping->size, memory,
                                      wait_count, wait_list, event);
}

/* shim.c defines these functions too, and calls the mocks through this table. */
void *find_mocked_function(const char *name) {
#define MOCKED(function)                                                                                     \
  {                                                                                                          \
    #function, __extension__(void *) mock_##function                                                         \
  }
  static const struct {
    const char *name;
    void *function;
  } mocks[] = {MOCKED(clGetDeviceInfo),        MOCKED(clCreateProgramWithSource),
               MOCKED(clSetKernelArg),         MOCKED(clEnqueueNDRangeKernel),
               MOCKED(clCreateBuffer),         MOCKED(clEnqueueMapBuffer),
               MOCKED(clEnqueueUnmapMemObject)};
  for (size_t i = 0; i < ARRAY_LENGTH(mocks); i++)
    if (strcmp(mocks[i].name, name) == 0) return mocks[i].function;
  return dlsym(RTLD_NEXT, name);
}
