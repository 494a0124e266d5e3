#include "lua/support/binding.h"

#include <string.h>

#include "array/expression.h"
#include "array/strided_view.h"
#include "lua/support/info.h"
#include "lua/support/member.h"
#include "lua/support/reader_collection.h"
#include "runtime/context.h"

enum { BINDING_UPVALUE = 3, MEMBERS_UPVALUE = 4 };

static ty_handle *check_own_handle(lua_State *L) {
  const ty_binding *binding = lua_touserdata(L, lua_upvalueindex(BINDING_UPVALUE));
  if (!ty_has_class(L, 1, binding->kind)) ty_raise_handle_error(L, 1, binding->kind, nullptr);
  return lua_touserdata(L, 1);
}

static int release_handle(lua_State *L) {
  ty_handle *handle = check_own_handle(L);
  ty_check_call(L, 1);
  if (handle->is_shared) return 0;
  if (!handle->is_borrowed) ty_collect_readers(L, 1, nullptr);
  ty_runtime *runtime = ty_get_runtime(L);
  /* Closing a context waits for its queues uninterruptibly, so an interruptible wait comes first. */
  if (handle->kind == &ty_context_class && ty_handle_get_object(handle) && runtime->interrupt &&
      !ty_context_finish((ty_context *)ty_handle_get_object(handle)) && runtime->error.code == TY_INTERRUPTED)
    ty_raise_last_error(L);
  ty_handle_release(ty_get_state(L), handle);
  lua_pushnil(L);
  lua_setiuservalue(L, 1, TY_PRIVATE_VALUE);
  return 0;
}

/* The second argument of __close is the error, if any. */
static int close_handle(lua_State *L) {
  lua_settop(L, 1);
  return release_handle(L);
}

static int finalize_handle(lua_State *L) {
  ty_handle *handle = check_own_handle(L);
  ty_handle_ref *ref = handle->ref;
  if (!ref || handle->state->is_closed) return 0;
  handle->ref = nullptr;
  ty_handle_ref_free(ty_get_state(L), ref);
  return 0;
}

int ty_format_handle(lua_State *L) {
  const ty_handle *handle = check_own_handle(L);
  char summary[200] = "released";
  if (ty_handle_get_object(handle)) snprintf(summary, sizeof summary, "%p", (const void *)handle);
  if (ty_handle_get_object(handle) && ty_get_binding(L, handle->kind)->summarize)
    ty_get_binding(L, handle->kind)->summarize(ty_handle_get_object(handle), summary, sizeof summary);
  lua_pushfstring(L, "tycho %s (%s)", handle->kind->name, summary);
  return 1;
}

/* Pushes a table whose keys are the names of the type's methods and fields. */
static void push_member_names(lua_State *L, const ty_binding *binding) {
  lua_newtable(L);
  int names = lua_gettop(L);
  ty_add_property_names(L, binding);
  lua_pushboolean(L, true);
  lua_setfield(L, names, "released");
  lua_rawgetp(L, LUA_REGISTRYINDEX, binding->kind);
  lua_getfield(L, -1, "__index");
  lua_getupvalue(L, -1, MEMBERS_UPVALUE);
  for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, names)) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  lua_settop(L, names);
}

static int raise_unknown_member(lua_State *L, const ty_binding *binding) {
  bool is_array = ty_is_view_class(binding->kind) || binding->kind == &ty_expression_class;
  push_member_names(L, binding);
  if (is_array) push_member_names(L, ty_get_binding(L, &ty_buffer_class));
  return ty_raise_unknown_member(L, 1 + is_array);
}

int ty_index_handle(lua_State *L) {
  lua_settop(L, 2);
  lua_pushvalue(L, 2);
  int type = lua_rawget(L, lua_upvalueindex(MEMBERS_UPVALUE));
  if (type == LUA_TFUNCTION) return 1;
  const ty_handle *handle = check_own_handle(L);
  if (type == LUA_TLIGHTUSERDATA) {
    const ty_getter *getter = lua_touserdata(L, -1);
    getter->push(L, ty_check_self(L, handle->kind));
  } else if (lua_type(L, 2) == LUA_TSTRING && strcmp(lua_tostring(L, 2), "released") == 0) {
    lua_pushboolean(L, !ty_handle_get_object(handle));
  } else if (lua_type(L, 2) == LUA_TSTRING) {
    if (!ty_push_property(L, lua_tostring(L, 2)))
      return raise_unknown_member(L, ty_get_binding(L, handle->kind));
  } else {
    ty_raise_error(L, CL_INVALID_VALUE, "cannot be indexed with %s%s", ty_describe_value(L, 2).text,
                   ty_get_binding(L, handle->kind)->is_array ? "; use read(), or slice(index):item()" : "");
  }
  return 1;
}

static int raise_assignment_error(lua_State *L) {
  ty_raise_error(L, CL_INVALID_OPERATION, "its fields cannot be assigned to, got %s",
                 ty_describe_value(L, 2).text);
}

static void push_context(lua_State *L, void *) { lua_getiuservalue(L, 1, TY_CONTEXT_VALUE); }

void ty_set_metamethods(lua_State *L, const luaL_Reg *functions) {
  lua_rawgeti(L, -2, TY_BINDING_INDEX);
  const ty_binding *binding = lua_touserdata(L, -1);
  lua_pop(L, 1);
  for (; functions && functions->name; functions++) {
    ty_push_state(L);
    lua_pushstring(L, binding->kind->name);
    lua_pushlightuserdata(L, (void *)binding);
    lua_pushvalue(L, -4);
    lua_pushcclosure(L, functions->func, 4);
    lua_setfield(L, -3, functions->name);
  }
}

void ty_set_getters(lua_State *L, const ty_getter *getters) {
  for (; getters && getters->name; getters++) {
    lua_pushlightuserdata(L, (void *)getters);
    lua_setfield(L, -2, getters->name);
  }
}

static void push_members(lua_State *L, const ty_binding *binding) {
  static const ty_getter common_getters[] = {{"context", push_context}, {nullptr, nullptr}};
  lua_newtable(L);
  ty_set_getters(L, common_getters);
  ty_set_getters(L, binding->getters);
  ty_push_state(L);
  lua_pushfstring(L, "%srelease", binding->prefix);
  lua_pushlightuserdata(L, (void *)binding);
  lua_pushcclosure(L, release_handle, 3);
  lua_setfield(L, -2, "release");
  ty_set_functions(L, binding->prefix, binding->methods);
  ty_set_lua_functions(L, binding->prefix, binding->lua_methods);
}

void ty_register_binding(lua_State *L, const ty_binding *binding, ty_binding_extension *extend) {
  static const luaL_Reg common_metamethods[] = {
      {"__gc", finalize_handle},
      {"__close", close_handle},
      {"__tostring", ty_format_handle},
      {"__index", ty_index_handle},
      {"__newindex", raise_assignment_error},
      {nullptr, nullptr},
  };
  lua_newtable(L);
  lua_pushfstring(L, "tycho %s", binding->kind->name);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "__name");
  lua_setfield(L, -2, "__metatable");
  lua_pushlightuserdata(L, (void *)binding);
  lua_rawseti(L, -2, TY_BINDING_INDEX);
  push_members(L, binding);
  ty_set_metamethods(L, common_metamethods);
  ty_set_metamethods(L, binding->metamethods);
  if (extend) extend(L, binding->prefix);
  lua_pop(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, binding->kind);
}
