#include "os/file_common.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int MAX_LINK_DEPTH = 40;

bool ty_get_file_status(const char *path, ty_file_status *status) {
  struct stat native;
  if (stat(path, &native) != 0) return false;
  *status = (ty_file_status){
      .kind = S_ISREG(native.st_mode)   ? TY_REGULAR_FILE
              : S_ISDIR(native.st_mode) ? TY_DIRECTORY
                                        : TY_SPECIAL_FILE,
      .size = (uint64_t)native.st_size,
      .volume_id = native.st_dev,
      .file_id = native.st_ino,
  };
  return true;
}

bool ty_is_descriptor_path(const char *path) {
  return strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
}

bool ty_resolve_links(const char *path, char target[TY_MAX_PATH]) {
  if (snprintf(target, TY_MAX_PATH, "%s", path) >= TY_MAX_PATH) return ty_fail_with_errno(ENAMETOOLONG);
  for (int depth = 0; depth < MAX_LINK_DEPTH; depth++) {
    char link[TY_MAX_PATH];
    ssize_t length = ty_is_descriptor_path(target) ? -1 : readlink(target, link, sizeof link);
    if (length <= 0) return true;
    int prefix_length = link[0] == '/' ? 0 : ty_get_directory_length(target);
    if (prefix_length + length >= TY_MAX_PATH) return ty_fail_with_errno(ENAMETOOLONG);
    memcpy(target + prefix_length, link, (size_t)length);
    target[prefix_length + length] = '\0';
  }
  return ty_fail_with_errno(ELOOP);
}

void ty_remove_file(const char *path) { remove(path); }
void ty_update_modification_time(const char *path) { utimensat(AT_FDCWD, path, nullptr, 0); }

bool ty_input_file_open(ty_input_file *input, const char *path) {
  *input = (ty_input_file){.stream = fopen(path, "rbe")};
  return input->stream;
}

/* Opens a file with no name in the target's directory. The kernel deletes that file if the process dies.
 * Returns null where the file could not be linked later: on NFS or FAT, or without /proc. */
static FILE *open_anonymous_file(ty_output_file *output) {
  char directory[TY_MAX_PATH + 1];
  snprintf(directory, sizeof directory, "%.*s.", ty_get_directory_length(output->target_path),
           output->target_path);
  int descriptor = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return nullptr;
  snprintf(output->descriptor_path, sizeof output->descriptor_path, "/proc/self/fd/%d", descriptor);
  FILE *stream = access(output->descriptor_path, F_OK) == 0 ? fdopen(descriptor, "wb") : nullptr;
  if (!stream) {
    close(descriptor);
    output->descriptor_path[0] = '\0';
  }
  return stream;
}

bool ty_output_file_open(ty_output_file *output, const char *path) {
  output->error = 0;
  output->temporary_path[0] = output->descriptor_path[0] = '\0';
  if (!ty_resolve_links(path, output->target_path)) return false;
  struct stat target_status;
  bool exists = stat(path, &target_status) == 0;
  if (exists && (!S_ISREG(target_status.st_mode) || ty_is_descriptor_path(output->target_path))) {
    output->stream = fopen(path, "abe");
    return output->stream;
  }
  /* stat also fails for a link that the kernel forbids following, such as another user's in /tmp. */
  if (exists ? access(output->target_path, W_OK) != 0 : errno != ENOENT) return false;
  unsigned long long random_suffix;
  if (getentropy(&random_suffix, sizeof random_suffix) != 0) return false;
  ty_output_file_name_temporary(output, random_suffix);
  output->stream = open_anonymous_file(output);
  if (!output->stream) output->stream = fopen(output->temporary_path, "wbxe");
  if (output->stream && exists) fchmod(fileno(output->stream), target_status.st_mode & 0777);
  return output->stream;
}

/* linkat cannot replace a file, so an existing target is replaced by a rename of the temporary path. */
static bool link_anonymous_file(const ty_output_file *output) {
  const char *source = output->descriptor_path;
  if (linkat(AT_FDCWD, source, AT_FDCWD, output->target_path, AT_SYMLINK_FOLLOW) == 0) return true;
  return errno == EEXIST &&
         linkat(AT_FDCWD, source, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW) == 0 &&
         rename(output->temporary_path, output->target_path) == 0;
}

bool ty_output_file_commit(ty_output_file *output) {
  bool is_anonymous = *output->descriptor_path, has_temporary = *output->temporary_path;
  ty_output_file_record(output, fflush(output->stream) == 0 && !ferror(output->stream));
  if (!output->error && is_anonymous) ty_output_file_record(output, link_anonymous_file(output));
  ty_output_file_record(output, fclose(output->stream) == 0);
  if (!output->error && has_temporary && !is_anonymous)
    ty_output_file_record(output, rename(output->temporary_path, output->target_path) == 0);
  if (output->error && has_temporary) remove(output->temporary_path);
  return !output->error || ty_fail_with_errno(output->error);
}

void ty_output_file_discard(ty_output_file *output) {
  fclose(output->stream);
  if (*output->temporary_path) remove(output->temporary_path);
}
