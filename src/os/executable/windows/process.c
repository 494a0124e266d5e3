#include "os/executable/process.h"

#include <stdlib.h>

#include "os/windows/win32.h"

static UINT original_input_code_page, original_output_code_page;

bool ty_get_executable_path(char path[TY_MAX_PATH]) {
  wchar_t wide_path[TY_MAX_PATH];
  return GetModuleFileNameW(nullptr, wide_path, TY_MAX_PATH) ? ty_convert_to_utf8(wide_path, path)
                                                             : ty_fail_with_last_error();
}

bool ty_set_environment_variable(const char *name, const char *value) {
  return _putenv_s(name, value ? value : "") == 0;
}

/* The console and its code pages outlive the process. */
static void restore_code_pages(void) {
  SetConsoleCP(original_input_code_page);
  SetConsoleOutputCP(original_output_code_page);
}

/* The executable's text is UTF-8 whatever the locale is, so the console is set to match from the start. */
[[gnu::constructor]] static void use_utf8_console(void) {
  original_input_code_page = GetConsoleCP();
  original_output_code_page = GetConsoleOutputCP();
  atexit(restore_code_pages);
  SetConsoleCP(CP_UTF8);
  SetConsoleOutputCP(CP_UTF8);
}

/* The C runtime may buffer a redirected standard error, which loses messages if the process is killed. */
[[gnu::constructor]] static void unbuffer_standard_error(void) { setvbuf(stderr, nullptr, _IONBF, 0); }
