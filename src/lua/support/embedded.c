#include "lua/support/embedded.h"

#include <string.h>

#include "lua/support/error.h"
#include "lua/support/isolation.h"

/* The embedded modules that scripts may require. */
static const char *const public_modules[] = {"tycho.busted"};

static const ty_embedded_file *find_file(const char *name) {
  const ty_embedded_file *file = ty_embedded_files;
  while (file->name && strcmp(file->name, name) != 0) file++;
  return file->name ? file : nullptr;
}

/* The `require` of the library's modules. It caches them in upvalue 1, because they hold state and tools such
 * as busted reset package.loaded. Upvalue 2 is their environment. */
static int require_module(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  lua_settop(L, 1);
  if (lua_getfield(L, lua_upvalueindex(1), name) != LUA_TNIL) return 1;

  const ty_embedded_file *file = find_file(name);
  if (!file && strncmp(name, "tycho.", strlen("tycho.")) == 0)
    return luaL_error(L, "module '%s' not found in the library", name);
  if (!file) {
    lua_getglobal(L, "require");
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    return 1;
  }
  const char *chunk_name = lua_pushfstring(L, TY_CHUNK_PREFIX " %s", name + strlen("tycho."));
  if (luaL_loadbufferx(L, (const char *)file->text, file->size, chunk_name, "t") != LUA_OK)
    return lua_error(L);
  lua_pushvalue(L, lua_upvalueindex(2));
  lua_setupvalue(L, -2, 1);
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, lua_upvalueindex(1), name);
  return 1;
}

/* Pushes a copy of the standard library `name`, or an empty table if the host has not opened it. */
static void push_library_copy(lua_State *L, const char *name) {
  lua_newtable(L);
  int copy = lua_gettop(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  if (lua_getfield(L, -1, name) == LUA_TTABLE || lua_getglobal(L, name) == LUA_TTABLE)
    for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, copy)) {
      lua_pushvalue(L, -2);
      lua_insert(L, -2);
    }
  lua_settop(L, copy);
}

/* Pushes the environment of the library's modules. It has copies of the globals that they use, because a host
 * may change or remove the originals. Only the executable's commands and the busted helpers read other
 * globals, through __index. */
static void push_environment(lua_State *L) {
  static const char *const functions[] = {"assert", "error",  "getmetatable", "ipairs",   "next",
                                          "pairs",  "pcall",  "rawequal",     "rawget",   "rawlen",
                                          "rawset", "select", "setmetatable", "tonumber", "tostring",
                                          "type",   "xpcall"};
  static const char *const libraries[] = {"coroutine", "math", "string", "table"};
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  lua_newtable(L);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(functions); i++) {
    lua_getglobal(L, functions[i]);
    lua_setfield(L, -2, functions[i]);
  }
  for (size_t i = 0; i < TY_ARRAY_LENGTH(libraries); i++) {
    push_library_copy(L, libraries[i]);
    lua_setfield(L, -2, libraries[i]);
  }
  lua_getfield(L, -1, "string");
  ty_save_string_methods(L);
  lua_createtable(L, 0, 1);
  lua_pushglobaltable(L);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}

/* The loader of the module that upvalue 1 names. It ignores its arguments, which a script could choose. */
static int load_public_module(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, TY_REQUIRE_KEY);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_call(L, 1, 1);
  return 1;
}

void ty_install_modules(lua_State *L) {
  lua_newtable(L);
  lua_insert(L, -2);
  lua_setfield(L, -2, "tycho.core");
  lua_pushvalue(L, -2);
  lua_setfield(L, -2, "tycho");
  push_environment(L);
  lua_pushvalue(L, -1);
  lua_insert(L, -3);
  lua_pushcclosure(L, require_module, 2); /* environment, require */
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "require");

  lua_setfield(L, LUA_REGISTRYINDEX, TY_REQUIRE_KEY);

  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(public_modules); i++) {
    lua_pushstring(L, public_modules[i]);
    lua_pushcclosure(L, load_public_module, 1);
    lua_setfield(L, -2, public_modules[i]);
  }
  lua_pop(L, 2);
}

int ty_get_kernel_source(lua_State *L) {
  const ty_embedded_file *file = find_file(luaL_checkstring(L, 1));
  if (!file) ty_raise_error(L, CL_INVALID_VALUE, "no kernel file '%s'", lua_tostring(L, 1));
  lua_pushlstring(L, (const char *)file->text, file->size);
  return 1;
}
