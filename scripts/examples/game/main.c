/* A small engine: a window, a frame loop and a Lua state. It makes no OpenCL calls.
 *
 * The script receives the table `game` and returns a function. The engine calls that function in each frame,
 * with the seconds since the previous frame and the mouse position. */
#include <EGL/egl.h>
#include <SDL2/SDL.h>
#include <lauxlib.h>
#include <lualib.h>

#include "renderer.h"
#include "tycho.h"

enum { FRAME_MILLISECONDS = 16 };

static SDL_Window *window;
static bool is_running = true;

/* OpenGL draws the front buffer while the script's kernels fill the other, so a frame never waits for them.
 */
static unsigned vertex_buffers[2];
static tycho_gl_import *imports[2];
static int front_index;

/* Callbacks for tycho_options. A real engine would read from its asset archives here. */

static const void *read_asset(void *, const char *path, size_t *size) { return SDL_LoadFile(path, size); }

static void free_asset(void *, const void *contents) { SDL_free((void *)contents); }

static void log_message(void *, tycho_log_level level, const char *message) {
  SDL_Log("%s: %s", level == TYCHO_LOG_ERROR ? "error" : "warning", message);
}

static void check_tycho(lua_State *L, bool ok) {
  if (!ok) luaL_error(L, "%s", tycho_last_error(L));
}

/* The table `game` */

/* game.swap_buffers() shows game.vertex_buffers[i], which the script has filled, and returns the next i. The
 * first i is 2. */
static int swap_buffers(lua_State *L) {
  check_tycho(L, tycho_release_gl(L, imports[1 - front_index]) && tycho_acquire_gl(L, imports[front_index]));
  lua_pushinteger(L, front_index + 1);
  front_index = 1 - front_index;
  return 1;
}

static int set_caption(lua_State *L) {
  renderer_set_caption(luaL_checkstring(L, 1));
  return 0;
}

/* game.screenshot(path) writes a BMP file. */
static int save_screenshot(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  renderer_draw_frame(vertex_buffers[front_index]);
  return renderer_save_frame(path) ? 0 : luaL_error(L, "cannot save '%s': %s", path, SDL_GetError());
}

static int quit_game(lua_State *) {
  is_running = false;
  return 0;
}

static void push_vertex_buffers(lua_State *L) {
  check_tycho(L, tycho_use_gl(L, &(tycho_gl_options){SDL_GL_GetProcAddress, TYCHO_GL_EGL,
                                                     eglGetCurrentDisplay(), eglGetCurrentContext()}));
  lua_newtable(L);
  for (int i = 0; i < 2; i++) {
    vertex_buffers[i] = renderer_create_vertex_buffer();
    imports[i] = tycho_push_gl_buffer(L, vertex_buffers[i], "uchar", TYCHO_TO_GL);
    check_tycho(L, imports[i]);
    lua_rawseti(L, -2, i + 1);
  }
  check_tycho(L, tycho_acquire_gl(L, imports[1 - front_index]));
  SDL_SetWindowTitle(window, tycho_is_gl_shared(imports[0]) ? "Sparks (shared with OpenGL)"
                                                            : "Sparks (copied to OpenGL)");
}

static void push_game(lua_State *L) {
  static const luaL_Reg functions[] = {{"swap_buffers", swap_buffers},
                                       {"caption", set_caption},
                                       {"screenshot", save_screenshot},
                                       {"quit", quit_game},
                                       {nullptr, nullptr}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, WIDTH);
  lua_setfield(L, -2, "width");
  lua_pushinteger(L, HEIGHT);
  lua_setfield(L, -2, "height");
  push_vertex_buffers(L);
  lua_setfield(L, -2, "vertex_buffers");
}

/* The frame loop */

/* Expects the script's frame function on top of the stack, and leaves it there. */
static void run_frame(lua_State *L, Uint64 milliseconds) {
  for (SDL_Event event; SDL_PollEvent(&event);)
    if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE))
      is_running = false;
  int x, y;
  SDL_GetMouseState(&x, &y);
  lua_pushvalue(L, -1);
  lua_pushnumber(L, (double)milliseconds / 1000);
  lua_pushinteger(L, x);
  lua_pushinteger(L, y);
  lua_call(L, 3, 0);
  if (tycho_poll(L) < 0) luaL_error(L, "a coroutine of the script has failed");
  renderer_draw_frame(vertex_buffers[front_index]);
  SDL_GL_SwapWindow(window);
}

static int run_game(lua_State *L) {
  const char *script = lua_touserdata(L, 1);
  luaL_openlibs(L);
  tycho_open(L, &(tycho_options){.size = sizeof(tycho_options),
                                 .read_file = read_asset,
                                 .free_file = free_asset,
                                 .log = log_message,
                                 .device_quota = 64 << 20});
  if (luaL_loadfile(L, script) != LUA_OK) return lua_error(L);
  push_game(L);
  lua_call(L, 1, 1);
  for (Uint64 last = SDL_GetTicks64(), start = last; is_running; last = start, start = SDL_GetTicks64()) {
    run_frame(L, start - last);
    Uint64 elapsed = SDL_GetTicks64() - start;
    if (elapsed < FRAME_MILLISECONDS) SDL_Delay((Uint32)(FRAME_MILLISECONDS - elapsed));
  }
  return 0;
}

int main(int argument_count, char **arguments) {
  if (argument_count != 2) {
    SDL_Log("usage: game SCRIPT");
    return 2;
  }
  SDL_SetHint(SDL_HINT_VIDEO_X11_FORCE_EGL, "1");
  if (SDL_Init(SDL_INIT_VIDEO) == 0)
    window = SDL_CreateWindow("Sparks", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, WIDTH, HEIGHT,
                              SDL_WINDOW_OPENGL);
  SDL_GLContext gl_context = window ? SDL_GL_CreateContext(window) : nullptr;
  if (!gl_context || !renderer_open()) {
    SDL_Log("cannot open a window: %s", SDL_GetError());
    return 1;
  }

  lua_State *L = luaL_newstate();
  if (!L) {
    SDL_Log("not enough memory");
    return 1;
  }
  lua_pushcfunction(L, run_game);
  lua_pushlightuserdata(L, arguments[1]);
  int status = lua_pcall(L, 1, 0, 0);
  if (status != LUA_OK) SDL_Log("%s", lua_tostring(L, -1));
  lua_close(L);

  renderer_close();
  SDL_GL_DeleteContext(gl_context);
  SDL_DestroyWindow(window);
  SDL_Quit();
  return status != LUA_OK;
}
