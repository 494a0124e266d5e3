#include "lua/support/tag.h"

#include "base/size.h"

const char ty_handle_tag;
const char ty_type_tag[] = "a type", ty_bits_tag[] = "a bit pattern", ty_scratch_tag[] = "local memory",
           ty_null_tag[] = "cl.null";

static const char *const tags[] = {ty_type_tag, ty_bits_tag, ty_scratch_tag, ty_null_tag};

const char *ty_get_token_name(lua_State *L, int index) {
  for (size_t i = 0; i < TY_ARRAY_LENGTH(tags); i++)
    if (ty_to_tagged_userdata(L, index, tags[i])) return tags[i];
  return nullptr;
}
