/* The current process. Strings are UTF-8. A function that can fail returns false and sets errno. */
#ifndef TY_OS_EXECUTABLE_PROCESS_H
#define TY_OS_EXECUTABLE_PROCESS_H

#include "os/file.h"

[[nodiscard]] bool ty_get_executable_path(char path[TY_MAX_PATH]);
/* Removes the variable if `value` is null. */
[[nodiscard]] bool ty_set_environment_variable(const char *name, const char *value);
/* Takes the character encoding from the user's locale. The formatting of numbers does not change. */
void ty_use_locale_encoding(void);

#endif
