#include "runtime/object.h"

#include <stdlib.h>

void *ty_object_new(const ty_class *object_class, size_t size, ty_runtime *runtime, ty_context *context) {
  ty_object *object = ty_allocate(runtime, 1, size);
  if (object)
    *object = (ty_object){
        .object_class = object_class, .runtime = runtime, .context = ty_ref(context), .reference_count = 1};
  return object;
}

void ty_unref(void *object) {
  ty_object *header = object;
  TY_ASSERT(!header || header->reference_count > 0);
  if (!header || --header->reference_count > 0) return;
  ty_context *context = header->context;
  if (header->object_class->destroy) header->object_class->destroy(header);
  free(header);
  ty_unref(context);
}

void ty_close(void *object) {
  ty_object *header = object;
  if (!header || header->is_released) return;
  header->is_released = true;
  if (header->object_class->close) header->object_class->close(header);
}

bool ty_check_usable(const void *object, const ty_context *context) {
  const ty_object *header = object;
  const ty_class *object_class = header->object_class;
  if (header->is_released)
    return ty_fail(header->runtime, object_class->invalid_status, "the %s has been released",
                   object_class->name);
  if (header->context && header->context != context)
    return ty_fail(header->runtime, CL_INVALID_CONTEXT, "the %s belongs to another context",
                   object_class->name);
  return true;
}
