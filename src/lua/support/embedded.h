/* The library's Lua and kernel files, which the build turns into a table. */
#ifndef TY_LUA_SUPPORT_EMBEDDED_H
#define TY_LUA_SUPPORT_EMBEDDED_H

#include "lua/support/state.h"

typedef struct {
  const char *name; /* a module name such as "tycho.check", or a kernel file name */
  const unsigned char *text;
  size_t size;
} ty_embedded_file;

/* Ends with a null name. */
extern const ty_embedded_file ty_embedded_files[];
/* A hash of all embedded files. */
extern const char ty_embedded_fingerprint[];

/* The prefix of each embedded module's chunk name. */
#define TY_CHUNK_PREFIX "=[tycho]"

/* The registry's key for the library's own `require`, which also finds the private modules. Only C code and
 * the debug library reach the registry. */
#define TY_REQUIRE_KEY "tycho.require"

/* Makes the public modules known to `require`. Pops the module "tycho.core"; the module "tycho" is below it.
 */
void ty_install_modules(lua_State *L);
int ty_get_kernel_source(lua_State *L);

#endif
