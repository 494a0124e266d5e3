/* The file callbacks and other settings that the embedder passes to tycho_open. */
#ifndef TY_LUA_INTEROP_EMBEDDER_H
#define TY_LUA_INTEROP_EMBEDDER_H

#include "lua/support/handle.h"

/* Returns whether `options` forbid files, or redirect them to callbacks. */
bool ty_restricts_disk_access(const tycho_options *options);

/* Returns false if the embedder's options forbid or redirect access to `path`. In that case core.read_file
 * and core.write_file use the two functions below. */
bool ty_is_on_disk(lua_State *L, const char *path);
int ty_read_embedder_file(lua_State *L, const char *path);
int ty_write_embedder_file(lua_State *L, const char *path);

extern const luaL_Reg ty_embedder_helpers[];

#endif
