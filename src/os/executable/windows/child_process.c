#include "os/executable/child_process.h"

#include <errno.h>
#include <string.h>

#include "os/executable/process.h"
#include "os/windows/win32.h"

enum { MAX_COMMAND_LINE = 32768, PIPE_BUFFER_BYTES = 65536 };
constexpr double PIPE_POLL_SECONDS = 0.01;

/* Appends `argument` to `line` in quotes. The C runtime reads a backslash as an escape only before a quote.
 */
static bool append_argument(char line[MAX_COMMAND_LINE], const char *argument) {
  size_t length = strlen(line), backslash_count = 0;
  if (length + 2 * strlen(argument) + 4 > MAX_COMMAND_LINE) return ty_fail_with_errno(E2BIG);
  line[length++] = '"';
  for (;; argument++) {
    size_t escape_count = *argument == '"' ? backslash_count + 1 : *argument ? 0 : backslash_count;
    memset(line + length, '\\', escape_count);
    length += escape_count;
    if (!*argument) break;
    line[length++] = *argument;
    backslash_count = *argument == '\\' ? backslash_count + 1 : 0;
  }
  strcpy(line + length, "\" ");
  return true;
}

/* Returns a job whose processes are killed when this process ends. */
static HANDLE get_job(void) {
  static HANDLE job;
  if (job) return job;
  job = CreateJobObjectW(nullptr, nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                     JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

/* Windows has no /dev/fd, so the pipe has a name, which the child finds in the variable
 * TYCHO_PIPE_<descriptor>. */
static HANDLE create_pipe(int descriptor) {
  static unsigned pipe_count;
  char variable[32], path[64];
  snprintf(variable, sizeof variable, "TYCHO_PIPE_%d", descriptor);
  snprintf(path, sizeof path, "\\\\.\\pipe\\tycho-%lu-%u", GetCurrentProcessId(), ++pipe_count);
  if (!ty_set_environment_variable(variable, path)) return nullptr;
  HANDLE pipe = CreateNamedPipeA(path, PIPE_ACCESS_INBOUND | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                 PIPE_REJECT_REMOTE_CLIENTS, 1, 0, PIPE_BUFFER_BYTES, 0, nullptr);
  return pipe != INVALID_HANDLE_VALUE || ty_fail_with_last_error() ? pipe : nullptr;
}

bool ty_child_process_start(ty_child_process *child, char *const *arguments, int descriptor) {
  char line[MAX_COMMAND_LINE] = "";
  for (; *arguments; arguments++)
    if (!append_argument(line, *arguments)) return false;
  HANDLE pipe = create_pipe(descriptor);
  if (!pipe) return false;
  PROCESS_INFORMATION process;
  /* The executable's manifest makes UTF-8 the encoding of CreateProcessA. */
  if (!CreateProcessA(nullptr, line, nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr,
                      &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &process)) {
    ty_fail_with_last_error();
    CloseHandle(pipe);
    return false;
  }
  AssignProcessToJobObject(get_job(), process.hProcess);
  ResumeThread(process.hThread);
  CloseHandle(process.hThread);
  *child = (ty_child_process){(intptr_t)process.hProcess, (intptr_t)pipe, .is_running = true,
                              .is_pipe_open = true};
  return true;
}

static void wait_for_exit(ty_child_process *child, DWORD timeout_milliseconds) {
  HANDLE process = (HANDLE)child->process_handle;
  if (WaitForSingleObject(process, timeout_milliseconds) == WAIT_TIMEOUT) return;
  DWORD status = 0;
  GetExitCodeProcess(process, &status);
  CloseHandle(process);
  child->is_running = false;
  child->exit_status = (int)status;
}

size_t ty_child_process_read(ty_child_process *child, void *data, size_t capacity, double timeout_seconds) {
  HANDLE pipe = (HANDLE)child->pipe_handle;
  for (;; timeout_seconds -= PIPE_POLL_SECONDS) {
    /* The exit is checked before the pipe is read, so that output written just before the exit is not lost.
     */
    if (child->is_running) wait_for_exit(child, 0);
    DWORD size = 0;
    if (child->is_pipe_open && PeekNamedPipe(pipe, nullptr, 0, nullptr, &size, nullptr) && size > 0)
      return ReadFile(pipe, data, (DWORD)capacity, &size, nullptr) ? size : 0;
    if (!child->is_running || timeout_seconds <= 0) return 0;
    ty_wait_for_object((HANDLE)child->process_handle, PIPE_POLL_SECONDS);
  }
}

const char *ty_child_process_describe_signal(const ty_child_process *child) {
  return (DWORD)child->exit_status >> 28 == 0xc ? "Unhandled exception" : nullptr;
}

void ty_child_process_close(ty_child_process *child) {
  if (child->is_running)
    wait_for_exit(child, TerminateProcess((HANDLE)child->process_handle, 1) ? INFINITE : 0);
  if (child->is_pipe_open) CloseHandle((HANDLE)child->pipe_handle);
  child->is_running = child->is_pipe_open = false;
}
