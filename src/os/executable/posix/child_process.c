#include "os/executable/child_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int EXIT_EXEC_FAILED = 127;

/* posix_spawn cannot set PR_SET_PDEATHSIG, without which a child with a stuck kernel outlives its parent. */
[[noreturn]] static void execute_in_child(char *const *arguments, int write_end, int descriptor,
                                          pid_t parent_id) {
  /* dup2 leaves FD_CLOEXEC set if the two descriptors are equal. */
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent_id && dup2(write_end, descriptor) >= 0 &&
      fcntl(descriptor, F_SETFD, 0) == 0)
    execvp(arguments[0], arguments);
  _exit(EXIT_EXEC_FAILED);
}

bool ty_child_process_start(ty_child_process *child, char *const *arguments, int descriptor) {
  int pipe_ends[2];
  if (pipe2(pipe_ends, O_CLOEXEC) != 0) return false;
  pid_t parent_id = getpid(), child_id = fork();
  if (child_id == 0) execute_in_child(arguments, pipe_ends[1], descriptor, parent_id);
  int error = errno;
  close(pipe_ends[1]);
  if (child_id < 0) {
    close(pipe_ends[0]);
    errno = error;
    return false;
  }
  *child = (ty_child_process){child_id, pipe_ends[0], .is_running = true, .is_pipe_open = true};
  return true;
}

static void close_pipe(ty_child_process *child) {
  if (child->is_pipe_open) close((int)child->pipe_handle);
  child->is_pipe_open = false;
}

static void wait_for_exit(ty_child_process *child, int wait_options) {
  int status = 0;
  if (waitpid((pid_t)child->process_handle, &status, wait_options) == 0) return;
  child->is_running = false;
  child->signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  child->exit_status = child->signal_number ? 128 + child->signal_number : WEXITSTATUS(status);
}

size_t ty_child_process_read(ty_child_process *child, void *data, size_t capacity, double timeout_seconds) {
  /* The exit is checked before the pipe is read, so that output written just before the exit is not lost. */
  if (child->is_running) wait_for_exit(child, WNOHANG);
  struct pollfd request = {.fd = child->is_pipe_open ? (int)child->pipe_handle : -1, .events = POLLIN};
  if (poll(&request, 1, child->is_running ? (int)(timeout_seconds * 1000) : 0) <= 0) return 0;
  ssize_t size = read(request.fd, data, capacity);
  if (size == 0) close_pipe(child);
  return size > 0 ? (size_t)size : 0;
}

const char *ty_child_process_describe_signal(const ty_child_process *child) {
  return child->signal_number ? strsignal(child->signal_number) : nullptr;
}

void ty_child_process_close(ty_child_process *child) {
  if (child->is_running && kill((pid_t)child->process_handle, SIGKILL) == 0) wait_for_exit(child, 0);
  child->is_running = false;
  close_pipe(child);
}
