/* Evaluates an expression into a new buffer. */
#ifndef TY_LUA_ARRAY_EVALUATE_H
#define TY_LUA_ARRAY_EVALUATE_H

#include "lua/support/handle.h"

/* Implements array:eval. */
int ty_eval(lua_State *L);
/* Pushes a temporary buffer with the elements of the expression at `index`. Without `is_requested_by_script`,
 * the buffer is an intermediate result, and holds doubles if the expression has flexible precision. */
void ty_push_evaluated(lua_State *L, int index, bool is_requested_by_script);

#endif
