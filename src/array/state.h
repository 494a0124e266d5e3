/* The array subsystem's state in a context and in a root memory object. */
#ifndef TY_ARRAY_STATE_H
#define TY_ARRAY_STATE_H

#include "base/interval_set.h"
#include "memory/memory.h"
#include "program/kernel.h"

typedef struct {
  ty_link cached_programs; /* most recently used first */
  ty_kernel *copy_kernel;  /* for view_copy.c; null until it is built */
  size_t new_reader_bytes; /* the largest range of a load created since the binding reset this field */
} ty_array_state;

/* The loads that read a root, indexed by byte range. It is initialized when the root gets its observer. */
typedef struct {
  ty_interval_set readers, recorded_readers; /* created outside and inside recordings */
  size_t new_reader_bytes;                   /* as in ty_array_state, for this root */
  bool is_unallocated; /* the root is a recorded snapshot, which gets its block only if it is read */
} ty_root_array_state;

static inline ty_array_state *ty_get_array_state(const ty_context *context) {
  return context->subsystem_states[TY_ARRAY_SUBSYSTEM];
}

#endif
