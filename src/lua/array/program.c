#include "lua/array/program.h"

#include "lua/command/call.h"

void ty_push_specialization_key(lua_State *L, int index, ty_kernel_key *key) {
  if (!lua_istable(L, index))
    ty_raise_error(L, CL_INVALID_VALUE, "the specialization must be a list, got %s", luaL_typename(L, index));
  luaL_Buffer encoded;
  luaL_buffinit(L, &encoded);
  for (lua_Integer i = 1, count = (lua_Integer)lua_rawlen(L, index); i <= count; i++) {
    int type = lua_rawgeti(L, index, i);
    size_t length = 0;
    const char *text = type == LUA_TSTRING ? lua_tolstring(L, -1, &length) : "";
    const lua_Integer header[] = {type, type == LUA_TSTRING   ? (lua_Integer)length
                                        : type == LUA_TNUMBER ? lua_tointeger(L, -1)
                                                              : lua_toboolean(L, -1)};
    bool is_valid = type == LUA_TSTRING || type <= LUA_TBOOLEAN || lua_isinteger(L, -1);
    lua_pop(L, 1); /* The list keeps `text` alive. */
    if (!is_valid)
      ty_raise_error(L, CL_INVALID_VALUE,
                     "value %d of the specialization must be a string, an integer or a boolean", (int)i);
    luaL_addlstring(&encoded, (const char *)header, sizeof header);
    luaL_addlstring(&encoded, text, length);
  }
  luaL_pushresult(&encoded);
  key->specialization = lua_tolstring(L, -1, &key->specialization_size);
}

static void set_string(lua_State *L, const char *name, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, name);
}

static void set_integer(lua_State *L, const char *name, size_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, name);
}

static void set_boolean(lua_State *L, const char *name, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, name);
}

static const char *get_scalar_name(uint8_t scalar) { return ty_get_builtin_type((ty_scalar)scalar, 1)->name; }

static void push_instruction(lua_State *L, const ty_instruction *instruction) {
  const ty_operation *operation = &ty_operations[instruction->operation];
  lua_newtable(L);
  set_string(L, "operation", operation->name);
  set_integer(L, "component", instruction->component);
  set_string(L, "type", get_scalar_name(instruction->scalar));
  lua_newtable(L);
  lua_newtable(L);
  for (size_t i = 0; i < operation->arity; i++) {
    lua_pushinteger(L, instruction->operands[i] + 1);
    lua_rawseti(L, -3, (lua_Integer)i + 1);
    lua_pushstring(L, get_scalar_name(instruction->operand_scalars[i]));
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_setfield(L, -3, "operand_types");
  lua_setfield(L, -2, "operands");
}

static void push_access(lua_State *L, const ty_access_class *class, size_t id) {
  static const char *const layouts[] = {"contiguous", "broadcast", "reversed", "strided", "transposed"};
  lua_newtable(L);
  set_integer(L, "id", id);
  set_string(L, "layout", layouts[class->layout]);
  set_boolean(L, "has_components", class->has_components);
  set_boolean(L, "is_general", class->is_general);
}

static void push_parameter(lua_State *L, const ty_generated_parameter *parameter) {
  static const char *const roles[] = {"data", "offset", "stride", "extent", "number", "loop_stride"};
  lua_newtable(L);
  set_string(L, "role", roles[parameter->role]);
  set_integer(L, "id", parameter->id);
  set_integer(L, "axis", parameter->axis);
}

/* Pushes a tycho.KernelDescriptor. */
static void push_descriptor(lua_State *L, const ty_fusion *fusion, const ty_indexing *indexing) {
  /* The parameters are listed before an allocation can run a finalizer that releases the nodes. */
  ty_generated_parameter parameters[TY_MAX_GENERATED_PARAMETERS];
  size_t parameter_count = ty_list_generated_parameters(indexing, fusion, parameters);
  lua_newtable(L);
  set_integer(L, "component_count", indexing->key.component_count);
  set_boolean(L, "has_wide_offsets", indexing->key.has_wide_offsets);
  set_integer(L, "group_count", indexing->key.group_count);
#define SET_LIST(name, count, push_item)                                                                     \
  lua_newtable(L);                                                                                           \
  for (size_t i = 0; i < (count); i++) {                                                                     \
    push_item;                                                                                               \
    lua_rawseti(L, -2, (lua_Integer)i + 1);                                                                  \
  }                                                                                                          \
  lua_setfield(L, -2, name)
  SET_LIST("instructions", fusion->instruction_count, push_instruction(L, &fusion->instructions[i]));
  SET_LIST("accesses", indexing->access_count,
           push_access(L, &indexing->key.classes[i], indexing->accesses[i].id));
  SET_LIST("parameters", parameter_count, push_parameter(L, &parameters[i]));
  SET_LIST("ranks", TY_MAX_GROUPS, lua_pushinteger(L, indexing->key.ranks[i]));
#undef SET_LIST
}

static void push_optional(lua_State *L, int index) {
  if (index)
    lua_pushvalue(L, index);
  else
    lua_pushnil(L);
}

void ty_build_array_program(lua_State *L, const ty_kernel_key *key, int specialization_index,
                            int queue_index) {
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  push_descriptor(L, key->fusion, key->indexing);
  ty_push_lua_function(L, "array.specialization", "build");
  lua_getiuservalue(L, 1, TY_CONTEXT_VALUE);
  push_optional(L, queue_index);
  push_optional(L, specialization_index);
  lua_pushvalue(L, -5);
  lua_call(L, 4, 4);
  ty_cached_program cached = {.program = ty_check_object(L, -4, &ty_program_class, "the program"),
                              .group_size = ty_check_size(L, -3, "the group size"),
                              .vector_width = ty_check_size(L, -2, "the vector width"),
                              .span = ty_check_size(L, -1, "the span")};
  ty_raise_unless(L, ty_kernel_cache_add(key, &cached));
}
