/* A child process that writes to a pipe, and is killed when its parent ends. */
#ifndef TY_OS_EXECUTABLE_CHILD_PROCESS_H
#define TY_OS_EXECUTABLE_CHILD_PROCESS_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed struct stands for no process. */
typedef struct {
  intptr_t process_handle, pipe_handle;
  bool is_running, is_pipe_open;
  int exit_status;   /* 128 + N after signal N, and 127 if the program could not be started */
  int signal_number; /* the number of the signal that ended the process, or 0 */
} ty_child_process;

/* Runs the null-terminated `arguments`, with the pipe as the child's file descriptor `descriptor`. The
 * program `arguments[0]` is looked up in PATH. On Windows the child opens the pipe by the path in the
 * variable TYCHO_PIPE_<descriptor>. On failure, returns false and sets errno. */
[[nodiscard]] bool ty_child_process_start(ty_child_process *child, char *const *arguments, int descriptor);
/* Waits up to `timeout_seconds` for output, and returns the number of bytes stored in `data`. The output is
 * complete once this returns 0 and `is_running` is false. */
size_t ty_child_process_read(ty_child_process *child, void *data, size_t capacity, double timeout_seconds);
/* Returns a description of the signal that ended `child`, or null if it exited. */
const char *ty_child_process_describe_signal(const ty_child_process *child);
/* Kills `child` if it is running, and closes the pipe. */
void ty_child_process_close(ty_child_process *child);

#endif
