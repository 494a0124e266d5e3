#include "base/error.h"

#include <stdio.h>
#include <string.h>

void ty_error_set(ty_error *error, int code, const char *format, va_list arguments) {
  ty_error new_error = {.code = code};
  vsnprintf(new_error.message, sizeof new_error.message, format, arguments);
  *error = new_error;
}

void ty_error_append(ty_error *error, const char *format, ...) {
  size_t length = strlen(error->message);
  va_list arguments;
  va_start(arguments, format);
  /* NOLINTNEXTLINE(clang-analyzer-security.VAList): the analyzer does not model C23's va_start. */
  vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
  va_end(arguments);
}
