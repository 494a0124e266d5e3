#ifndef TY_PROGRAM_PROGRAM_H
#define TY_PROGRAM_PROGRAM_H

#include "program/build.h"

/* The program object that scripts hold. A reload replaces its `build`. */
typedef struct ty_program {
  ty_object object;
  ty_build *build;
  struct ty_program *guarded_program; /* referenced, or null; see command/indirect_launch.h */
} ty_program;

extern const ty_class ty_program_class;

[[nodiscard]] ty_program *ty_program_new(ty_build *build);
void ty_program_replace(ty_program *program, ty_build *build);

/* `program` is a ty_program or a ty_build. Gets the size of the binary for each device if `binaries` is null,
 * and otherwise the bytes. */
[[nodiscard]] bool ty_program_get_binaries(const ty_object *program, size_t *sizes, unsigned char **binaries);

#endif
