#ifndef TY_PROGRAM_SIGNATURE_BUILDER_H
#define TY_PROGRAM_SIGNATURE_BUILDER_H

#include "program/build.h"

/* A cl_kernel that is used only to query the driver for a kernel's parameters. */
typedef struct {
  ty_object object;
  cl_kernel handle;
} ty_signature_builder;

extern const ty_class ty_signature_builder_class;

[[nodiscard]] ty_signature_builder *ty_signature_builder_new(ty_build *build, const char *name);

#endif
