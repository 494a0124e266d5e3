#ifndef TY_RUNTIME_QUERY_H
#define TY_RUNTIME_QUERY_H

#include "opencl/info.h"
#include "runtime/object.h"

/* Calls the clGet*Info function of `source` on `object`. `index` selects the context's device for a build or
 * work-group query, and the kernel's parameter for a parameter query. */
cl_int ty_query_object(const ty_object *object, const ty_info_source *source, size_t index, cl_uint query,
                       size_t size, void *value, size_t *required_size);

#endif
