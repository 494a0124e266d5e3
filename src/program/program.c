#include "program/program.h"

static void destroy_program(void *object) {
  ty_program *program = object;
  ty_unref(program->guarded_program);
  ty_unref(program->build);
}

static void *get_program_handle(const void *object) { return ((const ty_program *)object)->build->handle; }

const ty_class ty_program_class = {"program", CL_INVALID_PROGRAM, nullptr, destroy_program,
                                   get_program_handle};

ty_program *ty_program_new(ty_build *build) {
  ty_program *program =
      ty_object_new(&ty_program_class, sizeof *program, build->object.runtime, build->object.context);
  if (program) program->build = ty_ref(build);
  return program;
}

void ty_program_replace(ty_program *program, ty_build *build) {
  ty_ref(build);
  ty_unref(program->build);
  program->build = build;
}

bool ty_program_get_binaries(const ty_object *program, size_t *sizes, unsigned char **binaries) {
  size_t count = program->context->device_count;
  cl_int status =
      binaries ? ty_cl.clGetProgramInfo(program->object_class->get_driver_handle(program),
                                        CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, nullptr)
               : ty_cl.clGetProgramInfo(program->object_class->get_driver_handle(program),
                                        CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, nullptr);
  return ty_check_status(program->runtime, status, "get the program's binary");
}
