/* The functions of core.array that copy views and pack their data. */
#ifndef TY_LUA_ARRAY_VIEW_HELPERS_H
#define TY_LUA_ARRAY_VIEW_HELPERS_H

#include "lua/support/handle.h"

extern const ty_c_function ty_view_helpers[];

#endif
