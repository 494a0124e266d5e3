#include "lua/program/copy_kernel.h"

#include "array/view_copy.h"

void ty_build_copy_kernel(lua_State *L, int index) {
  if (ty_has_copy_kernel(ty_handle_get_object(ty_check_handle(L, index))->context)) return;
  luaL_checkstack(L, 4, nullptr);
  ty_push_lua_function(L, "array.elements", "build_copy_program");
  lua_getiuservalue(L, index, TY_CONTEXT_VALUE);
  lua_call(L, 1, 1);
  ty_raise_unless(L, ty_create_copy_kernel(ty_check_object(L, -1, &ty_program_class, "the program")));
  lua_pop(L, 1);
}
