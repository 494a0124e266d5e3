#include "lua/support/state.h"
#include "memory/pool.h"

#include "array/subsystem.h"
#include "command/subsystem.h"
#include "lua/support/handle_ref.h"
#include "program/build.h"

static const char state_key;

static const ty_subsystems subsystems = {
    [TY_MEMORY_SUBSYSTEM] = &ty_memory_subsystem,
    [TY_PROGRAM_SUBSYSTEM] = &ty_program_subsystem,
    [TY_COMMAND_SUBSYSTEM] = &ty_command_subsystem,
    [TY_ARRAY_SUBSYSTEM] = &ty_array_subsystem,
};

/* The state is created before any object, so it is finalized after all of them. It also releases the objects
 * that finalizers create during lua_close. */
static int close_state(lua_State *L) {
  ty_state *state = lua_touserdata(L, 1);
  while (state->entered_scope_count)
    ty_leave_scope(&state->runtime, state->outer_scopes[--state->entered_scope_count]);
  ty_leave_scope(&state->runtime, nullptr);
  ty_close_handles(state);
  ty_embedder_close(&state->embedder);
  ty_runtime_close(&state->runtime);
  state->is_closed = true;
  return 0;
}

ty_state *ty_find_state(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
  return lua_touserdata(L, -1);
}

ty_state *ty_push_state(lua_State *L) {
  ty_state *state = ty_find_state(L);
  if (state) return state;
  lua_pop(L, 1);
  state = lua_newuserdatauv(L, sizeof *state, TY_STATE_VALUE_COUNT);
  *state = (ty_state){};
  ty_runtime_init(&state->runtime, subsystems);
  ty_list_init(&state->attached_refs);
  ty_list_init(&state->empty_refs);
  ty_list_init(&state->embedder.host_imports);
  lua_newtable(L);
  lua_setiuservalue(L, -2, TY_ERROR_RECORDS_VALUE);
  lua_newtable(L);
  lua_setiuservalue(L, -2, TY_SCOPES_VALUE);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_state);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
  return state;
}

void ty_log(const ty_state *state, tycho_log_level level, const char *message) {
  if (state->options.log) state->options.log(state->options.user, level, message);
}
