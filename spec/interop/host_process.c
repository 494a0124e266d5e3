/* Sets and describes the process-wide state that Tycho must preserve for an engine. */
#include <fenv.h>
#include <link.h>
#include <locale.h>
#include <setjmp.h>
#include <stdlib.h>

#include "host.h"

enum { STANDARD_SIGNAL_COUNT = 32 };

static sigjmp_buf jump_buffer;
static volatile sig_atomic_t is_dividing;

static void on_signal(int number) {
  if (number == SIGFPE && is_dividing) siglongjmp(jump_buffer, 1);
  _Exit(128 + number);
}

static int handle_signals(lua_State *) {
  static char stack[1 << 15]; /* LLVM replaces a signal stack that is this small. */
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, nullptr);
  for (int number = 1; number < STANDARD_SIGNAL_COUNT; number++)
    if (number != SIGCHLD) sigaction(number, &(struct sigaction){.sa_handler = on_signal}, nullptr);
  return 0;
}

/* divide(dividend, divisor) returns the quotient, or nothing if the engine's handler caught a SIGFPE. */
__attribute__((no_sanitize("undefined"))) static int divide(lua_State *L) {
  volatile int dividend = (int)luaL_checkinteger(L, 1), divisor = (int)luaL_checkinteger(L, 2);
  if (sigsetjmp(jump_buffer, 1)) return is_dividing = 0;
  is_dividing = 1;
  lua_pushinteger(L, dividend / divisor);
  is_dividing = 0;
  return 1;
}

static int set_locale(lua_State *L) {
  lua_pushstring(L, setlocale(LC_ALL, luaL_checkstring(L, 1)));
  return 1;
}

/* Returns the locale, rounding mode and signal state as a string. It omits the SIGFPE handler, which Tycho
 * wraps. */
static int describe_process(lua_State *L) {
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, nullptr, &mask);
  stack_t stack;
  sigaltstack(nullptr, &stack);
  lua_pushfstring(L, "locale %s, rounding %d, signal stack %p", setlocale(LC_ALL, nullptr), fegetround(),
                  stack.ss_sp);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action = {0};
    if (number != SIGFPE) sigaction(number, nullptr, &action);
    lua_pushfstring(L, "\n%d: %p, blocked %d", number, (void *)action.sa_handler, sigismember(&mask, number));
    lua_concat(L, 2);
  }
  return 1;
}

/* set_float_mode(mode) selects "traps", "upward", "flush" or "default". It returns nothing if the processor
 * does not support `mode`. */
static int set_float_mode(lua_State *L) {
  enum { TRAPS, UPWARD, FLUSH, FLUSH_TO_ZERO_BITS = 0x8040 };
  int mode =
      luaL_checkoption(L, 1, nullptr, (const char *[]){"traps", "upward", "flush", "default", nullptr});
  fesetenv(FE_DFL_ENV);
  if (mode == TRAPS && feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW) < 0) return 0;
  if (mode == UPWARD) fesetround(FE_UPWARD);
#ifdef __x86_64__
  if (mode == FLUSH) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_TO_ZERO_BITS);
#endif
  lua_pushboolean(L, true);
  return 1;
}

static int describe_float_mode(lua_State *L) {
  volatile double subnormal = 0x1p-1060;
  lua_pushfstring(L, "traps %d, rounding %d, flush %d", fegetexcept(), fegetround(), subnormal * 2 == 0);
  return 1;
}

static int count_library(struct dl_phdr_info *, size_t, void *count) {
  ++*(int *)count;
  return 0;
}

static int count_libraries(lua_State *L) {
  int count = 0;
  dl_iterate_phdr(count_library, &count);
  lua_pushinteger(L, count);
  return 1;
}

const luaL_Reg host_process[] = {
    {"handle_signals", handle_signals},
    {"divide", divide},
    {"set_locale", set_locale},
    {"describe_process", describe_process},
    {"count_libraries", count_libraries},
    {"set_float_mode", set_float_mode},
    {"describe_float_mode", describe_float_mode},
    {nullptr, nullptr},
};
