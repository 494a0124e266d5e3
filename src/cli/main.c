/* The executable. It creates a Lua state, handles Ctrl-C, and runs lua/tycho/cli/main.lua. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/crash.h"
#include "cli/editor.h"
#include "cli/process.h"
#include "os/executable/interrupt.h"
#include "os/terminal.h"
#include "tycho.h"

/* The maximum time by which a script or queued commands may delay the exit after Ctrl-C. */
constexpr unsigned INTERRUPT_TIMEOUT_SECONDS = 1;

static lua_State *main_state;
static volatile sig_atomic_t has_received_interrupt;

static void raise_interrupt_error(lua_State *L, lua_Debug *) {
  lua_sethook(L, nullptr, 0, 0);
  if (!ty_is_interrupt_pending) return; /* A library wait has already raised the interrupt error. */
  ty_is_interrupt_pending = 0;
  luaL_error(L, "interrupted!");
}

/* Runs in a signal handler, where Lua documents lua_sethook as safe. The hook does not run in a coroutine or
 * during a call of a C function, so in those cases the timeout ends the process. */
static void set_interrupt_hook(void) {
  has_received_interrupt = 1;
  lua_sethook(main_state, raise_interrupt_error, LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT,
              1);
}

static int catch_interrupt(lua_State *L) {
  bool disables_timeout = lua_toboolean(L, 1);
  has_received_interrupt = 0;
  ty_catch_interrupt(set_interrupt_hook, disables_timeout ? 0 : INTERRUPT_TIMEOUT_SECONDS);
  return 0;
}

static int ignore_interrupt(lua_State *) {
  ty_ignore_interrupt();
  return 0;
}

static int was_interrupted(lua_State *L) {
  lua_pushboolean(L, has_received_interrupt);
  return 1;
}

/* Pushes the tycho.cli.Host table, which lua/meta/host.lua documents. */
static void push_host_table(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"catch_interrupt", catch_interrupt},
      {"ignore_interrupt", ignore_interrupt},
      {"was_interrupted", was_interrupted},
      {},
  };
  luaL_newlib(L, functions);
  luaL_setfuncs(L, cli_editor_functions, 0);
  luaL_setfuncs(L, cli_process_functions, 0);
  lua_pushboolean(L, ty_is_standard_input_terminal());
  lua_setfield(L, -2, "is_interactive");
}

/* Takes argc and argv, and returns the exit status. */
static int run_main_module(lua_State *L) {
  int argc = (int)lua_tointeger(L, 1);
  char **argv = lua_touserdata(L, 2);
  luaL_openlibs(L);
  lua_gc(L, LUA_GCGEN, 0, 0);
  tycho_open(L, &(tycho_options){.size = sizeof(tycho_options), .interrupt = &ty_is_interrupt_pending});
  lua_getfield(L, LUA_REGISTRYINDEX, "tycho.require"); /* the `require` that finds private modules */
  lua_pushliteral(L, "tycho.cli.main");
  lua_call(L, 1, 1);
  lua_createtable(L, argc, 1);
  for (int i = 0; i < argc; i++) {
    lua_pushstring(L, argv[i]);
    lua_rawseti(L, -2, i);
  }
  push_host_table(L);
  lua_call(L, 2, 1);
  return 1;
}

int main(int argc, char **argv) {
  cli_enable_crash_reports();
  lua_State *L = main_state = luaL_newstate();
  if (!L) {
    fputs("tycho: not enough memory\n", stderr);
    return EXIT_FAILURE;
  }
  lua_pushcfunction(L, run_main_module);
  lua_pushinteger(L, argc);
  lua_pushlightuserdata(L, argv);
  int status = EXIT_FAILURE;
  if (lua_pcall(L, 2, 1, 0) == LUA_OK)
    status = (int)lua_tointeger(L, -1);
  else
    fprintf(stderr, "tycho: %s\n", lua_tostring(L, -1));
  ty_reset_interrupt_handler();
  bool is_interrupted = has_received_interrupt && status != EXIT_SUCCESS;
  if (is_interrupted) {
    /* lua_close waits for queued commands, which may never finish. */
    fflush(nullptr);
    ty_schedule_interrupted_exit(INTERRUPT_TIMEOUT_SECONDS);
  }
  lua_close(L);
  if (is_interrupted) {
    fflush(nullptr);
    ty_exit_as_interrupted();
  }
  return status;
}
