#include "lua/support/complex.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#include "lua/support/error.h"
#include "lua/support/function.h"

static const char metatable_key;

/* Repeated multiplication is exact for small integer parts, where cpow is not. */
enum { MAX_INTEGER_EXPONENT = 100 };

void ty_set_complex_metatable(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
  lua_setmetatable(L, -2);
}

void ty_push_complex_number(lua_State *L, double real, double imaginary) {
  lua_createtable(L, 2, 0);
  lua_pushnumber(L, real);
  lua_rawseti(L, -2, 1);
  lua_pushnumber(L, imaginary);
  lua_rawseti(L, -2, 2);
  ty_set_complex_metatable(L);
}

bool ty_is_complex_number(lua_State *L, int index) {
  if (!lua_istable(L, index) || !lua_getmetatable(L, index)) return false;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
  bool is_complex = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  return is_complex;
}

void ty_check_complex_parts(lua_State *L, int index, double parts[2]) {
  if (lua_type(L, index) == LUA_TNUMBER) {
    parts[0] = lua_tonumber(L, index);
    parts[1] = 0;
    return;
  }
  if (!ty_is_complex_number(L, index))
    ty_raise_value_error(L, index, "an operand", "a number or a complex number");
  for (int i = 0; i < 2; i++, lua_pop(L, 1)) {
    if (lua_rawgeti(L, index, i + 1) != LUA_TNUMBER)
      ty_raise_value_error(L, -1, "each part of a complex number", "a number");
    parts[i] = lua_tonumber(L, -1);
  }
}

static double complex check_value(lua_State *L, int index) {
  double parts[2];
  ty_check_complex_parts(L, index, parts);
  return __builtin_complex(parts[0], parts[1]);
}

static int push_result(lua_State *L, double complex value) {
  ty_push_complex_number(L, creal(value), cimag(value));
  return 1;
}

static double complex raise_to_power(double complex base, double complex exponent) {
  double real = creal(exponent);
  if (cimag(exponent) != 0 || real != floor(real) || fabs(real) > MAX_INTEGER_EXPONENT)
    return cpow(base, exponent);
  double complex power = 1;
  for (unsigned bits = (unsigned)fabs(real); bits; bits >>= 1, base *= base)
    if (bits & 1) power *= base;
  return real < 0 ? 1 / power : power;
}

/* Lua calls the left operand's metamethod, so this function passes the call on if the right one is an array.
 */
static bool delegate_operator(lua_State *L, const char *metamethod) {
  if (lua_type(L, 2) != LUA_TUSERDATA || luaL_getmetafield(L, 2, metamethod) == LUA_TNIL) return false;
  lua_insert(L, 1);
  lua_call(L, 2, 1);
  return true;
}

#define DEFINE_OPERATOR(name, metamethod, result)                                                            \
  static int name(lua_State *L) {                                                                            \
    lua_settop(L, 2);                                                                                        \
    if (delegate_operator(L, metamethod)) return 1;                                                          \
    double complex a = check_value(L, 1), b = check_value(L, 2);                                             \
    return push_result(L, result);                                                                           \
  }

DEFINE_OPERATOR(add, "__add", a + b)
DEFINE_OPERATOR(subtract, "__sub", a - b)
DEFINE_OPERATOR(multiply, "__mul", (a * b))
DEFINE_OPERATOR(divide, "__div", a / b)
DEFINE_OPERATOR(exponentiate, "__pow", raise_to_power(a, b))

static int negate(lua_State *L) { return push_result(L, -check_value(L, 1)); }

static int conjugate(lua_State *L) { return push_result(L, conj(check_value(L, 1))); }

static int is_equal(lua_State *L) {
  lua_pushboolean(L, ty_is_complex_number(L, 1) && ty_is_complex_number(L, 2) &&
                         check_value(L, 1) == check_value(L, 2));
  return 1;
}

static int format_number(lua_State *L) {
  double complex value = check_value(L, 1);
  lua_pushfstring(L, "%f%c%fi", creal(value), signbit(cimag(value)) ? '-' : '+', fabs(cimag(value)));
  return 1;
}

/* Returns nil for an unknown key, as a plain table does, so that ipairs works. */
static int get_member(lua_State *L) {
  const char *name = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (strcmp(name, "real") == 0)
    lua_pushnumber(L, creal(check_value(L, 1)));
  else if (strcmp(name, "imag") == 0)
    lua_pushnumber(L, cimag(check_value(L, 1)));
  else if (strcmp(name, "conj") == 0)
    ty_push_closure(L, conjugate);
  else
    lua_pushnil(L);
  return 1;
}

void ty_open_complex_numbers(lua_State *L) {
  static const ty_c_function metamethods[] = {
      {"__add", add, 1},     {"__sub", subtract, 1},           {"__mul", multiply, 1},
      {"__div", divide, 1},  {"__pow", exponentiate, 1},       {"__unm", negate, 1},
      {"__eq", is_equal, 1}, {"__tostring", format_number, 0}, {nullptr, nullptr}};
  static const luaL_Reg index[] = {{"__index", get_member}, {nullptr, nullptr}};
  lua_newtable(L);
  ty_set_functions(L, "complex:", metamethods);
  ty_set_helpers(L, index);
  lua_pushliteral(L, "tycho complex");
  lua_setfield(L, -2, "__metatable");
  lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_key);
}
