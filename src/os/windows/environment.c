#include "os/environment.h"

#include "os/windows/win32.h"

const char *ty_get_environment_variable(const char *name) {
  static thread_local char value[TY_MAX_PATH];
  wchar_t wide_name[TY_MAX_PATH], wide_value[TY_MAX_PATH];
  if (!ty_convert_to_utf16(name, wide_name)) return nullptr;
  DWORD length = GetEnvironmentVariableW(wide_name, wide_value, TY_MAX_PATH);
  return length > 0 && length < TY_MAX_PATH && ty_convert_to_utf8(wide_value, value) ? value : nullptr;
}
