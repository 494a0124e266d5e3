/* Tycho: OpenCL compute for Lua 5.4 and 5.5. docs/embedding.md is the manual for this header.
 *
 * Call these functions on the thread that is using the Lua state. Only tycho_open and the luaopen functions
 * can raise a Lua error. On failure, the other functions return false, NULL or -1 and leave the stack
 * unchanged, and tycho_last_error returns the message. */
#ifndef TYCHO_H
#define TYCHO_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#define TYCHO_VERSION "0.1.0"

#if defined(_WIN32) && defined(TYCHO_BUILD_SHARED)
#define TYCHO_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TYCHO_API __attribute__((visibility("default")))
#else
#define TYCHO_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct lua_State lua_State;

/* These are the types cl_context, cl_command_queue and cl_mem, declared without OpenCL's headers. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the names are OpenCL's. */
typedef struct _cl_context *tycho_cl_context;
typedef struct _cl_command_queue *tycho_cl_queue;
typedef struct _cl_mem *tycho_cl_mem;
/* NOLINTEND(bugprone-reserved-identifier) */

typedef enum { TYCHO_LOG_ERROR, TYCHO_LOG_WARNING } tycho_log_level;

/* A zero field selects the default. Set `size` to sizeof(tycho_options), so that later releases can add
 * fields. */
typedef struct {
  size_t size;
  /* A flag that a signal handler may set. A wait or build that finds the flag set clears it and raises
   * "interrupted!". */
  volatile sig_atomic_t *interrupt;

  /* The first argument of each callback. Callbacks run on the Lua state's thread, and must not use the state
   * or throw an exception. */
  void *user;
  /* If `read_file` or `write_file` is set, scripts access kernel, include, image and array files only through
   * these callbacks. `read_file` returns NULL for a missing file. Tycho copies the contents, then calls
   * `free_file` if it is set. */
  const void *(*read_file)(void *user, const char *path, size_t *size);
  void (*free_file)(void *user, const void *contents);
  bool (*write_file)(void *user, const char *path, const void *contents, size_t size);
  /* Receives compiler warnings, driver notifications, and every error that tycho_last_error reports. */
  void (*log)(void *user, tycho_log_level level, const char *message);

  /* The directory of the program cache. The string is copied, and scripts cannot change the directory. The
   * default is the user's cache directory, or no cache if `read_file` or `write_file` is set. */
  const char *cache_folder;
  /* The maximum device memory, in bytes, of this state's buffers and images. */
  size_t device_quota;

  bool no_files;      /* disables all file access, including the callbacks and the cache */
  bool no_cache;      /* disables the program cache */
  bool no_collection; /* Tycho never runs Lua's collector; scripts must release large objects */

  /* The path of the OpenCL loader, which Tycho loads at its first use. The string is copied. The default is
   * the system's loader. The first loader that loads serves every Lua state of the process. */
  const char *opencl_library;
} tycho_options;

/* Pushes the module "tycho", as `require` expects. */
TYCHO_API int luaopen_tycho(lua_State *L);
/* Pushes the module "tycho.busted", which a spec may require before "tycho". */
TYCHO_API int luaopen_tycho_busted(lua_State *L);

/* Makes `require "tycho"` work. Call it before any script uses Tycho. It loads no driver. `options` may be
 * NULL. Raises a Lua error if memory runs out. */
TYCHO_API void tycho_open(lua_State *L, const tycho_options *options);

/* Returns the error message of the last call, or "". The string is valid until the next call of a tycho_
 * function. */
TYCHO_API const char *tycho_last_error(lua_State *L);

/* Call this once per frame. It flushes the queues, runs the callbacks and coroutines whose events have
 * completed, and advances background builds. It never blocks. Returns the number of callbacks and coroutines
 * that are still pending, or -1 if one raised an error, in which case the others have still run. */
TYCHO_API int tycho_poll(lua_State *L);
/* Like tycho_poll, but starts no further callback or coroutine once `seconds` have passed. It runs at least
 * one that is ready, and the next poll begins with the rest. */
TYCHO_API int tycho_poll_with_budget(lua_State *L, double seconds);

/* Scopes. A scope owns the objects, callbacks, coroutines and tasks that are made while it is entered. */

/* A zero field selects the default. Set `size` to sizeof(tycho_scope_options). */
typedef struct {
  size_t size;
  /* The maximum device memory, in bytes, of the scope and its nested scopes. */
  size_t device_quota;
  /* Receives the error and traceback of each failed callback or coroutine of the scope, instead of `log` and
   * tycho_poll. It must not use the Lua state or throw an exception. */
  void *user;
  void (*on_error)(void *user, const char *message);
} tycho_scope_options;

/* Pushes a new scope, as cl.new_scope does. `options` may be NULL. */
TYCHO_API bool tycho_push_scope(lua_State *L, const tycho_scope_options *options);
/* Enters the scope at stack `index` until the matching tycho_leave_scope. Call a script between the two with
 * lua_pcall or lua_resume, so that an error cannot skip the second call. Pairs may be nested. */
TYCHO_API bool tycho_enter_scope(lua_State *L, int index);
TYCHO_API bool tycho_leave_scope(lua_State *L);
/* Cancels the callbacks, coroutines and tasks of the scope at stack `index`, and releases its objects. */
TYCHO_API bool tycho_close_scope(lua_State *L, int index);

/* Importing host memory */

/* Pushes a host array of cl.default() that uses the `count` elements at `data`, without a copy. `type` is a
 * name such as "float4", or NULL to use the type object on top of the stack. The memory must stay valid until
 * tycho_take_back or lua_close. */
TYCHO_API bool tycho_lend(lua_State *L, void *data, const char *type, size_t count);
TYCHO_API bool tycho_lend_read_only(lua_State *L, const void *data, const char *type, size_t count);
/* Pushes a buffer of cl.default() whose contents are the `count` elements at `data`, on the same terms as
 * tycho_lend. `data` must be a multiple of TYCHO_BUFFER_ALIGNMENT. A CPU device uses the memory in place. */
#define TYCHO_BUFFER_ALIGNMENT 128
TYCHO_API bool tycho_lend_buffer(lua_State *L, void *data, const char *type, size_t count);
/* Returns whether a command is using the memory imported at `data`. The embedding program may access the
 * memory while this is false. It never blocks. */
TYCHO_API bool tycho_is_busy(lua_State *L, const void *data);
/* Waits for the commands that use `data`, and ends the import. Any later use by a script is a Lua error. */
TYCHO_API bool tycho_take_back(lua_State *L, const void *data);

/* Each of these waits for the commands that conflict with the access, and returns the elements of the host
 * array at stack `index`. The pointer is valid until a script runs, or until the next call that takes `L`.
 * Unless `bytes` is NULL, it receives the size of the contents. */
TYCHO_API void *tycho_to_pointer(lua_State *L, int index, size_t *bytes);
TYCHO_API const void *tycho_to_const_pointer(lua_State *L, int index, size_t *bytes);

/* Importing OpenGL objects. The OpenGL context must be current during each of these calls. Tycho restores the
 * OpenGL state that it changes. */

typedef enum { TYCHO_GL_EGL = 1, TYCHO_GL_GLX, TYCHO_GL_WGL } tycho_gl_window_system;

typedef struct {
  /* Returns the address of an OpenGL 3.1 function, including those of OpenGL 1.1. */
  void *(*get_function)(const char *name);
  /* If `context` is set, cl.default() shares it where the device can. Otherwise all three are unused. */
  tycho_gl_window_system window_system;
  void *display; /* the EGLDisplay, Display * or HDC */
  void *context; /* the EGLContext, GLXContext or HGLRC */
} tycho_gl_options;

/* The direction in which an object's contents are passed. With TYCHO_TO_GL, OpenGL must not write the
 * object after the import. With TYCHO_FROM_GL, scripts cannot write it. */
typedef enum { TYCHO_TO_GL = 1, TYCHO_FROM_GL, TYCHO_TO_AND_FROM_GL } tycho_gl_direction;

typedef struct tycho_gl_import tycho_gl_import;

/* Call this before any script uses cl.default(), and after tycho_use_context if you call that. */
TYCHO_API bool tycho_use_gl(lua_State *L, const tycho_gl_options *options);
/* These push a buffer or image of cl.default() for the OpenGL buffer `name`, or for level 0 of the 2D texture
 * `name`. `type` has the same meaning as in tycho_lend. The result is valid until tycho_end_gl_import or
 * lua_close, and the OpenGL object must exist until then. */
TYCHO_API tycho_gl_import *tycho_push_gl_buffer(lua_State *L, unsigned name, const char *type,
                                                tycho_gl_direction direction);
TYCHO_API tycho_gl_import *tycho_push_gl_texture(lua_State *L, unsigned name, tycho_gl_direction direction);
/* Scripts may use the object only between these two calls, and OpenGL only outside them. The first may wait
 * for OpenGL's commands, and the second for the scripts'. */
TYCHO_API bool tycho_acquire_gl(lua_State *L, tycho_gl_import *gl_import);
TYCHO_API bool tycho_release_gl(lua_State *L, tycho_gl_import *gl_import);
/* Returns true if the object is shared through cl_khr_gl_sharing, and false if it is copied. */
TYCHO_API bool tycho_is_gl_shared(const tycho_gl_import *gl_import);
/* Releases the object if it is acquired, and ends the import. Any later use by a script is a Lua error. */
TYCHO_API bool tycho_end_gl_import(lua_State *L, tycho_gl_import *gl_import);

/* Importing OpenCL handles. Tycho retains each handle, and the caller keeps its own reference. */

/* Makes `context` the result of cl.default(), with `queue` as its default queue. `queue` must be in-order. If
 * it is NULL, Tycho creates a queue. */
TYCHO_API bool tycho_use_context(lua_State *L, tycho_cl_context context, tycho_cl_queue queue);
/* These push a buffer or image that wraps a memory object of cl.default()'s context. `type` has the same
 * meaning as in tycho_lend. */
TYCHO_API bool tycho_push_buffer(lua_State *L, tycho_cl_mem buffer, const char *type);
TYCHO_API bool tycho_push_image(lua_State *L, tycho_cl_mem image);

/* Exporting OpenCL handles. Each handle is borrowed from the object at stack `index`. Retain the handle to
 * use it after that object is released. */

/* The object is a context, or any object created from one. */
TYCHO_API tycho_cl_context tycho_to_context(lua_State *L, int index);
/* The object is a queue, or a context, whose default queue is returned. */
TYCHO_API tycho_cl_queue tycho_to_queue(lua_State *L, int index);
/* The object is a buffer or image. A buffer gets a new handle when it grows. Unless `bytes` is NULL, it
 * receives the size of the contents, which may be less than the size of the memory object. */
TYCHO_API tycho_cl_mem tycho_to_mem(lua_State *L, int index, size_t *bytes);

/* Synchronization. Call these before and after the embedding program's own commands on the buffer or image at
 * stack `index`. Neither function blocks. */

/* Makes later commands on `queue` run after the scripts' earlier commands on the memory. */
TYCHO_API bool tycho_begin_access(lua_State *L, int index, tycho_cl_queue queue);
/* Makes the scripts' later commands on the memory run after the commands that are now on `queue`. */
TYCHO_API bool tycho_end_access(lua_State *L, int index, tycho_cl_queue queue);

#ifdef __cplusplus
}
#endif

#endif
