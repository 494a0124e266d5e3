/* The binding of command queues. */
#ifndef TY_LUA_RUNTIME_QUEUE_H
#define TY_LUA_RUNTIME_QUEUE_H

#include "lua/support/handle.h"

/* Implements ctx:new_queue. */
int ty_new_queue(lua_State *L);

#endif
