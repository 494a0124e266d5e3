/* The parts of file.h's implementation that the platforms share. */
#ifndef TY_OS_FILE_COMMON_H
#define TY_OS_FILE_COMMON_H

#include "os/file.h"

/* Sets errno to `error`, and returns false. */
bool ty_fail_with_errno(int error);
/* Returns the length of `path` up to and including its last slash. */
int ty_get_directory_length(const char *path);

/* Sets the temporary path of `output` to a hidden name beside its target. */
void ty_output_file_name_temporary(ty_output_file *output, unsigned long long random_suffix);
/* Records errno as the error of `output`, unless `has_succeeded` or an earlier error is recorded. */
void ty_output_file_record(ty_output_file *output, bool has_succeeded);

#endif
