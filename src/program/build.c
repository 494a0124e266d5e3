#include "program/build.h"

#include <stdlib.h>

#include "os/clock.h"
#include "runtime/wait.h"

constexpr size_t COMPILER_STACK_BYTES = 64 * TY_MIB;

static void *signal_completion(ty_build *build) {
  ty_semaphore *semaphore = build->semaphore;
  build->is_done = true;
  if (semaphore) ty_semaphore_post_and_unref(semaphore);
  return nullptr;
}

static void *compile_program(void *argument) {
  ty_build *build = argument;
  build->status = ty_cl.clBuildProgram(build->handle, 0, nullptr, build->options, nullptr, nullptr);
  size_t sizes[TY_MAX_DEVICES];
  if (build->status == CL_SUCCESS && build->prepares_binaries)
    ty_cl.clGetProgramInfo(build->handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, nullptr);
  return signal_completion(build);
}

static void wait_until_done(void *build) {
  while (!((ty_build *)build)->is_done) ty_sleep(0.001);
}

static bool start_thread(ty_build *build, void *(*function)(void *)) {
  ty_runtime *runtime = build->object.runtime;
  build->semaphore = ty_ref_wakeup_semaphore(runtime);
  if (!build->semaphore) return false;
  if (!ty_thread_start(&build->thread, COMPILER_STACK_BYTES, function, build)) {
    ty_semaphore_unref(build->semaphore);
    return ty_fail(runtime, CL_OUT_OF_HOST_MEMORY, "cannot start a thread for the build");
  }
  ty_list_append(&ty_get_program_state(build->object.context)->threaded_builds,
                 &((ty_build *)ty_ref(build))->link);
  ty_register_exit_handler(&build->exit_handler, wait_until_done, build);
  return true;
}

bool ty_build_start(ty_build *build, const char *options, bool is_threaded) {
  ty_join_builds(build->object.context, false);
  if (!ty_copy_string(build->object.runtime, options, &build->options)) return false;
  if (is_threaded) return start_thread(build, compile_program);
  compile_program(build);
  return true;
}

static void *release_program(void *argument) {
  ty_build *build = argument;
  ty_cl.clReleaseProgram(build->handle);
  build->handle = nullptr;
  return signal_completion(build);
}

/* Releases `handle` on a new thread, if clReleaseProgram could block on a background build. Returns false if
 * the caller must release `handle` itself. */
static bool release_in_background(ty_context *context, cl_program handle) {
  if (!context->devices->quirks.locks_compiler_on_release) return false;
  if (!ty_get_program_state(context)->builds_in_background || context->object.is_released ||
      context->is_closing)
    return false;
  ty_build *release_job =
      ty_object_new(&ty_build_class, sizeof *release_job, context->object.runtime, context);
  if (!release_job) return false;
  release_job->handle = handle;
  bool has_started = start_thread(release_job, release_program);
  if (!has_started) release_job->handle = nullptr;
  ty_unref(release_job);
  return has_started;
}

static void destroy_build(void *object) {
  ty_build *build = object;
  for (size_t i = 0; i < build->signature_count; i++) ty_signature_free(&build->signatures[i]);
  free(build->signatures);
  free(build->options);
  if (build->handle && !release_in_background(build->object.context, build->handle))
    ty_cl.clReleaseProgram(build->handle);
}

static void *get_build_handle(const void *object) { return ((const ty_build *)object)->handle; }

const ty_class ty_build_class = {"build", CL_INVALID_PROGRAM, nullptr, destroy_build, get_build_handle};

ty_build *ty_build_new_from_source(ty_context *context, const char *source, size_t size) {
  ty_runtime *runtime = context->object.runtime;
  ty_build *build = ty_object_new(&ty_build_class, sizeof *build, runtime, context);
  if (!build) return nullptr;
  cl_int status;
  build->handle = ty_cl.clCreateProgramWithSource(context->handle, 1, &source, &size, &status);
  runtime->build_count++;
  return ty_unref_on_failure(ty_check_status(runtime, status, "create the program from its source"), build);
}

ty_build *ty_build_new_from_binaries(ty_context *context, const unsigned char **binaries,
                                     const size_t *sizes) {
  ty_runtime *runtime = context->object.runtime;
  ty_build *build = ty_object_new(&ty_build_class, sizeof *build, runtime, context);
  if (!build) return nullptr;
  cl_device_id device_ids[TY_MAX_DEVICES];
  for (size_t i = 0; i < context->device_count; i++) device_ids[i] = context->devices[i].id;
  cl_int status;
  build->handle = ty_cl.clCreateProgramWithBinary(context->handle, (cl_uint)context->device_count, device_ids,
                                                  sizes, binaries, nullptr, &status);
  return ty_unref_on_failure(ty_check_status(runtime, status, "load the binary"), build);
}

void ty_join_builds(ty_context *context, bool should_wait) {
  TY_LIST_FOR_EACH(link, &ty_get_program_state(context)->threaded_builds) {
    ty_build *build = TY_CONTAINER_OF(link, ty_build, link);
    if (!should_wait && !build->is_done) continue;
    ty_thread_join(build->thread);
    ty_unregister_exit_handler(&build->exit_handler);
    ty_list_remove(link);
    ty_unref(build);
  }
}

bool ty_build_wait(ty_build *build) {
  while (!build->is_done)
    if (!ty_wait_briefly(build->object.runtime, 0, false)) return false;
  ty_join_builds(build->object.context, false);
  return true;
}

bool ty_build_reserve_signatures(ty_build *build, size_t kernel_count) {
  build->signatures = ty_allocate(build->object.runtime, kernel_count, sizeof *build->signatures);
  return build->signatures;
}

ty_signature *ty_build_add_signature(ty_build *build, const char *name, const char *symbol,
                                     const char *error_message, size_t param_count) {
  ty_runtime *runtime = build->object.runtime;
  ty_signature *signature = &build->signatures[build->signature_count++];
  if (param_count > TY_MAX_PARAMS) error_message = "it has more than 256 parameters";
  signature->params = ty_allocate(runtime, param_count, sizeof *signature->params);
  bool has_succeeded = signature->params && ty_copy_string(runtime, name, &signature->name) &&
                       ty_copy_string(runtime, symbol, &signature->symbol) &&
                       ty_copy_string(runtime, error_message, &signature->error_message);
  return has_succeeded ? signature : nullptr;
}

ty_signature *ty_build_find_signature(const ty_build *build, const char *name) {
  for (size_t i = 0; i < build->signature_count; i++)
    if (strcmp(build->signatures[i].name, name) == 0) return &build->signatures[i];
  return nullptr;
}

static void initialize_state(ty_context *context) {
  ty_list_init(&ty_get_program_state(context)->threaded_builds);
}
static void join_all_builds(ty_context *context) { ty_join_builds(context, true); }

const ty_subsystem ty_program_subsystem = {
    .state_sizes = {[TY_CONTEXT_STATE] = sizeof(ty_program_state)},
    .context_callbacks = {[TY_CONTEXT_CREATED] = initialize_state, [TY_CONTEXT_CLOSING] = join_all_builds},
};
