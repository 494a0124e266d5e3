#include <stdio.h>

#include "os/terminal.h"

#define ERASE_LINE "\r\033[K"

void ty_show_status_line(const char *text) {
  fflush(stdout);
  fprintf(stderr, ERASE_LINE "%s", text);
  /* The escape sequence stays in the buffer of stdout until the next line is printed. */
  if (*text && ty_is_standard_output_terminal()) fputs(ERASE_LINE, stdout);
}
