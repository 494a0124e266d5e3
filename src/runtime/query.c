#include "runtime/query.h"

#include "runtime/context.h"

cl_int ty_query_object(const ty_object *object, const ty_info_source *source, size_t index, cl_uint query,
                       size_t size, void *value, size_t *required_size) {
  const ty_context *context = object->context;
  ty_info_subject subject = {.handle = object->object_class->get_driver_handle(object),
                             .param_index = (cl_uint)index};
  if (context && index < context->device_count) subject.device = context->devices[index].id;
  /* Wine 8 edits the value of this query without testing its pointer for null. */
  cl_device_exec_capabilities capabilities;
  if (!value && query == CL_DEVICE_EXECUTION_CAPABILITIES) value = &capabilities, size = sizeof capabilities;
  return source->query(&subject, query, size, value, required_size);
}
