/* `make test-lua55` includes this file first, because the hosts of the specs call lua_newstate without the
 * hash seed that Lua 5.5 added. */
#define lua_newstate(allocator, user) lua_newstate(allocator, user, 0)
