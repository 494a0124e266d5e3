/* Pseudo-terminals for the specs. spec/support/terminal.lua is the interface. */
#include <lauxlib.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int check_int(lua_State *L, int index) { return (int)luaL_checkinteger(L, index); }

/* spawn(shell_command, columns) returns the terminal's file descriptor and the process id. */
static int spawn(lua_State *L) {
  const char *command = luaL_checkstring(L, 1);
  struct winsize size = {.ws_row = 24, .ws_col = (unsigned short)check_int(L, 2)};
  int terminal;
  pid_t process_id = forkpty(&terminal, nullptr, nullptr, &size);
  if (process_id < 0) return luaL_fileresult(L, 0, nullptr);
  if (process_id == 0) {
    signal(SIGINT, SIG_DFL); /* A shell's background job inherits SIG_IGN. */
    execl("/bin/sh", "sh", "-c", command, (char *)nullptr);
    _exit(127);
  }
  lua_pushinteger(L, terminal);
  lua_pushinteger(L, process_id);
  return 2;
}

/* read_bytes(terminal, timeout_ms) returns the available output, or nothing once the terminal has closed. */
static int read_bytes(lua_State *L) {
  char bytes[4096];
  struct pollfd terminal = {.fd = check_int(L, 1), .events = POLLIN};
  if (poll(&terminal, 1, check_int(L, 2)) <= 0) {
    lua_pushliteral(L, "");
    return 1;
  }
  ssize_t size = read(terminal.fd, bytes, sizeof bytes);
  if (size <= 0) return 0;
  lua_pushlstring(L, bytes, (size_t)size);
  return 1;
}

static int write_bytes(lua_State *L) {
  size_t size;
  const char *keys = luaL_checklstring(L, 2, &size);
  return luaL_fileresult(L, write(check_int(L, 1), keys, size) == (ssize_t)size, nullptr);
}

/* wait_for_exit(terminal, process_id, should_kill) returns the exit status, or 128 + N after signal N. */
static int wait_for_exit(lua_State *L) {
  int status = 0;
  if (lua_toboolean(L, 3)) kill(check_int(L, 2), SIGKILL);
  waitpid(check_int(L, 2), &status, 0);
  close(check_int(L, 1));
  lua_pushinteger(L, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
  return 1;
}

int luaopen_spec_pty(lua_State *L);
int luaopen_spec_pty(lua_State *L) {
  static const luaL_Reg functions[] = {{"spawn", spawn},
                                       {"read_bytes", read_bytes},
                                       {"write_bytes", write_bytes},
                                       {"wait_for_exit", wait_for_exit},
                                       {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
