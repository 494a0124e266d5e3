/* Launches the kernels that consume expressions. Programs come from the kernel cache of the context; on a
 * miss, lua/tycho/array/specialization.lua generates and builds one. */
#ifndef TY_LUA_ARRAY_LAUNCH_H
#define TY_LUA_ARRAY_LAUNCH_H

#include "array/view.h"
#include "lua/support/handle.h"

/* Describes a launch. Stack index 1 holds an object of the context. */
typedef struct {
  int options_index, expression_index; /* Stack indices, or 0 if absent. */
  uint64_t allowed_options;
  bool is_requested_by_script; /* False if the library evaluates the expression to split a larger one. */
  bool is_handle_private;      /* ty_store_expression may release the handle of the expression. */
  bool is_in_double;           /* Whether an expression of flexible precision gives doubles. */
} ty_array_launch_request;

/* Writes the expression of `request` to `output`, which lies in the buffer or strided view at `target_index`.
 * Returns the number of values pushed: 1 if the options ask for an event, and otherwise 0. */
int ty_store_expression(lua_State *L, const ty_array_launch_request *request, int target_index,
                        const ty_view *output);
/* These implement core.array.launch and core.array.get_group_size. */
int ty_launch_specialization(lua_State *L);
int ty_get_specialization_group_size(lua_State *L);

#endif
