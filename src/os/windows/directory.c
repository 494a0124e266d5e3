#include "os/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#include "os/windows/win32.h"

struct ty_directory {
  HANDLE search;
  bool has_entry; /* `entry` has not been returned yet */
  WIN32_FIND_DATAW entry;
  char name[TY_MAX_PATH];
};

bool ty_create_directories(const char *path) {
  wchar_t wide_path[TY_MAX_PATH];
  if (!ty_convert_path(path, wide_path)) return false;
  for (wchar_t *separator = wide_path; (separator = wcschr(separator + 1, L'\\')); *separator = L'\\') {
    *separator = L'\0';
    CreateDirectoryW(wide_path, nullptr);
  }
  return GetFileAttributesW(wide_path) != INVALID_FILE_ATTRIBUTES || CreateDirectoryW(wide_path, nullptr) ||
         GetLastError() == ERROR_ALREADY_EXISTS || ty_fail_with_last_error();
}

ty_directory *ty_directory_open(const char *path) {
  char pattern[TY_MAX_PATH + 2];
  wchar_t wide_pattern[TY_MAX_PATH];
  snprintf(pattern, sizeof pattern, "%s/*", path);
  ty_directory *directory = ty_convert_path(pattern, wide_pattern) ? malloc(sizeof *directory) : nullptr;
  if (!directory) return nullptr;
  directory->search = FindFirstFileW(wide_pattern, &directory->entry);
  directory->has_entry = directory->search != INVALID_HANDLE_VALUE || ty_fail_with_last_error();
  if (directory->has_entry) return directory;
  free(directory);
  return nullptr;
}

void ty_directory_close(ty_directory *directory) {
  FindClose(directory->search);
  free(directory);
}

static uint64_t join_halves(DWORD high, DWORD low) { return (uint64_t)high << 32 | low; }

bool ty_directory_read(ty_directory *directory, ty_directory_entry *entry) {
  constexpr double SECONDS_FROM_1601_TO_1970 = 11'644'473'600.0;
  WIN32_FIND_DATAW *native = &directory->entry;
  while (directory->has_entry || FindNextFileW(directory->search, native)) {
    directory->has_entry = false;
    if (native->dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT) ||
        !ty_convert_to_utf8(native->cFileName, directory->name))
      continue;
    uint64_t ticks =
        join_halves(native->ftLastWriteTime.dwHighDateTime, native->ftLastWriteTime.dwLowDateTime);
    *entry = (ty_directory_entry){directory->name, join_halves(native->nFileSizeHigh, native->nFileSizeLow),
                                  (double)ticks * 1e-7 - SECONDS_FROM_1601_TO_1970};
    return true;
  }
  return false;
}
