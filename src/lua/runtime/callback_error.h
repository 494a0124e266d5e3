/* The errors of callbacks and spawned coroutines. Each goes to the `on_error` of its nearest scope that has
 * one. Otherwise it goes to the host's log at once, and is kept until a call raises it. */
#ifndef TY_LUA_RUNTIME_CALLBACK_ERROR_H
#define TY_LUA_RUNTIME_CALLBACK_ERROR_H

#include "lua/support/state.h"

/* A message handler that returns a list of the error value and its traceback. */
int ty_capture_callback_error(lua_State *L);
/* Reports an error of the current scope. Its argument is the result of ty_capture_callback_error, or the
 * message of a memory error. */
int ty_report_captured_error(lua_State *L);
/* Reports an error of the current scope. Pops the error value and its traceback. */
void ty_report_callback_error(lua_State *L);
/* Raises one error that combines the kept errors of the current scope and its nested scopes, if there are
 * any, and clears them. */
void ty_raise_callback_errors(lua_State *L);

#endif
