/* Usage: gl_host SCRIPT [ARGUMENT]
 *
 * An engine with an OpenGL context and no window. It exposes the OpenGL calls of tycho.h to SCRIPT, and exits
 * with the status 77 if EGL has no device. */
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

#include "egl_context.h"
#include "tycho.h"

static int finish_count;

static void count_finish(void) {
  finish_count++;
  glFinish();
}

static void *get_function(const char *name) {
  return strcmp(name, "glFinish") == 0 ? (void *)count_finish : (void *)eglGetProcAddress(name);
}

static void *get_no_function(const char *) { return nullptr; }

static unsigned get_number(lua_State *L, int index) { return (unsigned)luaL_checkinteger(L, index); }

/* The state that Tycho changes and must restore. main sets each to an unusual value. */
static const GLenum state_names[] = {GL_TEXTURE_BINDING_2D,
                                     GL_COPY_WRITE_BUFFER,
                                     GL_PIXEL_PACK_BUFFER_BINDING,
                                     GL_PIXEL_UNPACK_BUFFER_BINDING,
                                     GL_PACK_ROW_LENGTH,
                                     GL_UNPACK_ROW_LENGTH,
                                     GL_PACK_ALIGNMENT,
                                     GL_UNPACK_ALIGNMENT};
static GLuint unrelated_buffer, unrelated_texture;

static void set_unusual_state(bool is_unusual) {
  glBindTexture(GL_TEXTURE_2D, unrelated_texture);
  glBindBuffer(GL_COPY_WRITE_BUFFER, unrelated_buffer);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, is_unusual ? unrelated_buffer : 0);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, is_unusual ? unrelated_buffer : 0);
  glPixelStorei(GL_PACK_ROW_LENGTH, is_unusual ? 99 : 0);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, is_unusual ? 98 : 0);
  glPixelStorei(GL_PACK_ALIGNMENT, is_unusual ? 8 : 1);
  glPixelStorei(GL_UNPACK_ALIGNMENT, is_unusual ? 8 : 1);
}

/* Returns the script's result for a call of tycho.h, and raises an error if the call changed OpenGL's state.
 */
static int finish_call(lua_State *L, bool ok) {
  const GLint expected[] = {(GLint)unrelated_texture,
                            (GLint)unrelated_buffer,
                            (GLint)unrelated_buffer,
                            (GLint)unrelated_buffer,
                            99,
                            98,
                            8,
                            8};
  for (size_t i = 0; i < sizeof state_names / sizeof *state_names; i++) {
    GLint value;
    glGetIntegerv(state_names[i], &value);
    if (value != expected[i])
      luaL_error(L, "the OpenGL state %d is %d, expected %d", (int)state_names[i], value, expected[i]);
  }
  GLenum error = glGetError();
  if (ok && error) luaL_error(L, "a successful call caused the OpenGL error %d", (int)error);
  lua_pushboolean(L, ok);
  if (!ok) lua_pushstring(L, tycho_last_error(L));
  return ok ? 1 : 2;
}

/* use_gl(shares_context, has_no_functions) */
static int use_gl(lua_State *L) {
  tycho_gl_options options = {lua_toboolean(L, 2) ? get_no_function : get_function, TYCHO_GL_EGL,
                              eglGetCurrentDisplay(), lua_toboolean(L, 1) ? eglGetCurrentContext() : nullptr};
  return finish_call(L, tycho_use_gl(L, &options));
}

static tycho_gl_direction get_direction(lua_State *L) {
  static const char *const names[] = {"invalid", "to", "from", "both", nullptr};
  return (tycho_gl_direction)luaL_checkoption(L, 2, nullptr, names);
}

/* push_buffer(name, direction, type) and push_texture(name, direction) return the object and its import. */
static int finish_import(lua_State *L, tycho_gl_import *gl_import) {
  if (finish_call(L, gl_import) == 2) return 2;
  lua_pop(L, 1);
  lua_pushlightuserdata(L, gl_import);
  return 2;
}

static int push_buffer(lua_State *L) {
  return finish_import(L, tycho_push_gl_buffer(L, get_number(L, 1), lua_tostring(L, 3), get_direction(L)));
}

static int push_texture(lua_State *L) {
  return finish_import(L, tycho_push_gl_texture(L, get_number(L, 1), get_direction(L)));
}

static int acquire(lua_State *L) { return finish_call(L, tycho_acquire_gl(L, lua_touserdata(L, 1))); }
static int release(lua_State *L) { return finish_call(L, tycho_release_gl(L, lua_touserdata(L, 1))); }
static int end_import(lua_State *L) { return finish_call(L, tycho_end_gl_import(L, lua_touserdata(L, 1))); }

static int is_shared(lua_State *L) {
  lua_pushboolean(L, tycho_is_gl_shared(lua_touserdata(L, 1)));
  return 1;
}

static int get_finish_count(lua_State *L) {
  lua_pushinteger(L, finish_count);
  return 1;
}

/* write_buffer(bytes, name) creates a buffer if `name` is nil, and returns the name. */
static int write_buffer(lua_State *L) {
  GLuint name = (GLuint)lua_tointeger(L, 2);
  GLint size = 0;
  if (!name) glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glGetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
  if ((size_t)size == lua_rawlen(L, 1))
    glBufferSubData(GL_ARRAY_BUFFER, 0, size, lua_tostring(L, 1));
  else
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)lua_rawlen(L, 1), lua_tostring(L, 1), GL_DYNAMIC_DRAW);
  lua_pushinteger(L, name);
  return 1;
}

/* read_buffer(name, size) */
static int read_buffer(lua_State *L) {
  char *bytes = lua_newuserdatauv(L, get_number(L, 2), 0);
  glBindBuffer(GL_ARRAY_BUFFER, get_number(L, 1));
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, get_number(L, 2), bytes);
  lua_pushlstring(L, bytes, get_number(L, 2));
  return 1;
}

/* create_texture(internal_format, format, type, width, height, bytes) */
static int create_texture(lua_State *L) {
  GLuint name;
  set_unusual_state(false);
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexImage2D(GL_TEXTURE_2D, 0, (GLint)get_number(L, 1), (GLsizei)get_number(L, 4),
               (GLsizei)get_number(L, 5), 0, get_number(L, 2), get_number(L, 3), lua_tostring(L, 6));
  set_unusual_state(true);
  lua_pushinteger(L, name);
  return 1;
}

/* read_texture(name, format, type, size) */
static int read_texture(lua_State *L) {
  char *bytes = lua_newuserdatauv(L, get_number(L, 4), 0);
  set_unusual_state(false);
  glBindTexture(GL_TEXTURE_2D, get_number(L, 1));
  glGetTexImage(GL_TEXTURE_2D, 0, get_number(L, 2), get_number(L, 3), bytes);
  set_unusual_state(true);
  lua_pushlstring(L, bytes, get_number(L, 4));
  return 1;
}

static void push_engine(lua_State *L) {
  static const luaL_Reg functions[] = {{"use_gl", use_gl},
                                       {"push_buffer", push_buffer},
                                       {"push_texture", push_texture},
                                       {"acquire", acquire},
                                       {"release", release},
                                       {"end_import", end_import},
                                       {"is_shared", is_shared},
                                       {"get_finish_count", get_finish_count},
                                       {"write_buffer", write_buffer},
                                       {"read_buffer", read_buffer},
                                       {"create_texture", create_texture},
                                       {"read_texture", read_texture},
                                       {nullptr, nullptr}};
  luaL_newlib(L, functions);
  lua_pushstring(L, (const char *)glGetString(GL_RENDERER));
  lua_setfield(L, -2, "renderer");
}

int main(int count, char **arguments) {
  enum { SKIPPED = 77 };
  if (!create_egl_context()) {
    fputs("EGL has no device with OpenGL 3.3\n", stderr);
    return SKIPPED;
  }
  glGenBuffers(1, &unrelated_buffer);
  glGenTextures(1, &unrelated_texture);
  set_unusual_state(true);
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  tycho_open(L, nullptr);
  int status = luaL_loadfile(L, count > 1 ? arguments[1] : nullptr);
  if (status == LUA_OK) {
    push_engine(L);
    lua_pushstring(L, count > 2 ? arguments[2] : nullptr);
    status = lua_pcall(L, 2, 0, 0);
  }
  if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return status != LUA_OK;
}
