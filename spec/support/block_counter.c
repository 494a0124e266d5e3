/* Linked into a build of the module with -fsanitize-coverage=trace-pc, whose basic blocks it counts. */
#include <lua.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler calls this name. */
void __sanitizer_cov_trace_pc(void);
int get_block_count(lua_State *L);

static _Thread_local lua_Integer block_count;

void __sanitizer_cov_trace_pc(void) { block_count++; }

int get_block_count(lua_State *L) {
  lua_pushinteger(L, block_count);
  return 1;
}
