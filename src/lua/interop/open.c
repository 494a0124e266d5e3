/* tycho_open, which applies the embedder's options. */
#include <string.h>

#include "lua/interop/embedder.h"

/* A `size` of 0 means the size of the first released struct, so that options such as no_files still apply. */
#define ORIGINAL_OPTIONS_SIZE (offsetof(tycho_options, no_collection) + sizeof(bool))

static bool has_unknown_options(const tycho_options *options) {
  for (size_t i = sizeof *options; i < options->size; i++)
    if (((const unsigned char *)options)[i]) return true;
  return false;
}

/* Applies the embedder's `options` to `state`, whose userdata is on top of the stack. */
static void apply_options(lua_State *L, ty_state *state, const tycho_options *provided) {
  tycho_options options = {};
  memcpy(&options, provided, ty_min(provided->size ? provided->size : ORIGINAL_OPTIONS_SIZE, sizeof options));
  if (options.no_files) options.read_file = nullptr, options.write_file = nullptr, options.no_cache = true;
  if (options.cache_folder ? !*options.cache_folder : ty_restricts_disk_access(&options))
    options.no_cache = true;
  options.cache_folder = lua_pushstring(L, options.no_cache ? nullptr : options.cache_folder);
  lua_setiuservalue(L, -2, TY_CACHE_DIRECTORY_VALUE);
  options.opencl_library = lua_pushstring(L, options.opencl_library);
  lua_setiuservalue(L, -2, TY_LOADER_PATH_VALUE);
  state->options = options;
  state->runtime.loader_path = options.opencl_library;
  state->runtime.interrupt = options.interrupt;
  state->runtime.quota = options.device_quota ? options.device_quota : SIZE_MAX;
  if (has_unknown_options(provided))
    ty_log(state, TYCHO_LOG_WARNING,
           "tycho_open: some options are newer than version " TYCHO_VERSION
           " of the library, and are ignored");
}

void tycho_open(lua_State *L, const tycho_options *options) {
  int top = lua_gettop(L);
  luaL_checkstack(L, 4, nullptr);
  ty_state *state = ty_push_state(L);
  state->is_embedded = true;
  if (options) apply_options(L, state, options);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, luaopen_tycho);
  lua_setfield(L, -2, "tycho");
  lua_pushcfunction(L, luaopen_tycho);
  lua_call(L, 0, 0);
  lua_settop(L, top);
}
