#include "lua/interop/embedder.h"

#include <string.h>

bool ty_restricts_disk_access(const tycho_options *options) {
  return options->no_files || options->read_file || options->write_file;
}

/* Returns whether `name` is a cache entry, or a temporary file left by a killed process. */
static bool is_cache_file(const char *name) {
  static const char digits[] = "0123456789abcdef", temporary_prefix[] = ".tycho-";
  if (strncmp(name, temporary_prefix, strlen(temporary_prefix)) == 0) return !strchr(name, '/');
  return strcmp(name + strspn(name, digits), ".program") == 0;
}

/* Options that restrict disk access still permit the cache directory and the cache's own files in it. */
bool ty_is_on_disk(lua_State *L, const char *path) {
  const tycho_options *options = &ty_get_state(L)->options;
  if (!ty_restricts_disk_access(options)) return true;
  const char *directory = options->cache_folder;
  if (!directory || strncmp(path, directory, strlen(directory)) != 0) return false;
  const char *suffix = path + strlen(directory);
  return !*suffix || (*suffix == '/' && is_cache_file(suffix + 1));
}

static int copy_contents(lua_State *L) {
  lua_pushlstring(L, lua_touserdata(L, 1), (size_t)lua_tointeger(L, 2));
  return 1;
}

int ty_read_embedder_file(lua_State *L, const char *path) {
  const tycho_options *options = &ty_get_state(L)->options;
  size_t size = 0;
  const void *contents = options->read_file ? options->read_file(options->user, path, &size) : nullptr;
  if (!contents) {
    lua_pushnil(L);
    lua_pushstring(L, options->read_file ? "No such file" : "this program lets scripts read no files");
    return 2;
  }
  lua_pushcfunction(L, copy_contents);
  lua_pushlightuserdata(L, (void *)contents);
  lua_pushinteger(L, (lua_Integer)size);
  int status = lua_pcall(L, 2, 1, 0);
  if (options->free_file) options->free_file(options->user, contents);
  return status == LUA_OK ? 1 : lua_error(L);
}

/* The strings to concatenate are at stack indices 2 and above. */
int ty_write_embedder_file(lua_State *L, const char *path) {
  const tycho_options *options = &ty_get_state(L)->options;
  if (!options->write_file)
    ty_raise_error(L, CL_INVALID_OPERATION, "cannot write '%s': this program lets scripts write no files",
                   path);
  lua_concat(L, lua_gettop(L) - 1);
  if (!options->write_file(options->user, path, lua_tostring(L, 2), lua_rawlen(L, 2)))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot write '%s': the host program's write_file callback failed",
                   path);
  return 0;
}

static int get_settings(lua_State *L) {
  const tycho_options *options = &ty_get_state(L)->options;
  lua_createtable(L, 0, 2);
  if (options->no_cache)
    lua_pushboolean(L, false);
  else
    lua_pushstring(L, options->cache_folder);
  lua_setfield(L, -2, "cache_folder");
  lua_pushboolean(L, options->log != nullptr);
  lua_setfield(L, -2, "logs");
  return 1;
}

static int log_warning(lua_State *L) {
  ty_log(ty_get_state(L), TYCHO_LOG_WARNING, luaL_checkstring(L, 1));
  return 0;
}

static int set_standalone(lua_State *L) {
  ty_get_state(L)->is_embedded = false;
  return 0;
}

const luaL_Reg ty_embedder_helpers[] = {{"set_standalone", set_standalone},
                                        {"get_settings", get_settings},
                                        {"log_warning", log_warning},
                                        {nullptr, nullptr}};
