/* Usage: threads SCRIPT
 *
 * Runs SCRIPT concurrently on several threads, each of which creates several Lua states in sequence. The
 * script receives its thread's number and returns a function. A second thread calls that function and closes
 * the state. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdlib.h>

#include "tycho.h"

enum { THREAD_COUNT = 3, STATE_COUNT = 2 };

static const char *script;
static pthread_barrier_t start_barrier;

static void exit_with_error(const char *message) {
  fprintf(stderr, "%s\n", message);
  _Exit(EXIT_FAILURE);
}

static void require_success(lua_State *L, int status) {
  if (status != LUA_OK) exit_with_error(lua_tostring(L, -1));
}

static void *finish_state(void *state) {
  lua_State *L = state;
  for (int pending_count; (pending_count = tycho_poll(L)) != 0;)
    if (pending_count < 0) exit_with_error(tycho_last_error(L));
  require_success(L, lua_pcall(L, 0, 0, 0));
  lua_close(L);
  return nullptr;
}

static void *run_states(void *number) {
  pthread_barrier_wait(&start_barrier);
  for (int i = 0; i < STATE_COUNT; i++) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    tycho_open(L, nullptr);
    require_success(L, luaL_loadfile(L, script));
    lua_pushinteger(L, *(int *)number);
    require_success(L, lua_pcall(L, 1, 1, 0));
    pthread_t second_thread;
    if (pthread_create(&second_thread, nullptr, finish_state, L) != 0) abort();
    pthread_join(second_thread, nullptr);
  }
  return nullptr;
}

int main(int count, char **arguments) {
  if (count != 2) return EXIT_FAILURE;
  script = arguments[1];
  pthread_t threads[THREAD_COUNT];
  int numbers[THREAD_COUNT];
  pthread_barrier_init(&start_barrier, nullptr, THREAD_COUNT);
  for (int i = 0; i < THREAD_COUNT; i++) {
    numbers[i] = i + 1;
    if (pthread_create(&threads[i], nullptr, run_states, &numbers[i]) != 0) abort();
  }
  for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], nullptr);
  return EXIT_SUCCESS;
}
