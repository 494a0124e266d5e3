/* Binds child processes and the process's environment, for --watch and --check. */
#include "cli/process.h"

#include <errno.h>

#include "cli/object.h"
#include "os/clock.h"
#include "os/executable/child_process.h"
#include "os/executable/process.h"

#define CHILD_TYPE_NAME "tycho child"
constexpr size_t READ_BUFFER_SIZE = 65536;

static int close_child(lua_State *L) {
  ty_child_process_close(luaL_checkudata(L, 1, CHILD_TYPE_NAME));
  return 0;
}

static int read_output(lua_State *L) {
  ty_child_process *child = luaL_checkudata(L, 1, CHILD_TYPE_NAME);
  char output[READ_BUFFER_SIZE];
  size_t size = ty_child_process_read(child, output, sizeof output, luaL_checknumber(L, 2));
  lua_pushlstring(L, output, size);
  if (size > 0 || child->is_running) return 1;
  lua_pushinteger(L, child->exit_status);
  lua_pushstring(L, ty_child_process_describe_signal(child));
  return 3;
}

/* Pushes a null-terminated array of pointers to the strings of the list at `index`, which owns them. */
static char **push_argument_vector(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  size_t count = lua_rawlen(L, index);
  char **arguments = lua_newuserdatauv(L, (count + 1) * sizeof *arguments, 0);
  for (size_t i = 0; i < count; i++) {
    luaL_argexpected(L, lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING, index, "strings");
    arguments[i] = (char *)lua_tostring(L, -1);
    lua_pop(L, 1);
  }
  arguments[count] = nullptr;
  return arguments;
}

static int spawn_child(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"read_output", read_output}, {"__close", close_child}, {"__gc", close_child}, {}};
  int descriptor = (int)luaL_checkinteger(L, 2);
  char **arguments = push_argument_vector(L, 1);
  if (!arguments[0]) return luaL_argerror(L, 1, "expected a program name, got an empty list");
  ty_child_process *child = cli_push_object(L, CHILD_TYPE_NAME, sizeof *child, methods);
  if (!ty_child_process_start(child, arguments, descriptor))
    return luaL_error(L, "cannot start %s: %s", arguments[0], strerror(errno));
  return 1;
}

static int sleep_seconds(lua_State *L) {
  ty_sleep(luaL_checknumber(L, 1));
  return 0;
}

static int set_environment_variable(lua_State *L) {
  const char *name = luaL_checkstring(L, 1), *value = luaL_optstring(L, 2, nullptr);
  if (!ty_set_environment_variable(name, value))
    return luaL_error(L, "cannot set the environment variable %s: %s", name, strerror(errno));
  return 0;
}

static int get_executable_path(lua_State *L) {
  char path[TY_MAX_PATH];
  if (!ty_get_executable_path(path))
    return luaL_error(L, "cannot find the path of the executable: %s", strerror(errno));
  lua_pushstring(L, path);
  return 1;
}

const luaL_Reg cli_process_functions[] = {
    {"spawn", spawn_child},
    {"sleep", sleep_seconds},
    {"setenv", set_environment_variable},
    {"get_executable_path", get_executable_path},
    {},
};
