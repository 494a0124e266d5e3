#include "os/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

bool ty_create_directories(const char *path) {
  char parent[TY_MAX_PATH];
  if (snprintf(parent, sizeof parent, "%s", path) >= TY_MAX_PATH) {
    errno = ENAMETOOLONG;
    return false;
  }
  for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(parent, 0777);
  }
  return mkdir(path, 0777) == 0 || errno == EEXIST;
}

/* On this platform a ty_directory is a DIR. */
ty_directory *ty_directory_open(const char *path) { return (ty_directory *)opendir(path); }
void ty_directory_close(ty_directory *directory) { closedir((DIR *)directory); }

bool ty_directory_read(ty_directory *directory, ty_directory_entry *entry) {
  DIR *stream = (DIR *)directory;
  for (const struct dirent *native; (native = readdir(stream));) {
    struct stat status;
    if (fstatat(dirfd(stream), native->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
      continue;
    *entry = (ty_directory_entry){native->d_name, (uint64_t)status.st_size,
                                  (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9};
    return true;
  }
  return false;
}
