#include "os/dynamic_library.h"

#include <string.h>

#include "os/windows/win32.h"

/* The driver's threads and the exit handlers outlive lua_close, which would unload this code. */
[[gnu::constructor]] static void prevent_unloading(void) {
  static HMODULE module;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, (LPCWSTR)&module,
                     &module);
}

/* On this platform a ty_library is an HMODULE. */
static ty_library *load_library(const wchar_t *path, DWORD search_flags) {
  DWORD error_mode;
  /* A damaged library would otherwise open a message box. */
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &error_mode);
  HMODULE module = LoadLibraryExW(path, nullptr, search_flags);
  DWORD error = GetLastError();
  SetThreadErrorMode(error_mode, nullptr);
  SetLastError(error);
  return (ty_library *)module;
}

ty_library *ty_load_library(const char *path) {
  if (!strpbrk(path, "/\\")) return ty_load_system_library(path);
  wchar_t wide_path[TY_MAX_PATH];
  return ty_convert_path(path, wide_path) ? load_library(wide_path, LOAD_WITH_ALTERED_SEARCH_PATH) : nullptr;
}

/* The search covers the program's directory and the system's, but not the working directory. */
ty_library *ty_load_system_library(const char *name) {
  wchar_t wide_name[TY_MAX_PATH];
  return ty_convert_to_utf16(name, wide_name) ? load_library(wide_name, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
                                              : nullptr;
}

const char *ty_get_library_error(void) {
  static thread_local char message[32];
  DWORD error = GetLastError();
  if (error == ERROR_MOD_NOT_FOUND) return "No such file, or a library that it needs is missing";
  snprintf(message, sizeof message, "Windows error %lu", error);
  return message;
}

ty_library_function ty_find_function(ty_library *library, const char *name) {
  return (ty_library_function)GetProcAddress((HMODULE)library, name);
}

ty_library_function ty_find_interposed_function(ty_library *library, const char *name) {
  return ty_find_function(library, name);
}
