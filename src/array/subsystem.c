#include "array/subsystem.h"

#include "array/kernel_cache.h"
#include "array/state.h"
#include "array/view_copy.h"

static void initialize_state(ty_context *context) {
  ty_list_init(&ty_get_array_state(context)->cached_programs);
}

static void release_kernels(ty_context *context) {
  ty_kernel_cache_clear(context);
  ty_release_copy_kernel(context);
}

const ty_subsystem ty_array_subsystem = {
    .state_sizes = {[TY_CONTEXT_STATE] = sizeof(ty_array_state),
                    [TY_MEMORY_STATE] = sizeof(ty_root_array_state)},
    .context_callbacks = {[TY_CONTEXT_CREATED] = initialize_state, [TY_CONTEXT_CLOSING] = release_kernels},
};
