/* A Lua host that injects faults into Lua's allocator, Tycho's allocations or Tycho's OpenCL calls. The
 * linker's --wrap redirects only the calls in libtycho.a to this file, so the driver's own calls are neither
 * failed nor counted. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "opencl/functions.h"
#include "tycho.h"

enum { LUA_MEMORY, C_MEMORY, OPENCL, NO_FAULT };
enum { OUT_OF_RESOURCES = -5, THREAD_CREATE_ERROR = 11 };

static atomic_int active_fault_kind = NO_FAULT;
static atomic_long operation_count, first_failure, last_failure, block_count, reference_count;

static bool should_fail(int kind) {
  if (active_fault_kind != kind) return false;
  long number = ++operation_count;
  return number >= first_failure && number <= last_failure;
}

/* Every wrapped parameter is an integer or a pointer, so a machine word forwards it unchanged. */
typedef intptr_t word;
// clang-format off
/* PARAMSn(T) expands to n parameters of type T, or to n arguments if T is empty. */
#define PARAMS1(T) T a
#define PARAMS2(T) PARAMS1(T), T b
#define PARAMS3(T) PARAMS2(T), T c
#define PARAMS4(T) PARAMS3(T), T d
#define PARAMS5(T) PARAMS4(T), T e
#define PARAMS6(T) PARAMS5(T), T f
#define PARAMS7(T) PARAMS6(T), T g
#define PARAMS8(T) PARAMS7(T), T h
#define PARAMS10(T) PARAMS8(T), T i, T j
#define PARAMS12(T) PARAMS10(T), T k, T l
#define PARAMS13(T) PARAMS12(T), T m

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define WRAP(type, name, ...) type __real_##name(__VA_ARGS__); type __wrap_##name(__VA_ARGS__); \
  type __wrap_##name(__VA_ARGS__)
#define WRAP_OPENCL(type, name, ...) static type (*__real_##name)(__VA_ARGS__); static type __wrap_##name(__VA_ARGS__)

static void add_to_count(atomic_long *count, long delta) { *count += delta; }
static word count_if_created(atomic_long *count, word object) { add_to_count(count, object != 0); return object; }
static word fail_creation(int32_t *status) { if (status) *status = OUT_OF_RESOURCES; return 0; }

#define ALLOCATES(name, n) WRAP(word, name, PARAMS##n(word)) { \
  return should_fail(C_MEMORY) ? 0 : count_if_created(&block_count, __real_##name(PARAMS##n())); }
#define CALLS(name, n) WRAP_OPENCL(int32_t, name, PARAMS##n(word)) { \
  return should_fail(OPENCL) ? OUT_OF_RESOURCES : __real_##name(PARAMS##n()); }
/* The real wait runs before the fault, because a device whose wait fails has stopped executing commands. */
#define WAITS(name, n) WRAP_OPENCL(int32_t, name, PARAMS##n(word)) { \
  int32_t status = __real_##name(PARAMS##n()); return should_fail(OPENCL) ? OUT_OF_RESOURCES : status; }
#define CREATES(name, n) WRAP_OPENCL(word, name, PARAMS##n(word), int32_t *status) { \
  return should_fail(OPENCL) ? fail_creation(status) : count_if_created(&reference_count, __real_##name(PARAMS##n(), status)); }
#define ENQUEUES(name, n) WRAP_OPENCL(int32_t, name, PARAMS##n(word), word event) { \
  int32_t status = should_fail(OPENCL) ? OUT_OF_RESOURCES : __real_##name(PARAMS##n(), event); \
  count_if_created(&reference_count, status ? 0 : event); return status; }
#define COUNTS(name, delta) WRAP_OPENCL(int32_t, name, word a) { add_to_count(&reference_count, delta); return __real_##name(a); }

ALLOCATES(malloc, 1) ALLOCATES(calloc, 2) ALLOCATES(aligned_alloc, 2) ALLOCATES(strdup, 1)
WRAP(void *, realloc, void *old, size_t size) {
  if (should_fail(C_MEMORY)) return nullptr;
  add_to_count(&block_count, !old);
  return __real_realloc(old, size);
}
WRAP(void, free, void *old) { add_to_count(&block_count, old ? -1 : 0); __real_free(old); }
WRAP(int, pthread_create, PARAMS4(word)) { return should_fail(C_MEMORY) ? THREAD_CREATE_ERROR : __real_pthread_create(PARAMS4()); }

CALLS(clGetPlatformIDs, 3) CALLS(clGetDeviceIDs, 5) CALLS(clGetPlatformInfo, 5) CALLS(clGetDeviceInfo, 5)
CALLS(clGetContextInfo, 5) CALLS(clGetCommandQueueInfo, 5) CALLS(clGetMemObjectInfo, 5) CALLS(clGetImageInfo, 5)
CALLS(clGetSamplerInfo, 5) CALLS(clGetProgramInfo, 5) CALLS(clGetProgramBuildInfo, 6) CALLS(clGetKernelInfo, 5)
CALLS(clGetKernelArgInfo, 6) CALLS(clGetKernelWorkGroupInfo, 6) CALLS(clGetEventInfo, 5)
CALLS(clGetEventProfilingInfo, 5) CALLS(clGetSupportedImageFormats, 6) CALLS(clBuildProgram, 6)
CALLS(clSetKernelArg, 4) CALLS(clSetEventCallback, 4) CALLS(clUnloadPlatformCompiler, 1)
CALLS(clSetMemObjectDestructorCallback, 3)
WAITS(clFlush, 1) WAITS(clFinish, 1) WAITS(clWaitForEvents, 2)
CREATES(clCreateContext, 5) CREATES(clCreateCommandQueue, 3) CREATES(clCreateBuffer, 4)
CREATES(clCreateSubBuffer, 4) CREATES(clCreateImage, 5) CREATES(clCreateSampler, 4) CREATES(clCreateKernel, 2)
CREATES(clCreateProgramWithSource, 4) CREATES(clCreateProgramWithBinary, 6)
ENQUEUES(clEnqueueMarkerWithWaitList, 3) ENQUEUES(clEnqueueBarrierWithWaitList, 3)
ENQUEUES(clEnqueueNDRangeKernel, 8) ENQUEUES(clEnqueueUnmapMemObject, 5)
ENQUEUES(clEnqueueReadBuffer, 8) ENQUEUES(clEnqueueWriteBuffer, 8) ENQUEUES(clEnqueueCopyBuffer, 8)
ENQUEUES(clEnqueueFillBuffer, 8) ENQUEUES(clEnqueueFillImage, 7) ENQUEUES(clEnqueueCopyImage, 8)
ENQUEUES(clEnqueueCopyImageToBuffer, 8) ENQUEUES(clEnqueueCopyBufferToImage, 8)
ENQUEUES(clEnqueueReadBufferRect, 13) ENQUEUES(clEnqueueWriteBufferRect, 13) ENQUEUES(clEnqueueCopyBufferRect, 12)
ENQUEUES(clEnqueueReadImage, 10) ENQUEUES(clEnqueueWriteImage, 10)
WRAP_OPENCL(word, clEnqueueMapBuffer, PARAMS8(word), word event, int32_t *status) {
  word mapped = should_fail(OPENCL) ? fail_creation(status) : __real_clEnqueueMapBuffer(PARAMS8(), event, status);
  count_if_created(&reference_count, mapped ? event : 0);
  return mapped;
}
COUNTS(clRetainContext, 1) COUNTS(clRetainCommandQueue, 1) COUNTS(clRetainMemObject, 1)
COUNTS(clReleaseContext, -1) COUNTS(clReleaseCommandQueue, -1) COUNTS(clReleaseMemObject, -1)
COUNTS(clReleaseSampler, -1) COUNTS(clReleaseProgram, -1) COUNTS(clReleaseKernel, -1) COUNTS(clReleaseEvent, -1)

/* The library finds OpenCL's functions with dlsym, and receives the wrappers instead. */
#define REDIRECT(name) if (strcmp(symbol, #name) == 0) return __real_##name = address, (void *)__wrap_##name;
WRAP(void *, dlsym, void *library, const char *symbol) { // NOLINT(readability-function-cognitive-complexity)
  void *address = __real_dlsym(library, symbol);
  TY_OPENCL_FUNCTIONS(REDIRECT)
  return address;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
// clang-format on

static void *allocate(void *, void *old, size_t old_size, size_t size) {
  if (size == 0) {
    __real_free(old);
    return nullptr;
  }
  return (!old || size > old_size) && should_fail(LUA_MEMORY) ? nullptr : __real_realloc(old, size);
}

/* with_fault(kind, first, last, fn, ...) calls `fn` while the operations of `kind` numbered `first` to `last`
 * fail. It returns the number of operations of that kind, followed by the results of pcall. */
static int with_fault(lua_State *L) {
  static const char *const kinds[] = {"lua", "malloc", "opencl", nullptr};
  first_failure = luaL_checkinteger(L, 2);
  last_failure = luaL_checkinteger(L, 3);
  operation_count = 0;
  active_fault_kind = luaL_checkoption(L, 1, nullptr, kinds);
  int status = lua_pcall(L, lua_gettop(L) - 4, LUA_MULTRET, 0);
  active_fault_kind = NO_FAULT;
  lua_pushinteger(L, operation_count);
  lua_replace(L, 2);
  lua_pushboolean(L, status == LUA_OK);
  lua_replace(L, 3);
  return lua_gettop(L) - 1;
}

static int in_new_state(lua_State *L);

static lua_State *new_state(void) {
  lua_State *L = lua_newstate(allocate, nullptr);
  luaL_openlibs(L);
  lua_register(L, "with_fault", with_fault);
  lua_register(L, "in_new_state", in_new_state);
  return L;
}

/* in_new_state(is_interruptible, chunk, strings...) runs `chunk` in a new state. It returns a success flag,
 * the result or error, and the numbers of leaked blocks and OpenCL references. */
static int in_new_state(lua_State *L) {
  static volatile sig_atomic_t interrupt_flag;
  lua_State *inner = new_state();
  tycho_open(inner, &(tycho_options){.size = sizeof(tycho_options),
                                     .interrupt = lua_toboolean(L, 1) ? &interrupt_flag : nullptr});
  size_t size;
  const char *chunk = luaL_checklstring(L, 2, &size);
  int count = lua_gettop(L) - 2, status = luaL_loadbuffer(inner, chunk, size, "attempt");
  for (int i = 0; status == LUA_OK && i < count; i++) lua_pushstring(inner, lua_tostring(L, 3 + i));
  lua_pushboolean(L, status == LUA_OK && lua_pcall(inner, count, 1, 0) == LUA_OK);
  lua_pushstring(L, lua_tostring(inner, -1));
  lua_close(inner);
  /* A pending driver callback may hold the last reference to a block, so wait for up to a second. */
  for (int retry = 0; block_count && retry < 1000; retry++) usleep(1000);
  lua_pushinteger(L, atomic_exchange(&block_count, 0));
  lua_pushinteger(L, atomic_exchange(&reference_count, 0));
  return 4;
}

int main(int count, char **arguments) {
  lua_State *L = new_state();
  int status = luaL_loadfile(L, arguments[1]);
  for (int i = 2; status == LUA_OK && i < count; i++) lua_pushstring(L, arguments[i]);
  if (status == LUA_OK) status = lua_pcall(L, count - 2, 0, 0);
  if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return status;
}
