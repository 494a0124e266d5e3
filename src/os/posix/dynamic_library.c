#include "os/dynamic_library.h"

#include <dlfcn.h>

ty_library *ty_load_library(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

ty_library *ty_load_system_library(const char *name) { return dlopen(name, RTLD_NOW | RTLD_GLOBAL); }

const char *ty_get_library_error(void) { return dlerror(); }

ty_library_function ty_find_function(ty_library *library, const char *name) {
  return (ty_library_function)dlsym(library, name);
}

ty_library_function ty_find_interposed_function(ty_library *, const char *name) {
  return (ty_library_function)dlsym(RTLD_DEFAULT, name);
}
