/* Files. Paths are UTF-8. A function that can fail returns false and sets errno. */
#ifndef TY_OS_FILE_H
#define TY_OS_FILE_H

#include <stdint.h>
#include <stdio.h>

/* The capacity of a path in bytes, including the terminator. */
constexpr int TY_MAX_PATH = 4096;

typedef enum : uint8_t { TY_REGULAR_FILE, TY_DIRECTORY, TY_SPECIAL_FILE } ty_file_kind;

typedef struct {
  ty_file_kind kind;
  uint64_t size;
  uint64_t volume_id, file_id; /* together they identify the file under any of its paths */
} ty_file_status;

/* Follows symbolic links. */
[[nodiscard]] bool ty_get_file_status(const char *path, ty_file_status *status);
/* Follows the symbolic links at the last component of `path`. The target need not exist. */
[[nodiscard]] bool ty_resolve_links(const char *path, char target[TY_MAX_PATH]);
/* Whether `path` names an open descriptor, as the target of /dev/stdout does. Output to one is appended. */
bool ty_is_descriptor_path(const char *path);

/* These two functions ignore failures. */
void ty_remove_file(const char *path);
void ty_update_modification_time(const char *path);

typedef struct {
  FILE *stream;
  int error; /* errno of the first failed read, or 0 */
} ty_input_file;

[[nodiscard]] bool ty_input_file_open(ty_input_file *input, const char *path);
/* Returns the number of bytes read, which is less than `size` at the end of the file or after a failure. */
size_t ty_input_file_read(ty_input_file *input, void *data, size_t size);
/* Fails if any read failed. */
[[nodiscard]] bool ty_input_file_close(ty_input_file *input);

/* A file that replaces its target only once it is complete. */
typedef struct {
  FILE *stream;
  int error; /* errno of the first failed write, or 0 */
  char target_path[TY_MAX_PATH];
  char temporary_path[TY_MAX_PATH + 32]; /* empty if the target is a device or pipe, and written directly */
  char descriptor_path[32];              /* the path under /proc of an anonymous file; otherwise empty */
} ty_output_file;

[[nodiscard]] bool ty_output_file_open(ty_output_file *output, const char *path);
/* A caller may ignore the result, since ty_output_file_commit reports the failure too. */
bool ty_output_file_write(ty_output_file *output, const void *data, size_t size);
/* Closes the file and replaces the target. Fails, and leaves the target unchanged, if any write failed. */
[[nodiscard]] bool ty_output_file_commit(ty_output_file *output);
/* Closes the file and leaves the target unchanged. */
void ty_output_file_discard(ty_output_file *output);

#endif
