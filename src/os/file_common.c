#include "os/file_common.h"

#include <errno.h>
#include <string.h>

bool ty_fail_with_errno(int error) {
  errno = error;
  return false;
}

int ty_get_directory_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

size_t ty_input_file_read(ty_input_file *input, void *data, size_t size) {
  size_t read_size = fread(data, 1, size, input->stream);
  if (!input->error && ferror(input->stream)) input->error = errno;
  return read_size;
}

bool ty_input_file_close(ty_input_file *input) {
  fclose(input->stream);
  return !input->error || ty_fail_with_errno(input->error);
}

void ty_output_file_record(ty_output_file *output, bool has_succeeded) {
  if (!has_succeeded && !output->error) output->error = errno ? errno : EIO;
}

bool ty_output_file_write(ty_output_file *output, const void *data, size_t size) {
  ty_output_file_record(output, fwrite(data, 1, size, output->stream) == size);
  return !output->error;
}

void ty_output_file_name_temporary(ty_output_file *output, unsigned long long random_suffix) {
  snprintf(output->temporary_path, sizeof output->temporary_path, "%.*s.tycho-%016llx",
           ty_get_directory_length(output->target_path), output->target_path, random_suffix);
}
