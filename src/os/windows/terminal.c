#include "os/terminal.h"

#include "os/windows/win32.h"

static bool is_console(DWORD stream_id) { return GetConsoleMode(GetStdHandle(stream_id), &(DWORD){}); }

bool ty_is_standard_input_terminal(void) { return is_console(STD_INPUT_HANDLE); }
bool ty_is_standard_output_terminal(void) { return is_console(STD_OUTPUT_HANDLE); }

/* A console that cannot interpret escape sequences does not count as a terminal. */
int ty_get_terminal_width(void) {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO info;
  DWORD mode;
  bool is_terminal = GetConsoleScreenBufferInfo(console, &info) && GetConsoleMode(console, &mode) &&
                     SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  return is_terminal ? info.srWindow.Right - info.srWindow.Left + 1 : 0;
}
