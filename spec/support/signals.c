/* A Lua module that imitates a host program with its own signal handlers. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <lauxlib.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int luaopen_spec_signals(lua_State *L);

static constexpr int HOST_TRAP_STATUS = 42;

static const char *const signal_names[] = {"INT",  "TERM", "HUP", "QUIT", "USR1",
                                           "USR2", "SEGV", "BUS", "FPE",  nullptr};
static const int signal_numbers[] = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT, SIGUSR1,
                                     SIGUSR2, SIGSEGV, SIGBUS, SIGFPE};
static volatile sig_atomic_t caught_signal;

static int check_signal(lua_State *L) {
  return signal_numbers[luaL_checkoption(L, 1, nullptr, signal_names)];
}

/* Returning from a hardware trap would execute the faulting instruction again. */
static void handle_signal(int number, siginfo_t *info, void *) {
  if (number == SIGFPE && info->si_code > 0) _exit(HOST_TRAP_STATUS);
  caught_signal = number;
}

static int install_handler(lua_State *L) {
  struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO};
  sigaction(check_signal(L), &action, nullptr);
  return 0;
}

/* Raises the named signal, and returns whether this module's handler received it. */
static int reaches_handler(lua_State *L) {
  int number = check_signal(L);
  caught_signal = 0;
  lua_pushboolean(L, raise(number) == 0 && caught_signal == number);
  return 1;
}

__attribute__((no_sanitize("undefined"))) static int divide_integers(lua_State *L) {
  volatile int dividend = (int)luaL_checkinteger(L, 1), divisor = (int)luaL_checkinteger(L, 2);
  lua_pushinteger(L, dividend / divisor);
  return 1;
}

static void *send_delayed_interrupt(void *microseconds) {
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
  useconds_t delay = *(useconds_t *)microseconds;
  free(microseconds);
  usleep(delay);
  kill(getpid(), SIGINT);
  return nullptr;
}

/* interrupt_after(seconds) sends SIGINT to this process after the delay. */
static int interrupt_after(lua_State *L) {
  double seconds = luaL_checknumber(L, 1);
  useconds_t *delay = malloc(sizeof *delay);
  pthread_t thread;
  if (!delay) abort();
  *delay = (useconds_t)(seconds * 1e6);
  if (pthread_create(&thread, nullptr, send_delayed_interrupt, delay) != 0) abort();
  pthread_detach(thread);
  return 0;
}

int luaopen_spec_signals(lua_State *L) {
  static const luaL_Reg functions[] = {{"install_handler", install_handler},
                                       {"reaches_handler", reaches_handler},
                                       {"divide_integers", divide_integers},
                                       {"interrupt_after", interrupt_after},
                                       {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
