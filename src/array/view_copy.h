/* Copies the bytes of elements between views, whatever their type, strides and alignment. Unlike a fused
 * kernel, the copy needs no Lua once its program is built, so a launch can issue it. */
#ifndef TY_ARRAY_VIEW_COPY_H
#define TY_ARRAY_VIEW_COPY_H

#include "array/view.h"
#include "command/transfer.h"

bool ty_has_copy_kernel(const ty_context *context);
/* Takes the kernel of `program`, which is built from kernels/elementwise/copy_view.cl. */
[[nodiscard]] bool ty_create_copy_kernel(ty_program *program);
void ty_release_copy_kernel(ty_context *context);

/* Copies `from` to `to`, which have one shape and element size, lie within their roots and do not overlap.
 * The commands have the queue and the wait list of `prototype`. Unless both views are contiguous, the context
 * must have the copy kernel. */
[[nodiscard]] bool ty_submit_view_copy(const ty_command *prototype, const ty_view *to, const ty_view *from,
                                       ty_submitter *submit);

#endif
