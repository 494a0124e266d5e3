/* Wrappers for the scope functions of tycho.h, and for the poll with a budget. */
#include <stdio.h>

#include "host.h"

static char last_scope_error[1000];

static void store_scope_error(void *prefix, const char *message) {
  snprintf(last_scope_error, sizeof last_scope_error, "%s%s", (const char *)prefix, message);
}

/* Returns true, or false and the last error. */
static int return_status(lua_State *L, bool ok) {
  lua_pushboolean(L, ok);
  lua_pushstring(L, ok ? nullptr : tycho_last_error(L));
  return 2;
}

/* push_scope([quota]). With a quota, the scope also has an error callback. */
static int push_scope(lua_State *L) {
  tycho_scope_options options = {.size = sizeof options,
                                 .device_quota = (size_t)lua_tointeger(L, 1),
                                 .user = "scope: ",
                                 .on_error = store_scope_error};
  return tycho_push_scope(L, options.device_quota ? &options : nullptr) ? 1 : return_status(L, false);
}

static int enter_scope(lua_State *L) { return return_status(L, tycho_enter_scope(L, -1)); }
static int leave_scope(lua_State *L) { return return_status(L, tycho_leave_scope(L)); }
static int close_scope(lua_State *L) { return return_status(L, tycho_close_scope(L, 1)); }

static int get_scope_error(lua_State *L) {
  lua_pushstring(L, last_scope_error);
  return 1;
}

static int poll_with_budget(lua_State *L) {
  int pending_count = tycho_poll_with_budget(L, luaL_checknumber(L, 1));
  lua_pushinteger(L, pending_count);
  return pending_count < 0 ? return_status(L, false) : 1;
}

const luaL_Reg host_scopes[] = {{"push_scope", push_scope},
                                {"enter_scope", enter_scope},
                                {"leave_scope", leave_scope},
                                {"close_scope", close_scope},
                                {"get_scope_error", get_scope_error},
                                {"poll_with_budget", poll_with_budget},
                                {nullptr, nullptr}};
