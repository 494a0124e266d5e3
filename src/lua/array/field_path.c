#include "lua/array/field_path.h"

#include "lua/command/call.h"

static bool is_name_equal(const char *text, size_t length, const char *name) {
  return strlen(name) == length && memcmp(text, name, length) == 0;
}

/* Returns the index of the vector component `name` (x, y, z, w, or s0 to sf), or SIZE_MAX. */
static size_t find_component(const char *name, size_t length) {
  const char *letters = length == 1 ? "xyzw" : length == 2 && *name == 's' ? "0123456789abcdef" : nullptr;
  const char *found = letters ? strchr(letters, name[length - 1]) : nullptr;
  return found ? (size_t)(found - letters) : SIZE_MAX;
}

static ty_member check_direct_member(lua_State *L, const ty_type *type, const char *name, size_t length) {
  size_t component = find_component(name, length);
  if (type->kind == TY_VECTOR && component < type->count)
    return (ty_member){type->element, component * type->element->size};
  for (size_t i = 0; type->kind == TY_STRUCT && i < type->count; i++)
    if (is_name_equal(name, length, type->fields[i].name))
      return (ty_member){type->fields[i].type, type->fields[i].offset};
  ty_runtime *runtime = ty_get_runtime(L);
  ty_set_error(runtime, CL_INVALID_VALUE, "%s has no field '%.*s'", type->name, (int)ty_min(length, 60),
               name);
  for (size_t i = 0; type->kind == TY_STRUCT && i < type->count; i++)
    ty_error_append(&runtime->error, "%s %s", i ? "," : "; it has", type->fields[i].name);
  ty_raise_last_error(L);
}

ty_member ty_check_member(lua_State *L, int index, const ty_type *type) {
  ty_member member = {type, 0};
  for (const char *path = ty_check_string(L, index, "the field");; path++) {
    size_t length = strcspn(path, ".");
    ty_member inner = check_direct_member(L, member.type, path, length);
    member = (ty_member){inner.type, member.offset + inner.offset};
    path += length;
    if (!*path) return member;
  }
}
