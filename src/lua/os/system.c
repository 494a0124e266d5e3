/* Binds files, directories, environment variables and hashing, since a Lua state may lack io and os. */
#include <errno.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lua/bindings.h"
#include "lua/interop/embedder.h"
#include "lua/memory/element_file.h"
#include "lua/support/options.h"
#include "os/directory.h"
#include "os/environment.h"
#include "os/file.h"

/* Pushes nil and the description of `error`, which is an errno value. */
static int push_failure(lua_State *L, int error) {
  lua_pushnil(L);
  lua_pushstring(L, strerror(error));
  return 2;
}

/* Reads only regular files. Their size is known in advance, so the buffer is allocated before the file is
 * opened, and no Lua error can leak the open file. */
static int read_file(lua_State *L) {
  const char *path = ty_check_string(L, 1, "the path");
  size_t max_size = (size_t)luaL_optinteger(L, 2, LUA_MAXINTEGER);
  if (!ty_is_on_disk(L, path)) return ty_read_embedder_file(L, path);
  ty_file_status status;
  if (!ty_get_file_status(path, &status)) return push_failure(L, errno);
  if (status.kind != TY_REGULAR_FILE) return push_failure(L, status.kind == TY_DIRECTORY ? EISDIR : EINVAL);
  luaL_Buffer buffer;
  size_t capacity = ty_min(max_size, status.size);
  char *bytes = luaL_buffinitsize(L, &buffer, capacity);
  ty_input_file input;
  if (!ty_input_file_open(&input, path)) return push_failure(L, errno);
  size_t size = ty_input_file_read(&input, bytes, capacity);
  if (!ty_input_file_close(&input)) return push_failure(L, errno);
  luaL_pushresultsize(&buffer, size);
  if (size < max_size) return 1;
  lua_pushnil(L);
  lua_pushinteger(L, (lua_Integer)status.size);
  return 3;
}

static int write_file(lua_State *L) {
  const char *path = ty_check_string(L, 1, "the path");
  for (int i = 2; i <= lua_gettop(L); i++) luaL_checktype(L, i, LUA_TSTRING);
  if (!ty_is_on_disk(L, path)) return ty_write_embedder_file(L, path);
  ty_output_file output;
  bool is_open = ty_output_file_open(&output, path);
  for (int i = 2; is_open && i <= lua_gettop(L); i++)
    ty_output_file_write(&output, lua_tostring(L, i), lua_rawlen(L, i));
  if (!is_open || !ty_output_file_commit(&output))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot write '%s': %s", path, strerror(errno));
  return 0;
}

static const char *check_disk_path(lua_State *L, int index) {
  const char *path = ty_check_string(L, index, "the path");
  if (!ty_is_on_disk(L, path))
    ty_raise_error(L, CL_INVALID_OPERATION, "the embedding program does not allow access to '%s'", path);
  return path;
}

static int make_directory(lua_State *L) {
  const char *path = check_disk_path(L, 1);
  if (!ty_create_directories(path))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot create the directory '%s': %s", path, strerror(errno));
  return 0;
}

/* Returns a key that identifies a regular or missing file on disk, whichever path names it. If the file
 * exists, also returns the number of bytes that a write would replace. Returns nothing for any other kind of
 * path. */
static int identify_file(lua_State *L) {
  const char *path = ty_check_string(L, 1, "the path");
  char target[TY_MAX_PATH];
  if (!ty_is_on_disk(L, path) || !ty_resolve_links(path, target)) return 0;
  ty_file_status status;
  if (ty_get_file_status(target, &status)) {
    if (status.kind != TY_REGULAR_FILE) return 0;
    lua_pushfstring(L, "%I:%I", (lua_Integer)status.volume_id, (lua_Integer)status.file_id);
    lua_pushinteger(L, ty_is_descriptor_path(target) ? 0 : (lua_Integer)status.size);
    return 2;
  }
  char *slash = strrchr(target, '/');
  if (slash) *slash = '\0';
  if (!ty_get_file_status(slash ? target : ".", &status)) {
    lua_pushvalue(L, 1);
    return 1;
  }
  lua_pushfstring(L, "%I:%I/%s", (lua_Integer)status.volume_id, (lua_Integer)status.file_id,
                  slash ? slash + 1 : target);
  return 1;
}

/* Takes a ty_directory as light userdata, and returns the list of its entries. */
static int collect_entries(lua_State *L) {
  ty_directory *directory = lua_touserdata(L, 1);
  lua_newtable(L);
  lua_Integer count = 0;
  for (ty_directory_entry entry; ty_directory_read(directory, &entry);) {
    lua_createtable(L, 0, 3);
    lua_pushstring(L, entry.name);
    lua_setfield(L, -2, "name");
    lua_pushinteger(L, (lua_Integer)entry.size);
    lua_setfield(L, -2, "size");
    lua_pushnumber(L, entry.modification_time);
    lua_setfield(L, -2, "modified");
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

/* Returns a list of { name, size, modified } for the regular files. */
static int list_directory(lua_State *L) {
  ty_directory *directory = ty_directory_open(check_disk_path(L, 1));
  if (!directory) return push_failure(L, errno);
  lua_pushcfunction(L, collect_entries);
  lua_pushlightuserdata(L, directory);
  int status = lua_pcall(L, 1, 1, 0);
  ty_directory_close(directory);
  return status == LUA_OK ? 1 : lua_error(L);
}

static int remove_file(lua_State *L) {
  ty_remove_file(check_disk_path(L, 1));
  return 0;
}

static int touch_file(lua_State *L) {
  ty_update_modification_time(check_disk_path(L, 1));
  return 0;
}

/* An empty variable counts as unset. */
static int get_environment_variable(lua_State *L) {
  const char *value = ty_get_environment_variable(luaL_checkstring(L, 1));
  lua_pushstring(L, value && *value ? value : nullptr);
  return 1;
}

static int is_windows(lua_State *L) {
  lua_pushboolean(L, LUA_DIRSEP[0] == '\\');
  return 1;
}

/* Returns the 128-bit XXH3 hash of a string, as 32 hexadecimal digits. */
static int compute_hash(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  XXH128_hash_t digest = XXH3_128bits(bytes, size);
  char digits[33];
  snprintf(digits, sizeof digits, "%016llx%016llx", (unsigned long long)digest.high64,
           (unsigned long long)digest.low64);
  lua_pushstring(L, digits);
  return 1;
}

const luaL_Reg ty_system_helpers[] = {
    {"read_file", read_file},
    {"new_chunk", ty_new_chunk},
    {"read_elements", ty_read_elements},
    {"write_elements", ty_write_elements},
    {"identify_file", identify_file},
    {"write_file", write_file},
    {"make_directory", make_directory},
    {"list_directory", list_directory},
    {"remove_file", remove_file},
    {"touch_file", touch_file},
    {"getenv", get_environment_variable},
    {"is_windows", is_windows},
    {"compute_hash", compute_hash},
    {},
};
