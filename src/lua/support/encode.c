#include "lua/support/encode.h"

#include <string.h>

#include "base/scalar.h"
#include "lua/support/complex.h"
#include "lua/support/table.h"
#include "os/float_environment.h"

/* Values are popped in batches, which saves a call for each. */
enum { BATCH_SIZE = 16, STACK_SLOTS_PER_LEVEL = BATCH_SIZE + 4 };

/* Checking every key of a vector's table doubles the encoding time. After this many elements of a list, the
 * encoder checks only that lua_next gives no key after the last component. That still detects every extra key
 * of a table made by a constructor. */
enum { FULLY_CHECKED_ELEMENT_COUNT = 1024 };

typedef enum { FULL_KEY_CHECK, FINAL_KEY_CHECK } key_check;

#define SET_ERROR(L, ...) ty_fail(ty_get_runtime(L), CL_INVALID_ARG_VALUE, __VA_ARGS__)
#define GET_MESSAGE(L) ty_get_runtime(L)->error.message

bool ty_prefix_error(lua_State *L, const char *name) {
  ty_runtime *runtime = ty_get_runtime(L);
  return ty_fail(runtime, runtime->error.code, "%s%s", name, runtime->error.message);
}

static bool set_type_error(lua_State *L, int index, const ty_type *type) {
  return SET_ERROR(L, " is %s, got %s", type->name, ty_describe_value(L, index).text);
}

/* Handles bit patterns, booleans, ulongs above the int64 range, and errors. */
static bool encode_scalar_slow_path(lua_State *L, int index, const ty_type *type,
                                    unsigned char *destination) {
  ty_scalar scalar = type->scalar;
  const ty_token *pattern = ty_to_tagged_userdata(L, index, ty_bits_tag);
  if (pattern) {
    /* A negative integer represents the bit pattern of its low bits. */
    uint64_t high_bits = type->size < 8 ? (uint64_t)((int64_t)pattern->number >> (8 * type->size - 1)) : 0;
    if (high_bits > 1 && high_bits != UINT64_MAX)
      return SET_ERROR(L, " is %s, got the bit pattern 0x%llx, which is too wide", type->name,
                       (unsigned long long)pattern->number);
    ty_store_bits(destination, pattern->number, type->size);
    return true;
  }
  if (lua_isboolean(L, index)) {
    int value = lua_toboolean(L, index);
    if (ty_scalar_is_floating_point(scalar))
      ty_store_float(destination, value, scalar);
    else
      ty_store_bits(destination, (uint64_t)value, type->size);
    return true;
  }
  if (lua_type(L, index) != LUA_TNUMBER) return set_type_error(L, index, type);
  double number = lua_tonumber(L, index);
  if (scalar == TY_ULONG && number >= 0x1p63 && number < 0x1p64) {
    ty_store_bits(destination, (uint64_t)number, 8);
    return true;
  }
  set_type_error(L, index, type);
  if (number == floor(number)) ty_error_append(&ty_get_runtime(L)->error, ", which is out of its range");
  return false;
}

/* `scalar` equals type->scalar. A constant argument lets the compiler reduce this function to a few
 * instructions. */
TY_INLINE bool encode_scalar(lua_State *L, int index, int lua_type_id, const ty_type *type, ty_scalar scalar,
                             unsigned char *destination) {
  if (lua_type_id != LUA_TNUMBER) return encode_scalar_slow_path(L, index, type, destination);
  if (ty_scalar_is_floating_point(scalar)) {
    ty_store_float(destination, lua_tonumber(L, index), scalar);
    return true;
  }
  int is_integer;
  lua_Integer value = lua_tointegerx(L, index, &is_integer);
  if (!is_integer || value < ty_get_integer_range(scalar).min || value > ty_get_integer_range(scalar).max ||
      (scalar == TY_ULONG && value < 0 && !lua_isinteger(L, index)))
    return encode_scalar_slow_path(L, index, type, destination);
  ty_store_bits(destination, (uint64_t)value, scalar == TY_INT ? sizeof(int32_t) : type->size);
  return true;
}

static bool prefix_error_with_index(lua_State *L, size_t position) {
  return SET_ERROR(L, "[%zu]%s", position, GET_MESSAGE(L));
}

/* Encodes table[first] and the following elements, at most BATCH_SIZE, and leaves them on the stack. */
TY_INLINE bool encode_batch(lua_State *L, int table, size_t first, size_t count, const ty_type *type,
                            ty_scalar scalar, unsigned char *destination) {
  size_t size = scalar == TY_FLOAT || scalar == TY_INT ? sizeof(uint32_t) : type->size;
  for (size_t index = first; index < first + count; index++, destination += size) {
    int lua_type_id = lua_rawgeti(L, table, (lua_Integer)index);
    if (!encode_scalar(L, -1, lua_type_id, type, scalar, destination))
      return prefix_error_with_index(L, index);
  }
  return true;
}

TY_INLINE bool encode_batches(lua_State *L, int table, size_t first, size_t count, const ty_type *type,
                              ty_scalar scalar, unsigned char *destination) {

  for (size_t offset = 0; offset < count; offset += BATCH_SIZE, destination += BATCH_SIZE * type->size) {
    size_t batch_count = ty_min(count - offset, BATCH_SIZE);
    if (!encode_batch(L, table, first + offset, batch_count, type, scalar, destination)) return false;
    lua_pop(L, (int)batch_count);
  }
  return true;
}

static bool encode_scalars(lua_State *L, int table, size_t first, size_t count, const ty_type *type,
                           unsigned char *destination) {
  switch (type->scalar) {
  case TY_FLOAT: return encode_batches(L, table, first, count, type, TY_FLOAT, destination);
  case TY_INT: return encode_batches(L, table, first, count, type, TY_INT, destination);
  default: return encode_batches(L, table, first, count, type, type->scalar, destination);
  }
}

/* Returns whether `table` has the length `count`, and lua_next gives no key after that index. */
static inline bool has_no_element_after(lua_State *L, int table, size_t count) {
  if (lua_rawlen(L, table) != count) return false;
  lua_pushinteger(L, (lua_Integer)count);
  if (!lua_next(L, table)) return true;
  lua_pop(L, 2);
  return false;
}

static bool encode_aggregate(lua_State *L, int index, int lua_type_id, const ty_type *type,
                             unsigned char *destination, key_check check);

/* May leave a vector's components on the stack, for the caller to remove together with its own values. */
TY_INLINE bool encode_value(lua_State *L, int index, int lua_type_id, const ty_type *type,
                            unsigned char *destination, key_check check) {
  if (type->kind == TY_SCALAR) return encode_scalar(L, index, lua_type_id, type, type->scalar, destination);
  if (type->kind != TY_VECTOR || check != FINAL_KEY_CHECK || lua_type_id != LUA_TTABLE ||
      !has_no_element_after(L, index, type->count))
    return encode_aggregate(L, index, lua_type_id, type, destination, check);
  const ty_type *element = type->element;
  return element->scalar == TY_FLOAT
             ? encode_batch(L, index, 1, type->count, element, TY_FLOAT, destination)
             : encode_batch(L, index, 1, type->count, element, element->scalar, destination);
}

static bool encode_elements(lua_State *L, int table, const ty_type *type, size_t count,
                            unsigned char *destination, key_check check) {
  if (type->kind == TY_SCALAR) return encode_scalars(L, table, 1, count, type, destination);
  int item = lua_gettop(L) + 1;
  for (size_t i = 0; i < count; i++) {
    if (i == FULLY_CHECKED_ELEMENT_COUNT) check = FINAL_KEY_CHECK;
    if (!encode_value(L, item, lua_rawgeti(L, table, (lua_Integer)i + 1), type, destination + i * type->size,
                      check))
      return prefix_error_with_index(L, i + 1);
    lua_settop(L, item - 1);
  }
  return true;
}

static const ty_field *set_unknown_field_error(lua_State *L, int key, const ty_type *type) {
  if (lua_type(L, key) == LUA_TSTRING)
    (void)SET_ERROR(L, ".%.60s is an unknown field; %s has", lua_tostring(L, key), type->name);
  else
    (void)SET_ERROR(L, "[%s] is an unknown field; %s has", ty_describe_value(L, key).text, type->name);
  for (size_t i = 0; i < type->count; i++)
    ty_error_append(&ty_get_runtime(L)->error, "%s %s", i ? "," : "", type->fields[i].name);
  return nullptr;
}

static const ty_field *find_field(lua_State *L, int key, const ty_type *type) {
  if (lua_type(L, key) != LUA_TSTRING) {
    lua_Unsigned position = lua_isinteger(L, key) ? (lua_Unsigned)lua_tointeger(L, key) : 0;
    return position - 1 < type->count ? &type->fields[position - 1] : set_unknown_field_error(L, key, type);
  }
  /* The field names are interned Lua strings, so a short name can be compared by address. */
  const char *name = lua_tostring(L, key);
  for (size_t i = 0; i < type->count; i++)
    if (type->fields[i].name == name) return &type->fields[i];
  for (size_t i = 0; i < type->count; i++)
    if (strcmp(type->fields[i].name, name) == 0) return &type->fields[i];
  return set_unknown_field_error(L, key, type);
}

static uint64_t compute_checksum(const unsigned char *bytes, size_t size) {
  uint64_t sum = 0;
  for (size_t i = 0; i < size; i++) sum = (sum + bytes[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return sum;
}

/* Encodes the value at `index` into `field`. With `is_second_pass`, all fields are already written, so a
 * change to any byte means that the value conflicts with an overlapping field. */
TY_INLINE bool encode_field(lua_State *L, int index, const ty_field *field, unsigned char *destination,
                            bool is_second_pass, key_check check) {
  unsigned char *field_bytes = destination + field->offset;
  uint64_t previous_checksum = is_second_pass ? compute_checksum(field_bytes, field->type->size) : 0;
  if (!encode_value(L, index, lua_type(L, index), field->type, field_bytes, check))
    return SET_ERROR(L, ".%s%s", field->name, GET_MESSAGE(L));
  if (is_second_pass && compute_checksum(field_bytes, field->type->size) != previous_checksum)
    return SET_ERROR(L, ".%s disagrees with another member of its union; give only one", field->name);
  return true;
}

/* Looks up each field that the table does not give by position. */
static bool encode_inherited_fields(lua_State *L, int table, const ty_type *type, unsigned char *destination,
                                    bool is_second_pass, key_check check) {
  int top = lua_gettop(L);
  for (size_t i = 0; i < type->count; i++, lua_settop(L, top)) {
    const ty_field *field = &type->fields[i];
    if (lua_rawgeti(L, table, (lua_Integer)i + 1) != LUA_TNIL) continue;
    if (!ty_push_inherited(L, table, field->name, i + 1))
      return SET_ERROR(L, ".%s%s", field->name, GET_MESSAGE(L));
    if (!lua_isnil(L, -1) && !encode_field(L, top + 2, field, destination, is_second_pass, check))
      return false;
  }
  return true;
}

static bool encode_fields(lua_State *L, int table, const ty_type *type, unsigned char *destination,
                          bool is_second_pass, key_check check) {
  int key = lua_gettop(L) + 1;
  size_t key_count = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_settop(L, key), key_count++) {
    const ty_field *field = find_field(L, key, type);
    if (!field || !encode_field(L, key + 1, field, destination, is_second_pass, check)) return false;
  }
  return key_count == type->count || !ty_has_metatable(L, table) ||
         encode_inherited_fields(L, table, type, destination, is_second_pass, check);
}

static bool encode_table(lua_State *L, int table, const ty_type *type, unsigned char *destination,
                         key_check check) {

  if (type->kind != TY_VECTOR && !lua_checkstack(L, 2 * STACK_SLOTS_PER_LEVEL))
    return SET_ERROR(L, " is nested too deeply");
  if (type->kind == TY_STRUCT)
    return encode_fields(L, table, type, destination, false, check) &&
           (!type->overlapping || encode_fields(L, table, type, destination, true, check));
  if (!ty_is_complex_number(L, table) && !ty_resolve_list(L, table, type->count)) return false;
  size_t length = lua_rawlen(L, table);
  if (!ty_check_list_keys(L, table, length)) return false;
  /* As in C, the elements that a short array omits are zero. */
  if (type->kind == TY_VECTOR ? length != type->count
                              : length > type->count || (length < type->count && !type->align))
    return SET_ERROR(L, " is %s, which has %zu values, got a table of %zu", type->name, type->count, length);
  return encode_elements(L, table, type->element, length, destination, check);
}

/* Encodes a table such as { x = 1, y = 2 }, which has no metatable. */
static bool encode_named_components(lua_State *L, int table, const ty_type *type,
                                    unsigned char *destination) {
  static const char names[] = TY_COMPONENT_NAMES;
  const ty_type *element = type->element;
  unsigned given_bits = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    bool is_letter = lua_type(L, -2) == LUA_TSTRING && lua_rawlen(L, -2) == 1;
    const char *name = is_letter ? memchr(names, *lua_tostring(L, -2), type->count) : nullptr;
    if (!name)
      return SET_ERROR(L, " is %s, whose components are '%.*s', got a table with %s as a key", type->name,
                       (int)type->count, names, ty_describe_value(L, -2).text);
    size_t position = (size_t)(name - names);
    if (!encode_scalar(L, -1, lua_type(L, -1), element, element->scalar,
                       destination + position * element->size))
      return SET_ERROR(L, ".%c%s", *name, GET_MESSAGE(L));
    given_bits |= 1U << position;
  }
  size_t first_missing = (size_t)__builtin_ctz(~given_bits);
  return first_missing == type->count ||
         SET_ERROR(L, " is %s, got a table without '%c'", type->name, names[first_missing]);
}

/* Encodes a vector from a userdata, or from a table that has no list elements of its own. */
static bool encode_vector_object(lua_State *L, int index, const ty_type *type, unsigned char *destination,
                                 key_check check) {
  if (!ty_has_metatable(L, index)) return encode_named_components(L, index, type, destination);
  if (!ty_push_components(L, index, type->count)) return false;
  size_t count = lua_rawlen(L, -1);
  if (count == type->count) return encode_scalars(L, lua_gettop(L), 1, count, type->element, destination);
  lua_pop(L, 1);
  if (count)
    return SET_ERROR(L, " is %s, which has %zu values, got an object with %zu", type->name, type->count,
                     count);
  return lua_istable(L, index) ? encode_table(L, index, type, destination, check)
                               : set_type_error(L, index, type);
}

bool ty_may_have_named_components(lua_State *L, int table, const ty_type *type) {
  if (type->kind != TY_VECTOR || type->is_complex || type->count > strlen(TY_COMPONENT_NAMES) ||
      lua_rawlen(L, table))
    return false;
  if (ty_has_metatable(L, table)) return true;
  int top = lua_gettop(L);
  lua_pushnil(L);
  bool has_string_key = lua_next(L, table) && lua_type(L, -2) == LUA_TSTRING;
  lua_settop(L, top);
  return has_string_key;
}

static bool encode_aggregate(lua_State *L, int index, int lua_type_id, const ty_type *type,
                             unsigned char *destination, key_check check) {
  if (lua_type_id == LUA_TTABLE ? ty_may_have_named_components(L, index, type)
                                : type->kind == TY_VECTOR && ty_is_foreign_userdata(L, index))
    return encode_vector_object(L, index, type, destination, check);
  if (lua_type_id == LUA_TTABLE) return encode_table(L, index, type, destination, check);
  bool is_single_value = lua_type_id == LUA_TNUMBER || lua_type_id == LUA_TBOOLEAN ||
                         ty_to_tagged_userdata(L, index, ty_bits_tag);
  if (type->kind != TY_VECTOR || !is_single_value) return set_type_error(L, index, type);
  if (type->is_complex) {
    memset(destination, 0, type->size);
    return encode_value(L, index, lua_type_id, type->element, destination, check);
  }
  for (size_t i = 0; i < type->count; i++)
    if (!encode_value(L, index, lua_type_id, type->element, destination + i * type->element->size, check))
      return false;
  return true;
}

static bool has_padding(const ty_type *type) { return type->kind > TY_VECTOR || type->count == 3; }

static bool reserve_stack(lua_State *L) {
  return lua_checkstack(L, STACK_SLOTS_PER_LEVEL) || SET_ERROR(L, " does not fit on Lua's stack");
}

static inline bool encode_element(lua_State *L, int index, const ty_type *type, unsigned char *destination) {
  if (type->kind == TY_SCALAR)
    return encode_scalar(L, index, lua_type(L, index), type, type->scalar, destination);
  if (has_padding(type)) memset(destination, 0, type->size);
  return reserve_stack(L) &&
         encode_value(L, lua_absindex(L, index), lua_type(L, index), type, destination, FULL_KEY_CHECK);
}

/* Resets the floating-point environment here, because metamethods call this function without
 * ty_call_isolated. */
bool ty_encode(lua_State *L, int index, const ty_type *type, unsigned char *destination) {
  if (ty_is_float_environment_default()) return encode_element(L, index, type, destination);
  fenv_t host_float_environment;
  ty_reset_float_environment(&host_float_environment);
  bool ok = encode_element(L, index, type, destination);
  fesetenv(&host_float_environment);
  return ok;
}

bool ty_encode_list(lua_State *L, int index, const ty_type *type, size_t count, bool is_flat,
                    unsigned char *destination) {
  if (!reserve_stack(L) || !ty_check_list_keys(L, index, lua_rawlen(L, index))) return false;
  if (is_flat && type->size == type->count * type->element->size)
    return encode_scalars(L, index, 1, count * type->count, type->element, destination);
  if (has_padding(type)) memset(destination, 0, count * type->size);
  if (!is_flat) return encode_elements(L, index, type, count, destination, FULL_KEY_CHECK);
  for (size_t i = 0; i < count; i++)
    if (!encode_scalars(L, index, 1 + i * type->count, type->count, type->element,
                        destination + i * type->size))
      return false;
  return true;
}
