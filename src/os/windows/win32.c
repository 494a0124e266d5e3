#include "os/windows/win32.h"

#include <errno.h>
#include <wchar.h>

static int get_errno_value(DWORD error) {
  switch (error) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_DRIVE:
  case ERROR_BAD_NETPATH: return ENOENT;
  case ERROR_ACCESS_DENIED:
  case ERROR_SHARING_VIOLATION:
  case ERROR_LOCK_VIOLATION: return EACCES;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: return EEXIST;
  case ERROR_DIRECTORY: return ENOTDIR;
  case ERROR_WRITE_PROTECT: return EROFS;
  case ERROR_DISK_FULL: return ENOSPC;
  case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
  case ERROR_NOT_ENOUGH_MEMORY: return ENOMEM;
  case ERROR_INSUFFICIENT_BUFFER:
  case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
  case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
  case ERROR_INVALID_NAME: return EINVAL;
  default: return EIO;
  }
}

bool ty_fail_with_last_error(void) { return ty_fail_with_errno(get_errno_value(GetLastError())); }

bool ty_convert_to_utf16(const char *text, wchar_t converted[TY_MAX_PATH]) {
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, converted, TY_MAX_PATH) ||
         ty_fail_with_last_error();
}

bool ty_convert_to_utf8(const wchar_t *text, char converted[TY_MAX_PATH]) {
  return WideCharToMultiByte(CP_UTF8, 0, text, -1, converted, TY_MAX_PATH, nullptr, nullptr) ||
         ty_fail_with_last_error();
}

bool ty_convert_path(const char *path, wchar_t converted[TY_MAX_PATH]) {
  /* CreateDirectoryW reserves 12 characters of MAX_PATH for a file's name. */
  enum { MAX_PLAIN_LENGTH = MAX_PATH - 13, CAPACITY = TY_MAX_PATH - 8 };
  wchar_t absolute[TY_MAX_PATH];
  if (!*path) return ty_fail_with_errno(ENOENT);
  if (!ty_convert_to_utf16(path, converted)) return false;
  DWORD length = GetFullPathNameW(converted, CAPACITY, absolute, nullptr);
  if (length == 0) return ty_fail_with_last_error();
  if (length >= CAPACITY) return ty_fail_with_errno(ENAMETOOLONG);
  bool is_plain = length <= MAX_PLAIN_LENGTH || wcsncmp(absolute, L"\\\\?\\", 4) == 0;
  bool is_network_path = !is_plain && absolute[0] == L'\\';
  wcscpy(converted, is_plain ? L"" : is_network_path ? L"\\\\?\\UNC" : L"\\\\?\\");
  wcscat(converted, absolute + is_network_path);
  return true;
}

/* A plain timeout is rounded up to the scheduler's tick of 15.6 ms, so a high-resolution timer ends the wait.
 */
void ty_wait_for_object(HANDLE object, double seconds) {
  HANDLE timer =
      CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
  LARGE_INTEGER relative_time = {.QuadPart = -1 - (LONGLONG)(seconds * 1e7)};
  if (timer && SetWaitableTimer(timer, &relative_time, 0, nullptr, nullptr, FALSE))
    WaitForMultipleObjects(object ? 2 : 1, (HANDLE[]){timer, object}, FALSE, INFINITE);
  else
    WaitForSingleObject(object ? object : GetCurrentThread(), 1 + (DWORD)(seconds * 1e3));
  if (timer) CloseHandle(timer);
}
