#ifndef TY_MEMORY_PADDING_H
#define TY_MEMORY_PADDING_H

#include "base/type.h"
#include "runtime/runtime.h"

/* Fails with `code` if memory of type `stored` would be misread as type `accessed`, because one of them is a
 * three-component vector, which is padded to four, and the other has another stride over the same scalar. */
[[nodiscard]] bool ty_check_padding(ty_runtime *runtime, cl_int code, const ty_type *accessed,
                                    const ty_type *stored);

static inline bool ty_is_padded_vector(const ty_type *type) {
  return type->kind == TY_VECTOR && type->count == 3;
}

#endif
