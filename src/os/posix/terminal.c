#include "os/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

constexpr int DEFAULT_COLUMN_COUNT = 80;

bool ty_is_standard_input_terminal(void) { return isatty(STDIN_FILENO); }
bool ty_is_standard_output_terminal(void) { return isatty(STDOUT_FILENO); }

int ty_get_terminal_width(void) {
  struct winsize size;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col ? size.ws_col : DEFAULT_COLUMN_COUNT;
}
