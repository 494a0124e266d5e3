#include "lua/support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lua/support/embedded.h"
#include "lua/support/handle.h"
#include "lua/support/isolation.h"
#include "memory/memory.h"

/* Searches the call stack of `thread` for a script's frame. Each library closure on the way replaces the name
 * on top of L's stack with its own. */
static bool find_script_frame(lua_State *L, lua_State *thread, lua_Debug *frame) {
  const ty_state *state = ty_get_state(L);
  for (int level = 0; lua_getstack(thread, level, frame) && lua_checkstack(thread, 1); level++) {
    lua_getinfo(thread, "Slf", frame);
    lua_xmove(thread, L, 1);
    bool is_library_frame = strncmp(frame->source, TY_CHUNK_PREFIX, strlen(TY_CHUNK_PREFIX)) == 0;
    int function = lua_gettop(L);
    if (*frame->what == 'C' && lua_getupvalue(L, function, TY_STATE_UPVALUE) &&
        lua_touserdata(L, -1) == state && lua_getupvalue(L, function, TY_NAME_UPVALUE))
      lua_copy(L, -1, function - 1);
    lua_settop(L, function - 1);
    if (*frame->what != 'C' && !is_library_frame) return true;
  }
  return false;
}

/* Finds the script's innermost frame, and pushes the name of the library function that this frame called. */
static bool find_calling_script(lua_State *L, lua_Debug *frame) {
  lua_pushvalue(L, lua_upvalueindex(TY_NAME_UPVALUE));
  for (lua_State *thread = L; thread; thread = ty_get_calling_thread(ty_get_state(L), thread))
    if (find_script_frame(L, thread, frame)) return true;
  return false;
}

void ty_format_script_location(lua_State *L, char *text, size_t size) {
  lua_Debug frame;
  luaL_checkstack(L, 6, nullptr);
  *text = '\0';
  if (find_calling_script(L, &frame) && frame.currentline > 0) {
    char location[sizeof frame.short_src + 16];
    size_t length = (size_t)snprintf(location, sizeof location, "%s:%d", frame.short_src, frame.currentline);
    const char *end = location + length - ty_min(length, size - 1);
    while ((*end & 0xc0) == 0x80) end++; /* Skips the rest of a UTF-8 sequence. */
    memcpy(text, end, strlen(end) + 1);
  }
  lua_pop(L, 1);
}

/* The state keeps the fields of this many errors, since cleanup code may catch further errors before the
 * library handles the first. */
enum { MAX_ERROR_RECORDS = 16 };

/* Stores a record of the error string on top of the stack in the state's ring buffer. */
static void record_error(lua_State *L, const char *code, const char *message, const char *log) {
  const char *const fields[][2] = {{"code", code}, {"message", message}, {"log", log}};
  lua_getiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_ERROR_RECORDS_VALUE);
  lua_createtable(L, 0, TY_ARRAY_LENGTH(fields) + 1);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(fields); i++) {
    lua_pushstring(L, fields[i][1]);
    lua_setfield(L, -2, fields[i][0]);
  }
  lua_pushvalue(L, -3);
  lua_setfield(L, -2, "text");
  lua_rawseti(L, -2, (lua_Integer)(ty_get_state(L)->error_count++ % MAX_ERROR_RECORDS) + 1);
  lua_pop(L, 1);
}

/* Pushes the error string that scripts see. `log` may be null. */
static void push_error_string(lua_State *L, const char *code, const char *message, const char *log) {
  lua_Debug frame;
  luaL_checkstack(L, 6, nullptr);
  if (find_calling_script(L, &frame) && frame.currentline > 0)
    lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
  else
    lua_pushliteral(L, "");
  lua_insert(L, -2);
  lua_pushfstring(L, ": %s [%s]%s%s", message, code, log ? "\n" : "", log ? log : "");
  lua_concat(L, 3);
  record_error(L, code, message, log && *log ? log : nullptr);
}

void ty_push_error(lua_State *L) {
  ty_error error = ty_get_runtime(L)->error;
  if (error.code == TY_INTERRUPTED)
    lua_pushstring(L, error.message);
  else
    push_error_string(L, ty_get_status_name(error.code), error.message, nullptr);
}

void ty_raise_last_error(lua_State *L) {
  ty_push_error(L);
  lua_error(L);
  abort();
}

static void describe_object(ty_description *description, const ty_handle *handle) {
  const char *name = handle->kind->name;
  if (!ty_handle_get_object(handle))
    snprintf(description->text, sizeof description->text, "a released %s", name);
  else if (handle->kind == &ty_buffer_class || handle->kind == &ty_host_array_class)
    snprintf(description->text, sizeof description->text, "a %s of %.60s", name,
             ((const ty_memory *)ty_handle_get_object(handle))->type->name);
  else
    snprintf(description->text, sizeof description->text, "%s %s", strchr("aeiou", *name) ? "an" : "a", name);
}

ty_description ty_describe_value(lua_State *L, int index) {
  ty_description description;
  int type = lua_type(L, index);
  const ty_handle *handle = ty_to_handle(L, index);
  if (handle)
    describe_object(&description, handle);
  else if (ty_get_token_name(L, index))
    snprintf(description.text, sizeof description.text, "%s", ty_get_token_name(L, index));
  else if (lua_isinteger(L, index))
    snprintf(description.text, sizeof description.text, LUA_INTEGER_FMT, lua_tointeger(L, index));
  else if (type == LUA_TNUMBER)
    snprintf(description.text, sizeof description.text, "%.15g", lua_tonumber(L, index));
  else if (type == LUA_TSTRING)
    snprintf(description.text, sizeof description.text, "the string '%.40s'", lua_tostring(L, index));
  else if (type == LUA_TBOOLEAN)
    snprintf(description.text, sizeof description.text, "the boolean %s",
             lua_toboolean(L, index) ? "true" : "false");
  else
    snprintf(description.text, sizeof description.text, "%s%s", type > LUA_TNIL ? "a " : "",
             lua_typename(L, type));
  return description;
}

void ty_raise_value_error(lua_State *L, int index, const char *what, const char *expected) {
  ty_raise_error(L, CL_INVALID_VALUE, "%s must be %s, got %s", what, expected,
                 ty_describe_value(L, index).text);
}

/* core.raise_error(code, message, log) */
static int raise_error(lua_State *L) {
  lua_settop(L, 3);
  push_error_string(L, luaL_checkstring(L, 1), luaL_checkstring(L, 2), lua_tostring(L, 3));
  return lua_error(L);
}

/* core.get_raised_error(err). A coroutine may have added a source position or a traceback to the string. */
static int get_raised_error(lua_State *L) {
  if (lua_type(L, 1) != LUA_TSTRING) return 0;
  lua_settop(L, 1);
  lua_getiuservalue(L, lua_upvalueindex(TY_STATE_UPVALUE), TY_ERROR_RECORDS_VALUE);
  size_t error_count = ty_get_state(L)->error_count;
  for (size_t age = 1; age <= ty_min(error_count, MAX_ERROR_RECORDS); age++) {
    if (lua_rawgeti(L, 2, (lua_Integer)((error_count - age) % MAX_ERROR_RECORDS) + 1) == LUA_TTABLE &&
        lua_getfield(L, 3, "text") == LUA_TSTRING && strstr(lua_tostring(L, 1), lua_tostring(L, 4))) {
      lua_settop(L, 3);
      return 1;
    }
    lua_settop(L, 2);
  }
  return 0;
}

static int describe_value(lua_State *L) {
  lua_pushstring(L, ty_describe_value(L, 1).text);
  return 1;
}

/* core.get_caller() returns the calling script's path (nil if it is not a file), its name in messages, and
 * the line number. */
static int get_caller(lua_State *L) {
  lua_Debug frame;
  if (!find_calling_script(L, &frame)) return 0;
  lua_pushstring(L, *frame.source == '@' ? frame.source + 1 : nullptr);
  lua_pushstring(L, frame.short_src);
  lua_pushinteger(L, frame.currentline);
  return 3;
}

const luaL_Reg ty_error_helpers[] = {{"raise_error", raise_error},
                                     {"get_raised_error", get_raised_error},
                                     {"describe_value", describe_value},
                                     {"get_caller", get_caller},
                                     {nullptr, nullptr}};
