/* Shared libraries that are loaded at run time. */
#ifndef TY_OS_DYNAMIC_LIBRARY_H
#define TY_OS_DYNAMIC_LIBRARY_H

typedef struct ty_library ty_library;
typedef void (*ty_library_function)(void);

/* Loads the library at `path` for the life of the process. Returns null on failure. */
ty_library *ty_load_library(const char *path);
/* Loads the system's library `name` as if the program had been linked to it. Returns null on failure. */
ty_library *ty_load_system_library(const char *name);
/* Returns the reason for this thread's last failure to load a library. */
const char *ty_get_library_error(void);

/* Returns the function `name` of `library`, or null. */
ty_library_function ty_find_function(ty_library *library, const char *name);
/* Like ty_find_function, but a definition in the program or in a preloaded library takes precedence. */
ty_library_function ty_find_interposed_function(ty_library *library, const char *name);

#endif
