/* The primitives of cl.default_async and cl.precompile_async. */
#ifndef TY_LUA_PROGRAM_WARM_UP_H
#define TY_LUA_PROGRAM_WARM_UP_H

#include "lua/support/handle.h"

extern const ty_binding ty_driver_start_binding;
extern const luaL_Reg ty_warm_up_helpers[];

#endif
