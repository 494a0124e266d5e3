/* Conversions between Tycho's conventions, which are UTF-8 and errno, and those of the Windows API. */
#ifndef TY_OS_WINDOWS_WIN32_H
#define TY_OS_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/file_common.h"

/* Sets errno from GetLastError(), and returns false. */
bool ty_fail_with_last_error(void);

/* On failure, these three functions return false and set errno. */
[[nodiscard]] bool ty_convert_to_utf16(const char *text, wchar_t converted[TY_MAX_PATH]);
[[nodiscard]] bool ty_convert_to_utf8(const wchar_t *text, char converted[TY_MAX_PATH]);
/* Makes `path` absolute, and adds the prefix that lifts the limit of MAX_PATH characters if it needs one. */
[[nodiscard]] bool ty_convert_path(const char *path, wchar_t converted[TY_MAX_PATH]);

/* Waits for `object`, which may be null, for at most `seconds`. */
void ty_wait_for_object(HANDLE object, double seconds);

#endif
