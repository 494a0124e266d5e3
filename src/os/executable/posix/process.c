#include "os/executable/process.h"

#include <limits.h>
#include <locale.h>
#include <stdlib.h>

static_assert(TY_MAX_PATH >= PATH_MAX, "realpath writes up to PATH_MAX bytes");

bool ty_get_executable_path(char path[TY_MAX_PATH]) { return realpath("/proc/self/exe", path); }

bool ty_set_environment_variable(const char *name, const char *value) {
  return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

void ty_use_locale_encoding(void) { setlocale(LC_CTYPE, ""); }
