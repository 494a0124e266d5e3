/* The functions of the table `engine`, which host.c passes to a spec's script. */
#ifndef SPEC_INTEROP_HOST_H
#define SPEC_INTEROP_HOST_H

#include <lauxlib.h>

#include "tycho.h"

/* Functions that call tycho_open, and that access the engine's in-memory files and log. */
extern const luaL_Reg host_settings[];
/* Wrappers for the other functions of tycho.h, and for the engine's own OpenCL calls. */
extern const luaL_Reg host_sharing[];
/* Functions that set and describe the process's signals, locale and floating-point environment. */
extern const luaL_Reg host_process[];
/* Wrappers for the scope functions of tycho.h. */
extern const luaL_Reg host_scopes[];

/* Call these after lua_close. They free the engine's resources, and return whether Tycho had released all of
 * its references to them. */
[[nodiscard]] bool host_release_settings(void);
[[nodiscard]] bool host_release_sharing(void);

#endif
