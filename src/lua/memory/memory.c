#include "lua/memory/memory.h"

#include <stdio.h>
#include <string.h>

#include "command/recording.h"
#include "lua/bindings.h"

void ty_adopt_new_memory(lua_State *L, ty_handle *handle, void *root, bool has_contents) {
  ty_memory *memory = root;
  if (memory && ty_get_recording(memory->object.context)) handle->is_borrowed = true;
  if (memory && has_contents) ty_mark_new_in_recording(memory);
  ty_handle_attach_or_raise(L, handle, root);
}

void ty_push_element_type(lua_State *L, void *memory) {
  lua_pushstring(L, ((ty_memory *)memory)->type->name);
}
void ty_push_bytes(lua_State *L, void *memory) {
  ty_raise_unless(L, ty_guard_length(memory));
  lua_pushinteger(L, (lua_Integer)ty_memory_get_bytes(memory));
}
void ty_push_offset(lua_State *L, void *memory) {
  lua_pushinteger(L, (lua_Integer)((ty_memory *)memory)->offset);
}
void ty_push_access(lua_State *L, void *memory) {
  lua_pushstring(L, ty_enum_get_name(ty_access_names, ((ty_memory *)memory)->access));
}

int ty_get_length(lua_State *L) {
  const ty_memory *memory =
      ty_check_self(L, ty_has_class(L, 1, &ty_host_array_class) ? &ty_host_array_class : &ty_buffer_class);
  if (memory->root->object.is_released) ty_raise_unless(L, ty_check_memory(memory, memory->object.context));
  ty_raise_unless(L, ty_guard_length(memory));
  lua_pushinteger(L, (lua_Integer)memory->count);
  return 1;
}

void ty_summarize_shaped(const ty_type *type, const ty_shape *shape, char *text, size_t size) {
  ty_shape_text extents = ty_format_shape(shape);
  /* The text of the extents is that of the shape without its braces and their spaces. */
  snprintf(text, size, "%s[%.*s]", type->name, shape->rank ? (int)strlen(extents.text) - 4 : 0,
           extents.text + 2);
}

void ty_summarize_array(const void *array, char *text, size_t size) {
  const ty_memory *memory = array;
  ty_shape shape = ty_is_host_array(memory) ? ty_make_flat_shape(memory->count) : ty_buffer_get_shape(array);
  ty_summarize_shaped(memory->type, &shape, text, size);
}
