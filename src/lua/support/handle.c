#include "lua/support/handle.h"

#include <string.h>

#include "memory/host_array.h"

const ty_binding *ty_get_binding(lua_State *L, const ty_class *kind) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, kind);
  lua_rawgeti(L, -1, TY_BINDING_INDEX);
  const ty_binding *binding = lua_touserdata(L, -1);
  lua_pop(L, 2);
  return binding;
}

void ty_raise_handle_error(lua_State *L, int index, const ty_class *kind, const char *what) {
  if (ty_has_class(L, index, kind))
    ty_raise_error(L, kind->invalid_status, "%s%sthe %s has been released", what ? what : "",
                   what ? ": " : "", kind->name);
  ty_raise_error(L, kind->invalid_status, "%s must be %s %s, got %s%s", what ? what : "self",
                 strchr("aeiou", *kind->name) ? "an" : "a", kind->name, ty_describe_value(L, index).text,
                 what ? "" : "; call methods with ':'");
}

ty_handle *ty_check_handle(lua_State *L, int index) {
  ty_handle *handle = ty_to_handle(L, index);
  if (!handle) ty_raise_value_error(L, index, "self", "one of Tycho's objects");
  ty_check_object(L, index, handle->kind, nullptr);
  return handle;
}

void ty_raise_closed_scope_error(lua_State *L) {
  ty_raise_error(L, CL_INVALID_OPERATION, "the running scope has been closed");
}

bool ty_push_scope_handle(lua_State *L, const ty_scope *scope) {
  lua_getiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_SCOPES_VALUE);
  bool is_found = lua_rawgetp(L, -1, scope) != LUA_TNIL;
  lua_remove(L, -2);
  return is_found;
}

ty_handle *ty_push_handle(lua_State *L, const ty_class *kind, int context_source) {
  ty_state *state = ty_get_state(L);
  if (state->is_closed)
    ty_raise_error(L, CL_INVALID_OPERATION, "the Lua state is closing, and all its objects are released");
  if (state->runtime.scope && state->runtime.scope->state == TY_SCOPE_CLOSED) ty_raise_closed_scope_error(L);
  ty_collect_if_needed(L, 0); /* unreachable reads and expressions also occupy memory */
  ty_handle *handle = lua_newuserdatauv(L, sizeof *handle, 2);
  *handle = (ty_handle){.tag = &ty_handle_tag, .kind = kind, .state = state};
  lua_rawgetp(L, LUA_REGISTRYINDEX, kind);
  lua_setmetatable(L, -2);
  if (context_source && ty_to_handle(L, context_source)) {
    lua_getiuservalue(L, context_source, TY_CONTEXT_VALUE);
    lua_setiuservalue(L, -2, TY_CONTEXT_VALUE);
  }
  handle->ref = ty_handle_ref_new(state);
  if (!handle->ref) ty_raise_error(L, CL_OUT_OF_HOST_MEMORY, "not enough host memory");

  return handle;
}

/* The library caches devices and internal objects for all scripts, except for the staging arrays of reads. A
 * nested scope is closed through its parent's `children`. */
static bool is_owned_by_scope(const ty_handle *handle) {
  if (handle->is_internal) return handle->kind == &ty_host_array_class;
  return handle->kind != &ty_device_class && handle->kind != &ty_platform_class &&
         handle->kind != &ty_scope_class;
}

void ty_handle_attach(lua_State *L, ty_handle *handle, void *object) {
  handle->ref->is_counted = !handle->is_internal;
  handle->ref->is_borrowed = handle->is_borrowed;
  ty_state *state = ty_get_state(L);
  ty_handle_ref_attach(state, handle->ref, object);
  ty_scope *scope = state->runtime.scope;
  if (scope && is_owned_by_scope(handle))
    ty_scope_add_member(scope, &scope->handle_refs, &handle->ref->ownership);
}

void ty_handle_release(ty_state *state, ty_handle *handle) {
  if (ty_handle_get_object(handle)) ty_handle_ref_release(state, handle->ref);
}

/* core.get_class_name(value) returns nil unless `value` is a handle, which may be released. */
static int get_class_name(lua_State *L) {
  const ty_handle *handle = ty_to_handle(L, 1);
  lua_pushstring(L, handle ? handle->kind->name : nullptr);
  return 1;
}

static int get_private(lua_State *L) {
  ty_check_handle(L, 1);
  lua_getiuservalue(L, 1, TY_PRIVATE_VALUE);
  return 1;
}

/* core.mark_internal(object) excludes an object that the library owns from cl.stats().objects and from its
 * scope. */
static int mark_internal(lua_State *L) {
  ty_handle *handle = ty_check_handle(L, 1);
  ty_get_state(L)->object_count -= handle->ref->is_counted;
  handle->ref->is_counted = false;
  ty_scope_remove_member(&handle->ref->ownership);
  handle->is_internal = true;
  lua_settop(L, 1);
  return 1;
}

static int mark_shared(lua_State *L) {
  ty_check_handle(L, 1)->is_shared = true;
  lua_settop(L, 1);
  return 1;
}

const luaL_Reg ty_handle_helpers[] = {{"mark_shared", mark_shared},
                                      {"get_class_name", get_class_name},
                                      {"get_private", get_private},
                                      {"mark_internal", mark_internal},
                                      {nullptr, nullptr}};
