/* Calls tycho_open with an in-memory file system and log. */
#include <stdlib.h>
#include <string.h>

#include "host.h"

enum { MAX_FILE_COUNT = 16, LOG_BYTES = 8192 };

typedef struct {
  struct {
    char *path, *contents;
    size_t size;
  } files[MAX_FILE_COUNT];
  int unfreed_file_count;
  char log[LOG_BYTES];
} engine;

static engine engine_state;

static char *copy_bytes(const void *bytes, size_t size) {
  char *result = malloc(size + 1);
  if (!result) abort();
  return memcpy(result, bytes, size);
}

static size_t find_file(const engine *self, const char *path) {
  size_t i = 0;
  while (self->files[i].path && strcmp(self->files[i].path, path) != 0) i++;
  return i;
}

static const void *read_file(void *user, const char *path, size_t *size) {
  engine *self = user;
  size_t i = find_file(self, path);
  if (!self->files[i].path) return nullptr;
  self->unfreed_file_count++;
  return copy_bytes(self->files[i].contents, *size = self->files[i].size);
}

static void free_file(void *user, const void *contents) {
  ((engine *)user)->unfreed_file_count--;
  free((void *)contents);
}

static bool write_file(void *user, const char *path, const void *contents, size_t size) {
  engine *self = user;
  size_t i = find_file(self, path);
  if (i == MAX_FILE_COUNT - 1 || strstr(path, "read-only")) return false;
  if (!self->files[i].path) self->files[i].path = copy_bytes(path, strlen(path) + 1);
  free(self->files[i].contents);
  self->files[i].contents = copy_bytes(contents, self->files[i].size = size);
  return true;
}

static void add_to_log(void *user, tycho_log_level level, const char *message) {
  char *log = ((engine *)user)->log;
  size_t used = strlen(log);
  snprintf(log + used, LOG_BYTES - used, "%s: %s\n", level == TYCHO_LOG_ERROR ? "error" : "warning", message);
}

static bool get_boolean_option(lua_State *L, const char *name) {
  lua_getfield(L, 1, name);
  return lua_toboolean(L, -1);
}

static size_t get_size_option(lua_State *L, const char *name, size_t default_value) {
  return lua_getfield(L, 1, name) == LUA_TNIL ? default_value : (size_t)lua_tointeger(L, -1);
}

/* open([options]) returns the module. `options.size` simulates a program built with another version of
 * tycho.h, and `options.newer` sets a field that only a later version has. */
static int open_tycho(lua_State *L) {
  if (lua_isnoneornil(L, 1)) {
    tycho_open(L, nullptr);
  } else {
    struct {
      tycho_options known;
      size_t newer;
    } newer_options = {{.size = get_size_option(L, "size", sizeof newer_options), .user = &engine_state},
                       get_size_option(L, "newer", 0)};
    tycho_options *options = &newer_options.known;
    if (get_boolean_option(L, "reader")) {
      options->read_file = read_file;
      options->free_file = free_file;
    }
    if (get_boolean_option(L, "writer")) options->write_file = write_file;
    if (get_boolean_option(L, "log")) options->log = add_to_log;
    options->device_quota = get_size_option(L, "device_quota", 0);
    options->no_files = get_boolean_option(L, "no_files");
    options->no_cache = get_boolean_option(L, "no_cache");
    options->no_collection = get_boolean_option(L, "no_collection");
    char directory[1024] = "";
    if (get_boolean_option(L, "cache_folder"))
      snprintf(directory, sizeof directory, "%s", lua_tostring(L, -1));
    options->cache_folder = *directory ? directory : nullptr;
    if (get_boolean_option(L, "opencl_library")) options->opencl_library = lua_tostring(L, -1);
    tycho_open(L, options);
    explicit_bzero(directory, sizeof directory);
  }
  lua_getglobal(L, "require");
  lua_pushliteral(L, "tycho");
  lua_call(L, 1, 1);
  return 1;
}

/* file(path [, contents]) stores `contents` if given, and returns the file's contents or nil. */
static int access_file(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  if (lua_isstring(L, 2)) write_file(&engine_state, path, lua_tostring(L, 2), lua_rawlen(L, 2));
  size_t i = find_file(&engine_state, path);
  if (!engine_state.files[i].path) return 0;
  lua_pushlstring(L, engine_state.files[i].contents, engine_state.files[i].size);
  return 1;
}

static int take_log(lua_State *L) {
  lua_pushstring(L, engine_state.log);
  *engine_state.log = '\0';
  return 1;
}

const luaL_Reg host_settings[] = {
    {"open", open_tycho}, {"file", access_file}, {"take_log", take_log}, {nullptr, nullptr}};

bool host_release_settings(void) {
  for (size_t i = 0; i < MAX_FILE_COUNT; i++) {
    free(engine_state.files[i].path);
    free(engine_state.files[i].contents);
  }
  return engine_state.unfreed_file_count == 0;
}
