// Usage: cpp_host SCRIPT
// An engine written in C++11. It links a Lua built as C++, in which each error and yield is an exception.
#include <cstdio>
#include <lua.hpp>
#include <memory>
#include <stdexcept>
#include <vector>

#include "tycho.h"

namespace {

int destructor_count;

struct DestructorCounter {
  ~DestructorCounter() { destructor_count++; }
};

// Calls its argument from a stack frame that has a destructor, and returns whether an error ran that
// destructor.
int check_unwinding(lua_State *L) {
  int initial_count = destructor_count;
  lua_pushcfunction(L, [](lua_State *inner) {
    DestructorCounter counter;
    lua_call(inner, 0, 0);
    return 0;
  });
  lua_insert(L, 1);
  bool has_failed = lua_pcall(L, 1, 0, 0) != LUA_OK;
  lua_pushboolean(L, has_failed && destructor_count == initial_count + 1);
  return 1;
}

int throw_exception(lua_State *) { throw std::runtime_error("thrown by the engine"); }

} // namespace

int main(int count, char **arguments) {
  std::vector<int> numbers{1, 2, 3};
  std::unique_ptr<lua_State, void (*)(lua_State *)> state(luaL_newstate(), lua_close);
  lua_State *L = state.get();
  luaL_openlibs(L);
  tycho_options options{};
  options.size = sizeof options;
  tycho_open(L, &options);
  if (count != 2 || luaL_loadfile(L, arguments[1]) != LUA_OK) return 2;
  if (!tycho_lend(L, numbers.data(), "int", numbers.size())) return 3;
  lua_pushcfunction(L, check_unwinding);
  lua_pushcfunction(L, throw_exception);
  if (lua_pcall(L, 3, 0, 0) != LUA_OK) {
    std::fprintf(stderr, "%s\n", lua_tostring(L, -1));
    return 1;
  }
  for (int pending_count; (pending_count = tycho_poll(L)) != 0;)
    if (pending_count < 0) std::printf("poll: %s\n", tycho_last_error(L));
  if (!tycho_take_back(L, numbers.data())) return 4;
  std::printf("%d %d %d\n", numbers[0], numbers[1], numbers[2]);
}
