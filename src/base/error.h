#ifndef TY_BASE_ERROR_H
#define TY_BASE_ERROR_H

#include <stdarg.h>

#ifdef __MINGW32__
#define TY_PRINTF_DIALECT gnu_printf /* plain "printf" means Microsoft's old dialect, which lacks %zu */
#else
#define TY_PRINTF_DIALECT printf
#endif
#define TY_PRINTF(format_index, first_argument_index)                                                        \
  __attribute__((format(TY_PRINTF_DIALECT, format_index, first_argument_index)))

/* An error has a fixed size, so that reporting a failure needs no allocation. */
typedef struct {
  int code;
  char message[1024];
} ty_error;

/* `arguments` may point into the current message of `error`. */
void ty_error_set(ty_error *error, int code, const char *format, va_list arguments) TY_PRINTF(3, 0);

/* Appends to the message, which is truncated at its capacity. */
void ty_error_append(ty_error *error, const char *format, ...) TY_PRINTF(2, 3);

#endif
