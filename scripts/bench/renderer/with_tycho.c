#include "vertex_buffer.h"

#include <lauxlib.h>
#include <lualib.h>

#include "tycho.h"

/* Takes the vertex buffer, and returns the functions that run a frame and that wait for the device. */
static const char SCRIPT[] =
    "local vertices, ctx = ..., require 'tycho'.default()\n"
    "local advance = ctx:program_file(os.getenv 'BENCH_SUITE' .. '/kernels.cl'):kernel 'advance'\n"
    "local particles = ctx:buffer('float4', #vertices)\n"
    "return function() advance:run(#vertices, particles, vertices) end,\n"
    "  function() ctx:finish() end";

static void check_tycho(lua_State *L, bool ok) {
  if (!ok) bench_check_status(-1, tycho_last_error(L));
}

static void call_script(lua_State *L, int index) {
  lua_pushvalue(L, index);
  lua_call(L, 0, 0);
}

static void *get_gl_function(const char *name) { return (void *)eglGetProcAddress(name); }

static void measure_frames(const size_t *arguments) {
  size_t count = arguments[0];
  GLuint name = create_vertex_buffer(count);
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  tycho_open(L, nullptr);
  check_tycho(L, tycho_use_gl(L, &(tycho_gl_options){get_gl_function, TYCHO_GL_EGL, eglGetCurrentDisplay(),
                                                     eglGetCurrentContext()}));
  if (luaL_loadstring(L, SCRIPT) != LUA_OK) lua_error(L);
  tycho_gl_import *vertices = tycho_push_gl_buffer(L, name, "float4", TYCHO_TO_GL);
  check_tycho(L, vertices);
  lua_call(L, 1, 2);
  while (bench_start_next_round()) {
    check_tycho(L, tycho_acquire_gl(L, vertices));
    call_script(L, 1);
    check_tycho(L, tycho_release_gl(L, vertices));
    call_script(L, 2);
    glFinish();
  }
  send_vertices(count);
  lua_close(L);
}

int main(void) { return bench_serve_requests((bench_function[]){{"frames", measure_frames}, {0}}); }
