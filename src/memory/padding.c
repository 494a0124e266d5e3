#include "memory/padding.h"

static const ty_type *strip_arrays(const ty_type *type) {
  while (type->kind == TY_ARRAY) type = type->element;
  return type;
}

bool ty_check_padding(ty_runtime *runtime, cl_int code, const ty_type *accessed, const ty_type *stored) {
  accessed = strip_arrays(accessed);
  if (accessed->size == stored->size || ty_get_storage_type(accessed) != ty_get_storage_type(stored))
    return true;
  if (ty_is_padded_vector(accessed))
    return ty_fail(runtime, code,
                   "needs the %zu-byte stride of %s, got packed %s; convert triples with "
                   "ctx:buffer(\"%s\", buffer:read()) or ctx:load_buffer(path, { type = \"%s\" })",
                   accessed->size, accessed->name, stored->name, accessed->name, accessed->name);
  return !ty_is_padded_vector(stored) ||
         ty_fail(runtime, code,
                 "needs packed %s, got %s, which is padded to a %zu-byte stride; declare it as %s, or pass "
                 "buffer:cast \"%s\" if the kernel skips the padding",
                 accessed->name, stored->name, stored->size, stored->name, accessed->name);
}
