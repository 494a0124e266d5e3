#ifndef TY_OS_TERMINAL_H
#define TY_OS_TERMINAL_H

bool ty_is_standard_input_terminal(void);
bool ty_is_standard_output_terminal(void);
/* Returns the column count of standard error, or 0 if that is not a terminal. */
int ty_get_terminal_width(void);
/* Replaces the last line on standard error with `text`. The next write to standard output erases the line. */
void ty_show_status_line(const char *text);

#endif
