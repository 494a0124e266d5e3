#include "lua/support/info.h"

#include "runtime/query.h"
#include <string.h>

static int64_t read_number(const void *bytes, size_t size) {
  uint32_t value_32;
  int64_t value_64;
  if (size == sizeof value_64) {
    memcpy(&value_64, bytes, sizeof value_64);
    return value_64;
  }
  memcpy(&value_32, bytes, sizeof value_32);
  return value_32;
}

static void append_to_list(lua_State *L) { lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1); }

static void push_words(lua_State *L, const char *text) {
  lua_newtable(L);
  for (size_t length; *(text += strspn(text, " ;")); text += length) {
    length = strcspn(text, " ;");
    lua_pushlstring(L, text, length);
    append_to_list(L);
  }
}

static void push_flags(lua_State *L, const ty_enum *names, int64_t flags) {
  lua_newtable(L);
  for (; names->name; names++)
    if (flags & names->value) {
      lua_pushstring(L, names->name);
      append_to_list(L);
    }
}

static void push_list(lua_State *L, const ty_enum *names, const char *bytes, size_t size) {
  lua_newtable(L);
  for (size_t offset = 0; offset + sizeof(size_t) <= size; offset += sizeof(size_t)) {
    int64_t item = read_number(bytes + offset, sizeof(size_t));
    names ? (void)lua_pushstring(L, ty_enum_get_name(names, item)) : lua_pushinteger(L, item);
    append_to_list(L);
  }
}

static void push_formatted(lua_State *L, const ty_property *property, const char *bytes, size_t size) {
  const ty_enum *names = property->names;
  switch (property->format) {
  case TY_INFO_NUMBER: lua_pushinteger(L, read_number(bytes, size)); break;
  case TY_INFO_BOOLEAN: lua_pushboolean(L, read_number(bytes, size) != 0); break;
  case TY_INFO_TEXT: lua_pushstring(L, bytes); break;
  case TY_INFO_WORDS: push_words(L, bytes); break;
  case TY_INFO_SIZES:
  case TY_INFO_ENUMS: push_list(L, names, bytes, size); break;
  case TY_INFO_ENUM: lua_pushstring(L, ty_enum_get_name(names, (int32_t)read_number(bytes, size))); break;
  case TY_INFO_FLAGS: push_flags(L, names, read_number(bytes, size)); break;
  case TY_INFO_FIRST_FLAG:
    while (names->name && !(names->value & read_number(bytes, size))) names++;
    lua_pushstring(L, names->name);
  }
}

void ty_push_property_value(lua_State *L, const ty_info_source *source, const ty_property *property,
                            size_t index) {
  size_t size = 0;
  cl_int status = ty_query_object(ty_handle_get_object(ty_check_handle(L, 1)), source, index, property->query,
                                  0, nullptr, &size);
  char *bytes = memset(lua_newuserdatauv(L, size + sizeof(int64_t), 0), 0, size + sizeof(int64_t));
  if (status == CL_SUCCESS && size)
    status = ty_query_object(ty_handle_get_object(ty_check_handle(L, 1)), source, index, property->query,
                             size, bytes, nullptr);
  if (ty_is_out_of_memory(status))
    ty_raise_unless(L, ty_check_status(ty_get_runtime(L), status, "give a property"));
  if (status == CL_SUCCESS)
    push_formatted(L, property, bytes, size);
  else if (property->format == TY_INFO_FLAGS)
    lua_newtable(L); /* no flags are set, as for half_fp_config without cl_khr_fp16 */
  else
    lua_pushnil(L);
  lua_remove(L, -2);
}

bool ty_push_property(lua_State *L, const char *name) {
  const ty_binding *binding = ty_get_binding(L, ty_check_handle(L, 1)->kind);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(binding->info) && binding->info[i]; i++)
    for (const ty_property *property = binding->info[i]->properties; property->name; property++)
      if (strcmp(property->name, name) == 0) {
        ty_push_property_value(L, binding->info[i], property, 0);
        return true;
      }
  return false;
}

void ty_add_property_names(lua_State *L, const ty_binding *binding) {
  for (size_t i = 0; i < TY_ARRAY_LENGTH(binding->info) && binding->info[i]; i++)
    for (const ty_property *property = binding->info[i]->properties; property->name; property++) {
      lua_pushboolean(L, true);
      lua_setfield(L, -2, property->name);
    }
}

void ty_add_properties(lua_State *L, const ty_info_source *source, size_t index) {
  for (const ty_property *property = source->properties; property->name; property++) {
    ty_push_property_value(L, source, property, index);
    lua_setfield(L, -2, property->name);
  }
}

int ty_push_info(lua_State *L, size_t index, const char *const *fields) {
  const ty_binding *binding = ty_get_binding(L, ty_check_handle(L, 1)->kind);
  lua_newtable(L);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(binding->info) && binding->info[i]; i++)
    ty_add_properties(L, binding->info[i], index);
  for (; fields && *fields; fields++) {
    lua_getfield(L, 1, *fields);
    lua_setfield(L, -2, *fields);
  }
  return 1;
}

int ty_get_info(lua_State *L) { return ty_push_info(L, 0, nullptr); }
