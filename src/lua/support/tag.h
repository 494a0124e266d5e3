/* Identifies the library's userdata. Each starts with the address of a tag, which is faster to compare than a
 * metatable. */
#ifndef TY_LUA_SUPPORT_TAG_H
#define TY_LUA_SUPPORT_TAG_H

#include <lua.h>

extern const char ty_handle_tag;
/* The tags of tokens (type.h). Each is also the token's description in error messages. */
extern const char ty_type_tag[], ty_bits_tag[], ty_scratch_tag[], ty_null_tag[];

/* Returns the userdata at `index` if it has the tag `tag`, and null otherwise. */
static inline void *ty_to_tagged_userdata(lua_State *L, int index, const void *tag) {
  const void **userdata = lua_touserdata(L, index);
  return userdata && lua_rawlen(L, index) >= sizeof tag && *userdata == tag ? userdata : nullptr;
}

/* Returns the tag of the token at `index`, or null if the value is not a token. */
const char *ty_get_token_name(lua_State *L, int index);

#endif
