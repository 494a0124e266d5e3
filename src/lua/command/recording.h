/* The binding of recordings. */
#ifndef TY_LUA_COMMAND_RECORDING_H
#define TY_LUA_COMMAND_RECORDING_H

#include <lua.h>

/* Appends the value on top of the stack to the list `list_name` of the active recording, in the context of
 * the handle at index 1. */
void ty_annotate_recording(lua_State *L, const char *list_name);

#endif
