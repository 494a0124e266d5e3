/* A strided view is the object for a view of a buffer whose elements are not contiguous and in row-major
 * order. It has a class of its own, so that code which needs contiguous memory rejects it. */
#ifndef TY_ARRAY_STRIDED_VIEW_H
#define TY_ARRAY_STRIDED_VIEW_H

#include "array/view.h"

typedef struct {
  ty_object object;
  ty_view view; /* its root is referenced */
} ty_strided_view;

extern const ty_class ty_strided_view_class;

/* Whether `object_class` is that of buffers or of strided views. */
static inline bool ty_is_view_class(const ty_class *object_class) {
  return object_class == &ty_buffer_class || object_class == &ty_strided_view_class;
}

/* Returns the elements of `object`, a buffer or a strided view. */
static inline ty_view ty_object_get_view(const ty_object *object) {
  return object->object_class == &ty_buffer_class ? ty_buffer_get_view((const ty_buffer *)object)
                                                  : ((const ty_strided_view *)object)->view;
}

/* Returns the class of the object that ty_view_new_object creates for `view`. */
const ty_class *ty_view_get_class(const ty_view *view);
/* Returns a new buffer view if `view` is contiguous, and otherwise a new strided view. */
[[nodiscard]] ty_object *ty_view_new_object(const ty_view *view);

/* Fails unless `object`, a buffer or a strided view, and its root are usable in `context`, and its elements
 * still lie within that root. */
[[nodiscard]] bool ty_check_view_object(const ty_object *object, const ty_context *context);

#endif
