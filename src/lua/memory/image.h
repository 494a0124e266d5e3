/* The binding of images. */
#ifndef TY_LUA_MEMORY_IMAGE_H
#define TY_LUA_MEMORY_IMAGE_H

#include <lua.h>

/* Implements ctx:image. */
int ty_new_image(lua_State *L);
/* Implements ctx:image_formats. */
int ty_list_image_formats(lua_State *L);

#endif
