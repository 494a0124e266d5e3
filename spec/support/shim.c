/* This library is preloaded before the OpenCL loader, and controlled from Lua as the module spec.shim. It
 * counts calls and references, and imitates drivers that are stricter than pocl: they start no command before
 * a flush, run queues at uneven speeds, run out of memory or have no argument info. */
#include "mock.h"

#include <lauxlib.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int luaopen_spec_shim(lua_State *L);

#define DRIVER(name) (__extension__(__typeof__(&(name))) find_mocked_function(#name))

enum { MAX_COUNTERS = 64, MAX_DELAY_MICROSECONDS = 400 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Counting */

static struct {
  const char *name;
  long value;
} counters[MAX_COUNTERS];

static void add_to_counter(const char *name, long change) {
  pthread_mutex_lock(&lock);
  size_t i = 0;
  while (counters[i].name && strcmp(counters[i].name, name) != 0) i++;
  counters[i].name = name;
  counters[i].value += change;
  pthread_mutex_unlock(&lock);
}

/* Delayed commands: each command also waits for a user event, which completes a random time after a flush. */

typedef struct delayed_command {
  struct delayed_command *next;
  cl_command_queue queue;
  cl_event event;
  int countdown; /* microseconds; negative until the flush */
} delayed_command;

static delayed_command *delayed_commands;
static atomic_bool is_delaying;
static unsigned seed;

static void start_countdowns(cl_command_queue queue) {
  pthread_mutex_lock(&lock);
  for (delayed_command *command = delayed_commands; command; command = command->next)
    if (command->queue == queue && command->countdown < 0)
      command->countdown = rand_r(&seed) % MAX_DELAY_MICROSECONDS;
  pthread_mutex_unlock(&lock);
}

static delayed_command *take_expired_command(int elapsed) {
  delayed_command *expired = nullptr;
  pthread_mutex_lock(&lock);
  for (delayed_command **link = &delayed_commands; *link;) {
    delayed_command *command = *link;
    if (command->countdown > 0)
      command->countdown = command->countdown > elapsed ? command->countdown - elapsed : 0;
    if (command->countdown == 0 && !expired) {
      expired = command;
      *link = command->next;
    } else {
      link = &command->next;
    }
  }
  pthread_mutex_unlock(&lock);
  return expired;
}

static void *run_delay_thread(void *) {
  enum { TICK_MICROSECONDS = 50 };
  for (;;) {
    usleep(TICK_MICROSECONDS);
    for (delayed_command *command = take_expired_command(TICK_MICROSECONDS); command;
         command = take_expired_command(0)) {
      DRIVER(clSetUserEventStatus)(command->event, CL_COMPLETE);
      DRIVER(clReleaseEvent)(command->event);
      free(command);
    }
  }
  return nullptr;
}

typedef struct {
  cl_uint count;
  cl_event *events;
} wait_list;

static wait_list begin_command(cl_command_queue queue, bool blocking, cl_uint wait_count,
                               const cl_event *dependencies) {
  wait_list list = {wait_count, nullptr};
  if (wait_count > 0 || is_delaying) list.events = calloc(wait_count + 1, sizeof(cl_event));
  if (wait_count > 0) memcpy((void *)list.events, (const void *)dependencies, wait_count * sizeof(cl_event));
  if (blocking) start_countdowns(queue);
  if (!list.events || !is_delaying) return list;
  if (blocking) {
    if (wait_count == 0) free((void *)list.events);
    return (wait_list){wait_count, wait_count ? list.events : nullptr};
  }
  cl_context context;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, nullptr);
  delayed_command *command = malloc(sizeof *command);
  if (!command) abort();
  list.events[list.count++] = DRIVER(clCreateUserEvent)(context, nullptr);
  pthread_mutex_lock(&lock);
  *command = (delayed_command){delayed_commands, queue, list.events[wait_count], -1};
  delayed_commands = command;
  pthread_mutex_unlock(&lock);
  return list;
}

static void end_command(const char *name, wait_list list, bool has_succeeded, const cl_event *event) {
  free((void *)list.events);
  add_to_counter(name, 1);
  if (!has_succeeded || !event) return;
  add_to_counter("events", 1);
  add_to_counter("live event", 1);
}

#define UNPARENTHESIZE(...) __VA_ARGS__
#define COMMAND(name, blocking, parameters, arguments)                                                       \
  cl_int name(cl_command_queue queue, UNPARENTHESIZE parameters cl_uint wait_count,                          \
              const cl_event *dependencies, cl_event *event) {                                               \
    wait_list list = begin_command(queue, blocking, wait_count, dependencies);                               \
    cl_int status = DRIVER(name)(queue, UNPARENTHESIZE arguments list.count, list.events, event);            \
    end_command(#name, list, status == CL_SUCCESS, event);                                                   \
    return status;                                                                                           \
  }

typedef const size_t *size_array;

// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
COMMAND(clEnqueueNDRangeKernel, false, (cl_kernel a, cl_uint b, size_array c, size_array d, size_array e,), (a, b, c, d, e,))
COMMAND(clEnqueueReadBuffer, b, (cl_mem a, cl_bool b, size_t c, size_t d, void *e,), (a, b, c, d, e,))
COMMAND(clEnqueueWriteBuffer, b, (cl_mem a, cl_bool b, size_t c, size_t d, const void *e,), (a, b, c, d, e,))
COMMAND(clEnqueueCopyBuffer, false, (cl_mem a, cl_mem b, size_t c, size_t d, size_t e,), (a, b, c, d, e,))
COMMAND(clEnqueueFillBuffer, false, (cl_mem a, const void *b, size_t c, size_t d, size_t e,), (a, b, c, d, e,))
COMMAND(clEnqueueReadBufferRect, b,
        (cl_mem a, cl_bool b, size_array c, size_array d, size_array e, size_t f, size_t command, size_t h, size_t i, void *j,),
        (a, b, c, d, e, f, command, h, i, j,))
COMMAND(clEnqueueWriteBufferRect, b,
        (cl_mem a, cl_bool b, size_array c, size_array d, size_array e, size_t f, size_t command, size_t h, size_t i, const void *j,),
        (a, b, c, d, e, f, command, h, i, j,))
COMMAND(clEnqueueCopyBufferRect, false,
        (cl_mem a, cl_mem b, size_array c, size_array d, size_array e, size_t f, size_t command, size_t h, size_t i,),
        (a, b, c, d, e, f, command, h, i,))
COMMAND(clEnqueueReadImage, b, (cl_mem a, cl_bool b, size_array c, size_array d, size_t e, size_t f, void *command,),
        (a, b, c, d, e, f, command,))
COMMAND(clEnqueueWriteImage, b, (cl_mem a, cl_bool b, size_array c, size_array d, size_t e, size_t f, const void *command,),
        (a, b, c, d, e, f, command,))
COMMAND(clEnqueueFillImage, false, (cl_mem a, const void *b, size_array c, size_array d,), (a, b, c, d,))
COMMAND(clEnqueueCopyImage, false, (cl_mem a, cl_mem b, size_array c, size_array d, size_array e,), (a, b, c, d, e,))
COMMAND(clEnqueueCopyImageToBuffer, false, (cl_mem a, cl_mem b, size_array c, size_array d, size_t e,), (a, b, c, d, e,))
COMMAND(clEnqueueCopyBufferToImage, false, (cl_mem a, cl_mem b, size_t c, size_array d, size_array e,), (a, b, c, d, e,))
COMMAND(clEnqueueUnmapMemObject, false, (cl_mem a, void *b,), (a, b,))
COMMAND(clEnqueueMarkerWithWaitList, false, (), ())
COMMAND(clEnqueueBarrierWithWaitList, false, (), ())
// clang-format on

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event *dependencies,
                         cl_event *event, cl_int *status) {
  wait_list list = begin_command(queue, blocking, wait_count, dependencies);
  void *mapped = DRIVER(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, list.count,
                                            list.events, event, status);
  end_command(__func__, list, mapped != nullptr, event);
  return mapped;
}

#define FLUSHING_CALL(name, counter, change)                                                                 \
  cl_int name(cl_command_queue queue) {                                                                      \
    add_to_counter(counter, change);                                                                         \
    start_countdowns(queue);                                                                                 \
    return DRIVER(name)(queue);                                                                              \
  }

FLUSHING_CALL(clFlush, "clFlush", 1)
FLUSHING_CALL(clFinish, "clFinish", 1)
FLUSHING_CALL(clReleaseCommandQueue, "live queue", -1)

cl_int clWaitForEvents(cl_uint wait_count, const cl_event *events) {
  for (cl_uint i = 0; i < wait_count; i++) {
    cl_command_queue queue = nullptr;
    clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), (void *)&queue, nullptr);
    start_countdowns(queue);
  }
  add_to_counter(__func__, 1);
  return DRIVER(clWaitForEvents)(wait_count, events);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  add_to_counter(__func__, 1);
  return DRIVER(clSetKernelArg)(kernel, index, size, value);
}

/* Reference counts: the counter "live KIND" is the number of references that the caller has not released. */

#define REFERENCE(name, type, kind, change)                                                                  \
  cl_int name(type object) {                                                                                 \
    add_to_counter("live " kind, change);                                                                    \
    return DRIVER(name)(object);                                                                             \
  }
#define COUNTED(suffix, type, kind)                                                                          \
  REFERENCE(clRetain##suffix, type, kind, 1)                                                                 \
  REFERENCE(clRelease##suffix, type, kind, -1)
#define CREATE(name, type, kind, parameters, arguments)                                                      \
  type name(UNPARENTHESIZE parameters, cl_int *status) {                                                     \
    type object = DRIVER(name)(UNPARENTHESIZE arguments, status);                                            \
    add_to_counter(#name, 1);                                                                                \
    add_to_counter("live " kind, object != nullptr);                                                         \
    return object;                                                                                           \
  }

// clang-format off
REFERENCE(clRetainCommandQueue, cl_command_queue, "queue", 1)
COUNTED(Context, cl_context, "context")
COUNTED(MemObject, cl_mem, "memory")
COUNTED(Sampler, cl_sampler, "sampler")
COUNTED(Program, cl_program, "program")
COUNTED(Kernel, cl_kernel, "kernel")
COUNTED(Event, cl_event, "event")
CREATE(clCreateCommandQueue, cl_command_queue, "queue",
       (cl_context a, cl_device_id b, cl_command_queue_properties c), (a, b, c))
CREATE(clCreateSubBuffer, cl_mem, "memory",
       (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const void *d), (a, b, c, d))
CREATE(clCreateImage, cl_mem, "memory",
       (cl_context a, cl_mem_flags b, const cl_image_format *c, const cl_image_desc *d, void *e), (a, b, c, d, e))
CREATE(clCreateSampler, cl_sampler, "sampler",
       (cl_context a, cl_bool b, cl_addressing_mode c, cl_filter_mode d), (a, b, c, d))
CREATE(clCreateProgramWithSource, cl_program, "program",
       (cl_context a, cl_uint b, const char **c, size_array d), (a, b, c, d))
CREATE(clCreateProgramWithBinary, cl_program, "program",
       (cl_context a, cl_uint b, const cl_device_id *c, size_array d, const unsigned char **e, cl_int *f),
       (a, b, c, d, e, f))
CREATE(clCreateKernel, cl_kernel, "kernel", (cl_program a, const char *b), (a, b))
CREATE(clCreateUserEvent, cl_event, "event", (cl_context a), (a))
// clang-format on

/* Faults */

static atomic_size_t memory_limit = SIZE_MAX, memory_used;
static bool hides_argument_info, has_changed_driver_version, is_killed_during_write;

static void CL_CALLBACK subtract_freed_size(cl_mem, void *size) {
  memory_used -= *(size_t *)size;
  free(size);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
  add_to_counter(__func__, 1);
  if (memory_used + size > memory_limit) {
    if (status) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = DRIVER(clCreateBuffer)(context, flags, size, host, status);
  size_t *recorded_size = buffer ? malloc(sizeof *recorded_size) : nullptr;
  if (!recorded_size) return buffer;
  add_to_counter("live memory", 1);
  memory_used += *recorded_size = size;
  clSetMemObjectDestructorCallback(buffer, subtract_freed_size, recorded_size);
  return buffer;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void *value,
                          size_t *result_size) {
  if (hides_argument_info) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  return DRIVER(clGetKernelArgInfo)(kernel, index, name, size, value, result_size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *result_size) {
  cl_int status = DRIVER(clGetDeviceInfo)(device, name, size, value, result_size);
  if (has_changed_driver_version && name == CL_DRIVER_VERSION && value && status == CL_SUCCESS)
    *(char *)value = '~';
  return status;
}

static int fatal_signal;

static void raise_fatal_signal(int) { raise(fatal_signal); }

/* Tycho opens each anonymous output file with fdopen. The file size limit then kills the process, with the
 * file partly written. */
FILE *fdopen(int descriptor, const char *mode) {
  struct stat status;
  if (is_killed_during_write && fstat(descriptor, &status) == 0 && status.st_nlink == 0)
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
  return DRIVER(fdopen)(descriptor, mode);
}

typedef void(CL_CALLBACK *notify_function)(const char *, const void *, size_t, void *);
static notify_function last_notify;
static void *last_notify_data;

cl_context clCreateContext(const cl_context_properties *properties, cl_uint wait_count,
                           const cl_device_id *devices, notify_function notify, void *data, cl_int *status) {
  cl_context context = DRIVER(clCreateContext)(properties, wait_count, devices, notify, data, status);
  add_to_counter("live context", context != nullptr);
  last_notify = notify;
  last_notify_data = data;
  return context;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* The Lua module */

static int get_counts(lua_State *L) {
  lua_newtable(L);
  for (size_t i = 0; counters[i].name; i++) {
    lua_pushinteger(L, counters[i].value);
    lua_setfield(L, -2, counters[i].name);
  }
  return 1;
}

static int delay_commands(lua_State *L) {
  pthread_t thread;
  seed = (unsigned)luaL_checkinteger(L, 1);
  if (!atomic_exchange(&is_delaying, true) &&
      pthread_create(&thread, nullptr, run_delay_thread, nullptr) == 0)
    pthread_detach(thread);
  return 0;
}

/* limit_memory(bytes) makes allocations fail once they exceed the current usage by `bytes`. */
static int limit_memory(lua_State *L) {
  memory_limit = memory_used + (size_t)luaL_checkinteger(L, 1);
  return 0;
}

static int hide_argument_info(lua_State *) {
  hides_argument_info = true;
  return 0;
}

static int change_driver_version(lua_State *) {
  has_changed_driver_version = true;
  return 0;
}

/* The optional argument is the number of the signal that ends the process; SIGXFSZ by default. */
static int kill_during_write(lua_State *L) {
  fatal_signal = (int)luaL_optinteger(L, 1, 0);
  if (fatal_signal) signal(SIGXFSZ, raise_fatal_signal);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  is_killed_during_write = true;
  return 0;
}

static int configure_mock_from_lua(lua_State *L) {
  luaL_argcheck(L, configure_mock(luaL_checkstring(L, 1)), 1, "unknown setting");
  return 0;
}

static void *call_notify_function(void *text) {
  last_notify(text, nullptr, 0, last_notify_data);
  return nullptr;
}

/* Sends a driver notification to the newest context, from another thread as drivers do. */
static int send_notification(lua_State *L) {
  char text[128];
  pthread_t thread;
  snprintf(text, sizeof text, "%s", luaL_checkstring(L, 1));
  if (last_notify && pthread_create(&thread, nullptr, call_notify_function, text) == 0)
    pthread_join(thread, nullptr);
  return 0;
}

int luaopen_spec_shim(lua_State *L) {
  static const luaL_Reg functions[] = {{"get_counts", get_counts},
                                       {"delay_commands", delay_commands},
                                       {"limit_memory", limit_memory},
                                       {"hide_argument_info", hide_argument_info},
                                       {"change_driver_version", change_driver_version},
                                       {"kill_during_write", kill_during_write},
                                       {"send_notification", send_notification},
                                       {"configure_mock", configure_mock_from_lua},
                                       {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
