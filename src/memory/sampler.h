#ifndef TY_MEMORY_SAMPLER_H
#define TY_MEMORY_SAMPLER_H

#include "runtime/context.h"

typedef struct {
  ty_object object;
  cl_sampler handle;
  uint64_t serial;
} ty_sampler;

extern const ty_class ty_sampler_class;

ty_sampler *ty_sampler_new(ty_context *context, cl_filter_mode filter, cl_addressing_mode addressing_mode,
                           bool has_normalized_coordinates);

#endif
