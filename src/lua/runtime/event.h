#ifndef TY_LUA_RUNTIME_EVENT_H
#define TY_LUA_RUNTIME_EVENT_H

#include "lua/runtime/event_result.h"

/* Implements ctx:user_event. */
int ty_new_user_event(lua_State *L);

#endif
