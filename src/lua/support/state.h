/* The library's state in one Lua state. Every function that scripts can call is a closure over this state and
 * over the function's name in error messages.
 *
 * Any Lua allocation may run a finalizer, which may release any object. A binding therefore allocates first,
 * and fetches its objects afterwards. Reading options and converting values run Lua code only through
 * table.h, which prevents releases. */
#ifndef TY_LUA_SUPPORT_STATE_H
#define TY_LUA_SUPPORT_STATE_H

#include <lauxlib.h>
#include <lua.h>

#include "interop/embedder.h"
#include "memory/buffer.h"
#include "memory/image.h"
#include "tycho.h"

enum { TY_STRING_METHOD_COUNT = 14, TY_MAX_ENTERED_SCOPES = 64 };

typedef struct {
  ty_runtime runtime;
  tycho_options options;
  ty_embedder embedder;
  ty_link attached_refs, empty_refs; /* the ty_handle_ref of every handle */
  size_t object_count;
  size_t error_count;                /* errors raised so far; selects the next entry of the error records */
  struct ty_watcher_queue *watchers; /* the waiting callbacks, coroutines and tasks */
  ty_scope *outer_scopes[TY_MAX_ENTERED_SCOPES]; /* what each tycho_enter_scope replaced, referenced */
  size_t entered_scope_count;
  size_t dispatch_depth; /* the nesting depth of dispatches of watchers */
  size_t bytes_after_collection, collection_count;
  double time_slice_end;          /* the time at which a background build must yield */
  size_t failure_count;           /* callback and coroutine errors that have not been raised yet */
  struct ty_isolation *isolation; /* the innermost isolated call, or null while a script's code runs */
  const void *string_methods[TY_STRING_METHOD_COUNT]; /* the addresses of the string methods when the module
                                                         was opened */
  bool is_embedded;      /* the process belongs to an embedder, which may run several scripts */
  bool is_error_logged;  /* the current error consists of callback errors that are already logged */
  bool is_in_metamethod; /* a binding is running a table's __index or __len, and holds fetched objects */
  bool is_closed;
} ty_state;

enum { TY_STATE_UPVALUE = 1, TY_NAME_UPVALUE = 2 };

static inline ty_state *ty_get_state(lua_State *L) {
  return lua_touserdata(L, lua_upvalueindex(TY_STATE_UPVALUE));
}
static inline ty_runtime *ty_get_runtime(lua_State *L) { return &ty_get_state(L)->runtime; }

/* Pushes the library's state, and creates it on first use. */
ty_state *ty_push_state(lua_State *L);
/* Like ty_push_state, but never allocates. Pushes nil and returns null if the state does not exist yet. */
ty_state *ty_find_state(lua_State *L);
/* The state's user values, which anchor Lua values for C code. */
enum {
  TY_LAST_ERROR_VALUE = 1,
  TY_CACHE_DIRECTORY_VALUE,
  TY_LOADER_PATH_VALUE,
  TY_FAILURES_VALUE,
  TY_ERROR_RECORDS_VALUE,
  TY_STRING_METATABLE_VALUE,
  TY_SCOPES_VALUE, /* maps the address of each open ty_scope to its handle */
  TY_WATCHERS_VALUE,
  TY_STATE_VALUE_COUNT = TY_WATCHERS_VALUE
};

/* Passes `message` to the embedder's log callback, if there is one. */
void ty_log(const ty_state *state, tycho_log_level level, const char *message);

#endif
