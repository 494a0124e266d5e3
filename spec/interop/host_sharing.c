/* Exposes the functions of tycho.h to scripts, together with the OpenCL and memory operations of an engine.
 * Handles and addresses are light userdata. A failed call returns nil and tycho_last_error. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

enum { MAX_OBJECT_COUNT = 16 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queues[MAX_OBJECT_COUNT];
static cl_mem memories[MAX_OBJECT_COUNT];
static void *blocks[MAX_OBJECT_COUNT];
static size_t queue_count, memory_count, block_count;
static cl_event stall_event;

static void *get_address(lua_State *L, int index) { return lua_touserdata(L, index); }
static size_t get_size(lua_State *L, int index) { return (size_t)luaL_checkinteger(L, index); }
static int push_address(lua_State *L, void *address) {
  lua_pushlightuserdata(L, address);
  return 1;
}

static void check_status(lua_State *L, cl_int status) {
  if (status != CL_SUCCESS) luaL_error(L, "an OpenCL call of the engine failed with status %d", status);
}

/* Aborts unless the call left `push_count` values above `top` on success, and none on failure. Returns the
 * number of Lua results. */
static int finish_call(lua_State *L, int top, int push_count, bool ok) {
  if (lua_gettop(L) != top + (ok ? push_count : 0)) abort();
  if (!ok) {
    lua_pushnil(L);
    lua_pushstring(L, tycho_last_error(L));
    return 2;
  }
  if (!push_count) lua_pushboolean(L, true);
  return 1;
}

#define WRAP(name, push_count, call)                                                                         \
  static int name(lua_State *L) {                                                                            \
    int top = lua_gettop(L);                                                                                 \
    return finish_call(L, top, push_count, call);                                                            \
  }

/* The type is the last argument of each wrapper, so that a program's type is on top of the stack. */
static const char *get_type_name(lua_State *L, int index) { return lua_tostring(L, index); }

WRAP(lend, 1, tycho_lend(L, get_address(L, 1), get_type_name(L, 3), get_size(L, 2)))
WRAP(lend_read_only, 1, tycho_lend_read_only(L, get_address(L, 1), get_type_name(L, 3), get_size(L, 2)))
WRAP(lend_buffer, 1, tycho_lend_buffer(L, get_address(L, 1), get_type_name(L, 3), get_size(L, 2)))
WRAP(take_back, 0, tycho_take_back(L, get_address(L, 1)))
WRAP(use_context, 0, tycho_use_context(L, get_address(L, 1), get_address(L, 2)))
WRAP(push_buffer, 1, tycho_push_buffer(L, get_address(L, 1), get_type_name(L, 2)))
WRAP(push_image, 1, tycho_push_image(L, get_address(L, 1)))
WRAP(begin_access, 0, tycho_begin_access(L, 1, get_address(L, 2)))
WRAP(end_access, 0, tycho_end_access(L, 1, get_address(L, 2)))

static int finish_handle_call(lua_State *L, void *handle) {
  return handle ? finish_call(L, 1, push_address(L, handle), true) : finish_call(L, 1, 0, false);
}

static int to_context(lua_State *L) { return finish_handle_call(L, tycho_to_context(L, -1)); }
static int to_queue(lua_State *L) { return finish_handle_call(L, tycho_to_queue(L, -1)); }

static int to_mem(lua_State *L) {
  size_t bytes;
  if (finish_handle_call(L, tycho_to_mem(L, -1, &bytes)) == 1) lua_pushinteger(L, (lua_Integer)bytes);
  return 2;
}

static int to_pointer(lua_State *L) { return finish_handle_call(L, tycho_to_pointer(L, -1, nullptr)); }

static int to_const_pointer(lua_State *L) {
  size_t bytes;
  if (finish_handle_call(L, (void *)tycho_to_const_pointer(L, -1, &bytes)) == 1)
    lua_pushinteger(L, (lua_Integer)bytes);
  return 2;
}

static int is_busy(lua_State *L) {
  lua_pushboolean(L, tycho_is_busy(L, get_address(L, 1)));
  return 1;
}

static int poll(lua_State *L) {
  int pending_count = tycho_poll(L);
  if (pending_count >= 0) lua_pushinteger(L, pending_count);
  return finish_call(L, 0, 1, pending_count >= 0);
}

/* The engine's memory */

static int allocate(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  void *block = nullptr;
  if (posix_memalign(&block, TYCHO_BUFFER_ALIGNMENT, size)) abort();
  blocks[block_count++] = block;
  return push_address(L, memcpy(block, bytes, size));
}

static int read_memory(lua_State *L) {
  lua_pushlstring(L, get_address(L, 1), get_size(L, 2));
  return 1;
}

static int write_memory(lua_State *L) {
  memcpy(get_address(L, 1), lua_tostring(L, 2), lua_rawlen(L, 2));
  return 0;
}

static int offset_address(lua_State *L) {
  return push_address(L, (char *)get_address(L, 1) + get_size(L, 2));
}

static int free_block(lua_State *L) {
  for (size_t i = 0; i < block_count; i++)
    if (blocks[i] == get_address(L, 1)) {
      free(blocks[i]);
      blocks[i] = nullptr;
    }
  return 0;
}

/* The engine's OpenCL objects */

/* new_context(other) creates a context on the device of the context `other`, so that TYCHO_DEVICE applies.
 * Without `other`, it uses the first device of the first platform. */
static int new_context(lua_State *L) {
  cl_platform_id platform;
  check_status(L, clGetPlatformIDs(1, &platform, nullptr));
  cl_int status = lua_isnone(L, 1) ? clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr)
                                   : clGetContextInfo(get_address(L, 1), CL_CONTEXT_DEVICES,
                                                      sizeof(cl_device_id), &device, nullptr);
  if (status == CL_SUCCESS) context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check_status(L, status);
  return push_address(L, context);
}

static int new_queue(lua_State *L) {
  cl_int status;
  cl_command_queue_properties properties = lua_toboolean(L, 1) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
  cl_command_queue queue = clCreateCommandQueue(context, device, properties, &status);
  check_status(L, status);
  return push_address(L, queues[queue_count++] = queue);
}

static int new_buffer(lua_State *L) {
  cl_int status;
  cl_mem memory =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, lua_rawlen(L, 1), (void *)lua_tostring(L, 1), &status);
  check_status(L, status);
  return push_address(L, memories[memory_count++] = memory);
}

/* new_image(bytes, width, height) creates an RGBA8 image. */
static int new_image(lua_State *L) {
  cl_int status;
  cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, get_size(L, 2), get_size(L, 3)};
  cl_mem memory = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                &description, (void *)lua_tostring(L, 1), &status);
  check_status(L, status);
  return push_address(L, memories[memory_count++] = memory);
}

static int retain(lua_State *L) {
  check_status(L, clRetainMemObject(memories[memory_count++] = get_address(L, 1)));
  return 0;
}

/* read(queue, buffer, size) returns the first `size` bytes of `buffer`. */
static int read_buffer(lua_State *L) {
  size_t size = get_size(L, 3);
  char *bytes = lua_newuserdatauv(L, size, 0);
  check_status(L, clEnqueueReadBuffer(get_address(L, 1), get_address(L, 2), CL_TRUE, 0, size, bytes, 0,
                                      nullptr, nullptr));
  lua_pushlstring(L, bytes, size);
  return 1;
}

/* fill(queue, buffer, size, value) enqueues a fill of the first `size` bytes with the int `value`. */
static int fill_buffer(lua_State *L) {
  cl_int value = (cl_int)luaL_checkinteger(L, 4);
  check_status(L, clEnqueueFillBuffer(get_address(L, 1), get_address(L, 2), &value, sizeof value, 0,
                                      get_size(L, 3), 0, nullptr, nullptr));
  return 0;
}

/* stall(queue) blocks the later commands of `queue` until resume() is called. */
static int stall(lua_State *L) {
  cl_context queue_context;
  cl_int status =
      clGetCommandQueueInfo(get_address(L, 1), CL_QUEUE_CONTEXT, sizeof(cl_context), &queue_context, nullptr);
  if (status == CL_SUCCESS) stall_event = clCreateUserEvent(queue_context, &status);
  check_status(L, status);
  check_status(L, clEnqueueBarrierWithWaitList(get_address(L, 1), 1, &stall_event, nullptr));
  return 0;
}

static int resume(lua_State *L) {
  check_status(L, clSetUserEventStatus(stall_event, CL_COMPLETE));
  check_status(L, clReleaseEvent(stall_event));
  return 0;
}

const luaL_Reg host_sharing[] = {
    {"lend", lend},
    {"lend_read_only", lend_read_only},
    {"lend_buffer", lend_buffer},
    {"to_pointer", to_pointer},
    {"to_const_pointer", to_const_pointer},
    {"take_back", take_back},
    {"is_busy", is_busy},
    {"use_context", use_context},
    {"push_buffer", push_buffer},
    {"push_image", push_image},
    {"to_context", to_context},
    {"to_queue", to_queue},
    {"to_mem", to_mem},
    {"begin_access", begin_access},
    {"end_access", end_access},
    {"poll", poll},
    {"allocate", allocate},
    {"read_memory", read_memory},
    {"write_memory", write_memory},
    {"offset_address", offset_address},
    {"free", free_block},
    {"new_context", new_context},
    {"new_queue", new_queue},
    {"new_buffer", new_buffer},
    {"new_image", new_image},
    {"retain", retain},
    {"read", read_buffer},
    {"fill", fill_buffer},
    {"stall", stall},
    {"resume", resume},
    {nullptr, nullptr},
};

/* Polls the reference count for up to 2 s, because a driver thread may release a command's memory shortly
 * after the wait for that command returns. */
static bool has_one_owner(cl_mem memory) {
  cl_uint references = 0;
  for (int attempt = 0; attempt < 2000; attempt++, usleep(1000)) {
    if (clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof references, &references, nullptr))
      return false;
    if (references == 1) return true;
  }
  return false;
}

bool host_release_sharing(void) {
  bool ok = true;
  for (size_t i = 0; i < queue_count; i++) ok &= !clFinish(queues[i]) && !clReleaseCommandQueue(queues[i]);
  for (size_t i = 0; i < memory_count; i++)
    ok &= has_one_owner(memories[i]) && !clReleaseMemObject(memories[i]);
  for (size_t i = 0; i < block_count; i++) free(blocks[i]);
  return ok && (!context || !clReleaseContext(context));
}
