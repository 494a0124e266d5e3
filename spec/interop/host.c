/* Usage: host SCRIPT [ARGUMENT...]
 *
 * An engine with only six standard libraries and a custom allocator. It runs SCRIPT, and fails if Tycho leaks
 * Lua memory, file contents or OpenCL references. */
#include "host.h"

#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

/* A header precedes each block, so that passing a block to plain free() or realloc() is detected. */
typedef union {
  size_t size;
  max_align_t alignment;
} block_header;

static size_t live_bytes;
static lua_Integer allocations_left = -1;

static void *allocate(void *, void *block, size_t old_size, size_t size) {
  block_header *old_header = block ? (block_header *)block - 1 : nullptr;
  size_t previous_size = old_header ? old_header->size : 0;
  if (old_header && previous_size != old_size) abort();
  if (size == 0) {
    live_bytes -= previous_size;
    free(old_header);
    return nullptr;
  }
  if (size > previous_size && allocations_left == 0) return nullptr;
  if (size > previous_size && allocations_left > 0) allocations_left--;
  block_header *new_header = realloc(old_header, sizeof *new_header + size);
  if (!new_header) return nullptr;
  live_bytes += size - previous_size;
  new_header->size = size;
  return new_header + 1;
}

/* call_with_allocation_limit(count, fn, ...) is a pcall in which every allocation after the first `count`
 * fails. */
static int call_with_allocation_limit(lua_State *L) {
  allocations_left = luaL_checkinteger(L, 1);
  int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
  allocations_left = -1;
  lua_pushboolean(L, status == LUA_OK);
  lua_replace(L, 1);
  return lua_gettop(L);
}

static void open_libraries(lua_State *L) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},       {LUA_LOADLIBNAME, luaopen_package},
      {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
      {LUA_MATHLIBNAME, luaopen_math}, {LUA_COLIBNAME, luaopen_coroutine},
  };
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
    luaL_requiref(L, libraries[i].name, libraries[i].func, 1);
    lua_pop(L, 1);
  }
}

static void push_engine(lua_State *L) {
  static const luaL_Reg functions[] = {{"call_with_allocation_limit", call_with_allocation_limit},
                                       {nullptr, nullptr}};
  luaL_newlib(L, functions);
  luaL_setfuncs(L, host_settings, 0);
  luaL_setfuncs(L, host_sharing, 0);
  luaL_setfuncs(L, host_process, 0);
  luaL_setfuncs(L, host_scopes, 0);
}

static int report_failure(const char *message) {
  fprintf(stderr, "%s\n", message);
  return EXIT_FAILURE;
}

int main(int count, char **arguments) {
  lua_State *L = count > 1 ? lua_newstate(allocate, nullptr) : nullptr;
  if (!L) return report_failure("usage: host SCRIPT [ARGUMENT...]");
  open_libraries(L);
  int status = luaL_loadfile(L, arguments[1]);
  if (status == LUA_OK) {
    push_engine(L);
    for (int i = 2; i < count; i++) lua_pushstring(L, arguments[i]);
    status = lua_pcall(L, count - 1, 0, 0);
  }
  if (status != LUA_OK) report_failure(lua_tostring(L, -1));
  lua_close(L);
  if (live_bytes) return report_failure("Lua memory is still allocated");
  if (!host_release_settings()) return report_failure("free_file was not called for a result of read_file");
  if (!host_release_sharing()) return report_failure("an OpenCL handle of the engine is still retained");
  return status == LUA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
