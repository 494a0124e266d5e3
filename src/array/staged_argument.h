/* Passes strided and misaligned views to kernels, as described in command/staging.h. */
#ifndef TY_ARRAY_STAGED_ARGUMENT_H
#define TY_ARRAY_STAGED_ARGUMENT_H

#include "array/strided_view.h"

/* Whether `object`, of any class, is a view that a kernel can receive only through a staging buffer. */
static inline bool ty_needs_staging(const ty_object *object) {
  return object->object_class == &ty_buffer_class ? !ty_buffer_is_aligned((const ty_buffer *)object)
                                                  : object->object_class == &ty_strided_view_class;
}

/* Makes the new `buffer` the staging buffer of `source`, whose type and element count it has. If `source` is
 * strided, the context must have the copy kernel. */
[[nodiscard]] bool ty_stage_argument(ty_buffer *buffer, ty_object *source);

#endif
