/* Directories. Paths are UTF-8. A function that fails sets errno. */
#ifndef TY_OS_DIRECTORY_H
#define TY_OS_DIRECTORY_H

#include "os/file.h"

typedef struct ty_directory ty_directory;

typedef struct {
  const char *name; /* valid until the directory is read again or closed */
  uint64_t size;
  double modification_time; /* in seconds since 1970 */
} ty_directory_entry;

/* Creates directory `path` and any missing parents. */
[[nodiscard]] bool ty_create_directories(const char *path);

/* Returns null on failure. */
[[nodiscard]] ty_directory *ty_directory_open(const char *path);
/* Sets `entry` to the next regular file, or returns false after the last one. Symbolic links are skipped. */
[[nodiscard]] bool ty_directory_read(ty_directory *directory, ty_directory_entry *entry);
void ty_directory_close(ty_directory *directory);

#endif
