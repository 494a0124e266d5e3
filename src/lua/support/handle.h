/* A handle is the userdata that represents a core object in Lua. */
#ifndef TY_LUA_SUPPORT_HANDLE_H
#define TY_LUA_SUPPORT_HANDLE_H

#include "lua/support/error.h"
#include "lua/support/function.h"
#include "lua/support/gc_pressure.h"
#include "lua/support/handle_ref.h"
#include "lua/support/tag.h"
#include "opencl/info.h"

/* A read-only field. `push` pushes its value, and may use `object` only until it allocates. The handle is at
 * index 1. */
typedef struct {
  const char *name;
  void (*push)(lua_State *L, void *object);
} ty_getter;

/* The definition of a userdata type. Each list ends with a null name, and may itself be null. */
typedef struct {
  const ty_class *kind;
  const char *prefix; /* precedes method names in error messages */
  const ty_c_function *methods;
  const luaL_Reg *metamethods;
  const ty_lua_function *lua_methods;
  const ty_getter *getters;
  const ty_info_source *info[2];
  void (*summarize)(const void *object, char *text, size_t size); /* writes the detail that tostring shows */
  bool is_array;                                                  /* a buffer or host array */
  /* Pushes a temporary buffer with the elements of the expression at `index`. */
  void (*push_as_buffer)(lua_State *L, int index);
} ty_binding;

typedef struct {
  const void *tag;
  const ty_class *kind;
  const ty_state *state;
  ty_handle_ref *ref; /* null after finalization; dangling after the state closes */
  bool is_internal;   /* left out of cl.stats().objects */
  bool is_borrowed;   /* releasing the handle does not close the object */
  bool is_shared;     /* shared between scripts, so release() does nothing */
  int private_kind;   /* identifies the content of the private user value; a ty_result_kind for events */
} ty_handle;

/* Returns the handle's object, or null if the handle is released. */
static inline ty_object *ty_handle_get_object(const ty_handle *handle) {
  return handle->ref && !handle->state->is_closed ? handle->ref->object : nullptr;
}

/* A handle's user values. The first anchors the context's handle; a context's handle refers to itself. */
enum { TY_CONTEXT_VALUE = 1, TY_PRIVATE_VALUE = 2 };

static inline ty_handle *ty_to_handle(lua_State *L, int index) {
  return ty_to_tagged_userdata(L, index, &ty_handle_tag);
}
static inline bool ty_has_class(lua_State *L, int index, const ty_class *kind) {
  const ty_handle *handle = ty_to_handle(L, index);
  return handle && handle->kind == kind;
}

/* ty_check_object returns the unreleased object of the class `kind` at `index`. Otherwise
 * ty_raise_handle_error names the value as `what`, or as self if `what` is null. */
[[noreturn]] void ty_raise_handle_error(lua_State *L, int index, const ty_class *kind, const char *what);
static inline void *ty_check_object(lua_State *L, int index, const ty_class *kind, const char *what) {
  const ty_handle *handle = ty_to_handle(L, index);
  if (!handle || handle->kind != kind || !ty_handle_get_object(handle))
    ty_raise_handle_error(L, index, kind, what);
  return ty_handle_get_object(handle);
}
static inline void *ty_check_self(lua_State *L, const ty_class *kind) {
  return ty_check_object(L, 1, kind, nullptr);
}
/* Returns the unreleased handle of any class at `index`, or raises. */
ty_handle *ty_check_handle(lua_State *L, int index);

/* Pushes an empty handle in the context of the handle at the index `context_source`, or without a context if
 * that index is 0. */
ty_handle *ty_push_handle(lua_State *L, const ty_class *kind, int context_source);
/* Both functions transfer the caller's reference to `object` to `handle`. The second raises the runtime's
 * error if `object` is null. */
void ty_handle_attach(lua_State *L, ty_handle *handle, void *object);
static inline void ty_handle_attach_or_raise(lua_State *L, ty_handle *handle, void *object) {
  ty_raise_unless(L, object);
  ty_handle_attach(L, handle, object);
}
void ty_handle_release(ty_state *state, ty_handle *handle);

/* Pushes the handle of `scope` and returns true, or pushes nil if `scope` is null or closed. Allocates
 * nothing. */
bool ty_push_scope_handle(lua_State *L, const ty_scope *scope);
[[noreturn]] void ty_raise_closed_scope_error(lua_State *L);

/* The registry maps each class to its metatable, which stores the binding at this index. */
enum { TY_BINDING_INDEX = 1 };
/* Returns the binding that is registered for the class `kind`. Allocates nothing. */
const ty_binding *ty_get_binding(lua_State *L, const ty_class *kind);

extern const luaL_Reg ty_handle_helpers[];

#endif
