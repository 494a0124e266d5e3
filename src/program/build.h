/* A build is one compiled version of a program, with its kernels' signatures. */
#ifndef TY_PROGRAM_BUILD_H
#define TY_PROGRAM_BUILD_H

#include "os/exit_handler.h"
#include "program/signature.h"

typedef struct {
  ty_object object;
  cl_program handle;
  ty_signature *signatures;
  size_t signature_count;

  char *options;
  bool prepares_binaries; /* whether the build also generates the binaries, which can be the slower step */
  /* the number of kernel instances that each belong to one recorded or deferred launch */
  size_t private_instance_count;
  cl_int status;
  atomic_bool is_done;
  ty_link link; /* in `threaded_builds` */
  ty_thread thread;
  ty_semaphore *semaphore;
  ty_exit_handler exit_handler;
} ty_build;

/* The program subsystem's state in a context. */
typedef struct {
  ty_link threaded_builds;   /* holds a reference to each build until its thread is joined */
  bool builds_in_background; /* if true, the script's thread must never wait for the driver's compiler */
} ty_program_state;

static inline ty_program_state *ty_get_program_state(const ty_context *context) {
  return context->subsystem_states[TY_PROGRAM_SUBSYSTEM];
}

extern const ty_subsystem ty_program_subsystem;
extern const ty_class ty_build_class;

[[nodiscard]] ty_build *ty_build_new_from_source(ty_context *context, const char *source, size_t size);
/* `binaries` and `sizes` have one entry for each of the context's devices. */
[[nodiscard]] ty_build *ty_build_new_from_binaries(ty_context *context, const unsigned char **binaries,
                                                   const size_t *sizes);
/* Compiles on the calling thread, or on a new one if `is_threaded`. Once `is_done` is set, `status` is the
 * result of clBuildProgram. */
[[nodiscard]] bool ty_build_start(ty_build *build, const char *options, bool is_threaded);
[[nodiscard]] bool ty_build_wait(ty_build *build);
/* Joins the threads of finished builds, or of all builds if `should_wait`. */
void ty_join_builds(ty_context *context, bool should_wait);

/* To declare the kernels, call ty_build_reserve_signatures once, then ty_build_add_signature for each kernel,
 * and ty_signature_add for each of its parameters. */
[[nodiscard]] bool ty_build_reserve_signatures(ty_build *build, size_t kernel_count);
[[nodiscard]] ty_signature *ty_build_add_signature(ty_build *build, const char *name, const char *symbol,
                                                   const char *error_message, size_t param_count);
/* Returns null if `build` has no kernel `name`. */
ty_signature *ty_build_find_signature(const ty_build *build, const char *name);

#endif
