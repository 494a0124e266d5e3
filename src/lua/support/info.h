/* OpenCL properties as Lua values. The object is the handle at index 1. */
#ifndef TY_LUA_SUPPORT_INFO_H
#define TY_LUA_SUPPORT_INFO_H

#include "lua/support/handle.h"

/* Pushes the property `name`, or nil if the query fails. Returns false and pushes nothing if there is no such
 * property. */
bool ty_push_property(lua_State *L, const char *name);
/* Adds the names of the type's properties to the table on top, as keys. */
void ty_add_property_names(lua_State *L, const ty_binding *binding);
/* Adds all of a source's properties to the table on top. `index` is as in ty_info_source. */
void ty_add_properties(lua_State *L, const ty_info_source *source, size_t index);
/* Pushes a table of all properties. If `fields` is not null, the table also has the fields that it names. */
int ty_push_info(lua_State *L, size_t index, const char *const *fields);
int ty_get_info(lua_State *L);

/* Pushes one property, or nil. */
void ty_push_property_value(lua_State *L, const ty_info_source *source, const ty_property *property,
                            size_t index);

#endif
