#include "lua/runtime/event_result.h"

#include "command/host_access.h"
#include "lua/memory/nested.h"
#include "memory/host_array.h"

void ty_set_event_result(lua_State *L, int event, ty_result_kind kind) {
  ty_to_handle(L, event)->private_kind = (int)kind;
  lua_setiuservalue(L, event, TY_PRIVATE_VALUE);
}

/* The staging array is on top of the stack. A recorded read refills it on every run, so the decoded table is
 * then not cached. */
static int push_staged_result(lua_State *L, int event) {
  bool is_recorded = ((const ty_event *)ty_check_object(L, event, &ty_event_class, nullptr))->is_recorded;
  ty_handle *staging = lua_touserdata(L, -1);
  ty_host_array *host = ty_check_object(L, -1, &ty_host_array_class, nullptr);
  ty_raise_unless(L, ty_host_array_acquire(host, TY_READ));
  ty_push_staged_elements(L, staging);
  if (is_recorded) return 1;
  ty_handle_release(ty_get_state(L), staging);
  lua_pushvalue(L, -1);
  ty_set_event_result(L, event, TY_PLAIN_RESULT);
  return 1;
}

static int unpack_results(lua_State *L) {
  int packed = lua_gettop(L);
  lua_getfield(L, packed, "n");
  int count = (int)lua_tointeger(L, -1);
  luaL_checkstack(L, count, nullptr);
  for (int i = 1; i <= count; i++) lua_rawgeti(L, packed, i);
  return count;
}

int ty_push_event_result(lua_State *L, int event) {
  bool ok = ty_event_wait(ty_check_event(L, event), TY_NO_DEADLINE);
  ty_event_release_if_complete(ty_check_event(L, event));
  ty_result_kind kind = (ty_result_kind)ty_to_handle(L, event)->private_kind;
  lua_getiuservalue(L, event, TY_PRIVATE_VALUE);
  if (kind == TY_LUA_FAILURE) return lua_error(L);
  ty_raise_unless(L, ok);
  if (kind == TY_STAGED_RESULT) return push_staged_result(L, event);
  return kind == TY_PACKED_RESULT ? unpack_results(L) : 1;
}

int ty_get_event_result(lua_State *L) { return ty_push_event_result(L, 1); }
