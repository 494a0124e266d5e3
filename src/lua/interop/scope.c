/* The functions of tycho.h for scopes. */
#include "lua/runtime/scope.h"

#include <string.h>

#include "lua/interop/entry.h"

/* The stack of an entry point's body. */
enum { REQUEST = 1, SCOPE };

/* A scope's `on_error`. Upvalue 1 is a copy of its tycho_scope_options. */
static int forward_error(lua_State *L) {
  const tycho_scope_options *options = lua_touserdata(L, lua_upvalueindex(1));
  options->on_error(options->user, lua_tostring(L, 1));
  return 0;
}

static int push_scope(lua_State *L) {
  const tycho_scope_options *provided = lua_touserdata(L, REQUEST);
  tycho_scope_options options = {};
  if (provided && provided->size < offsetof(tycho_scope_options, on_error) + sizeof options.on_error)
    ty_raise_error(L, CL_INVALID_VALUE, "'size' must be sizeof(tycho_scope_options), got %zu",
                   provided->size);
  if (provided) memcpy(&options, provided, ty_min(provided->size, sizeof options));
  if (options.on_error) {
    memcpy(lua_newuserdatauv(L, sizeof options, 0), &options, sizeof options);
    lua_pushcclosure(L, forward_error, 1);
  } else {
    lua_pushnil(L);
  }
  ty_push_new_scope(L, options.device_quota ? options.device_quota : SIZE_MAX);
  return 1;
}

bool tycho_push_scope(lua_State *L, const tycho_scope_options *options) {
  static const ty_entry_point entry = {"tycho_push_scope", push_scope, 1};
  return ty_call_protected(L, &entry, (void *)options, 0);
}

static int enter_scope(lua_State *L) {
  ty_state *state = ty_get_state(L);
  ty_scope *scope = ty_check_open_scope(L, SCOPE, "the value");
  if (state->entered_scope_count == TY_MAX_ENTERED_SCOPES)
    ty_raise_error(L, CL_INVALID_OPERATION, "%d scopes are already entered; call tycho_leave_scope",
                   TY_MAX_ENTERED_SCOPES);
  state->outer_scopes[state->entered_scope_count++] = ty_enter_scope(&state->runtime, scope);
  return 0;
}

bool tycho_enter_scope(lua_State *L, int index) {
  static const ty_entry_point entry = {"tycho_enter_scope", enter_scope, 0};
  return ty_call_protected(L, &entry, nullptr, index);
}

static int raise_unmatched_leave(lua_State *L) {
  ty_raise_error(L, CL_INVALID_OPERATION, "there is no matching tycho_enter_scope");
}

/* Allocates nothing if it succeeds, so that a lack of memory cannot keep a scope current. */
bool tycho_leave_scope(lua_State *L) {
  static const ty_entry_point entry = {"tycho_leave_scope", raise_unmatched_leave, 0};
  if (!lua_checkstack(L, 1)) return false;
  ty_state *state = ty_find_state(L);
  lua_pop(L, 1);
  if (!state || !state->entered_scope_count) return ty_call_protected(L, &entry, nullptr, 0);
  ty_leave_scope(&state->runtime, state->outer_scopes[--state->entered_scope_count]);
  return true;
}

static int close_scope(lua_State *L) {
  ty_close_scope(L, SCOPE, "the value");
  return 0;
}

bool tycho_close_scope(lua_State *L, int index) {
  static const ty_entry_point entry = {"tycho_close_scope", close_scope, 0};
  return ty_call_protected(L, &entry, nullptr, index);
}
