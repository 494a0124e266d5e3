/* Reference counting. Every core object starts with a ty_object. References keep the struct allocated.
 * Closing an object implements the script's release(): commands then reject it, even while references
 * remain. */
#ifndef TY_RUNTIME_OBJECT_H
#define TY_RUNTIME_OBJECT_H

#include "runtime/runtime.h"

typedef struct {
  const char *name;
  cl_int invalid_status;         /* the error code for an argument of another class, or a released one */
  void (*close)(void *object);   /* optional; frees the resources that no command still needs */
  void (*destroy)(void *object); /* optional; must accept partly constructed objects */
  void *(*get_driver_handle)(const void *object); /* for info queries; null for a class that has none */
} ty_class;

typedef struct {
  const ty_class *object_class;
  ty_runtime *runtime;
  ty_context *context; /* referenced; null for an object that belongs to no context */
  size_t reference_count;
  bool is_released;
  bool closes_with_handle; /* collecting the script's handle closes the object */
} ty_object;

/* Returns a zeroed object of `size` bytes with a reference count of 1. */
void *ty_object_new(const ty_class *object_class, size_t size, ty_runtime *runtime, ty_context *context);

/* ty_ref, ty_unref and ty_close do nothing if `object` is null. */
static inline void *ty_ref(void *object) {
  if (object) ((ty_object *)object)->reference_count++;
  return object;
}
void ty_unref(void *object);
void ty_close(void *object);

/* Ends a constructor: returns `object` if `is_constructed`, and otherwise unreferences it and returns
 * null. */
static inline void *ty_unref_on_failure(bool is_constructed, void *object) {
  if (is_constructed) return object;
  ty_unref(object);
  return nullptr;
}

/* Fails if `object` has been released or belongs to a context other than `context`. */
[[nodiscard]] bool ty_check_usable(const void *object, const ty_context *context);

#endif
