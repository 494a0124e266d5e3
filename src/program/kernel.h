#ifndef TY_PROGRAM_KERNEL_H
#define TY_PROGRAM_KERNEL_H

#include "program/kernel_instance.h"
#include "program/program.h"

typedef struct ty_kernel {
  ty_object object;
  ty_program *program; /* null if the kernel does not follow reloads */
  ty_build *build;
  ty_kernel_instance *instance;
  unsigned char *bound_arguments;   /* an argument block that holds a reference to each object in it */
  bool *is_bound;                   /* one flag for each parameter */
  struct ty_kernel *guarded_kernel; /* referenced; null until the first indirect launch */
} ty_kernel;

extern const ty_class ty_kernel_class;

[[nodiscard]] ty_kernel *ty_kernel_new(ty_program *program, const char *name);
/* Returns a copy of `kernel` with `arguments` bound, or with its bound arguments if `arguments` is null. Up
 * to a limit for each build, the clone has a private instance, in which its arguments stay applied. */
[[nodiscard]] ty_kernel *ty_kernel_clone(const ty_kernel *kernel, const unsigned char *arguments);

/* Attaches `kernel` to the current build of its program, and keeps the bound arguments that still fit. */
[[nodiscard]] bool ty_kernel_rebuild(ty_kernel *kernel);
[[nodiscard]] static inline bool ty_kernel_update_build(ty_kernel *kernel) {
  return !kernel->program || kernel->program->build == kernel->build || ty_kernel_rebuild(kernel);
}
/* Binds parameter `index` to the bytes at `value`, which have the format of an argument block. */
void ty_kernel_bind(ty_kernel *kernel, size_t index, const unsigned char *value);

/* Prepends the position and name of argument `index` to the runtime's error message, and returns false. */
bool ty_prefix_error_with_argument(const ty_kernel *kernel, size_t index, const char *separator);

#endif
