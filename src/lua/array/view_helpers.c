#include "lua/array/view_helpers.h"

#include "array/view_copy.h"
#include "command/recording.h"
#include "command/submit.h"
#include "lua/array/shape_methods.h"
#include "lua/command/call.h"
#include "lua/memory/data.h"
#include "lua/memory/nested.h"
#include "lua/program/copy_kernel.h"
#include "lua/support/shape.h"

/* copy_view(target, source [, options]) copies between views of one type that do not overlap. */
static int copy_view(lua_State *L) {
  lua_settop(L, 3);
  ty_call call;
  ty_begin_call(L, &call, ty_check_handle(L, 1)->kind, 3, TY_OPTION_BIT(queue) | TY_OPTION_BIT(after), false);
  ty_view to = ty_check_view(L, 1), from = ty_check_view(L, 2);
  ty_raise_unless(L, ty_check_usable(from.root, to.root->object.context));
  if (!ty_types_match(to.type, from.type))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot store %s as %s", from.type->name, to.type->name);
  if (ty_view_is_broadcast(&to))
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "cannot write to a broadcast view, whose shape %s repeats elements",
                   ty_format_shape(&to.shape).text);
  ty_index_map map;
  if (!ty_make_broadcast_map(&from.shape, &to.shape, &map))
    ty_raise_error(L, CL_INVALID_VALUE, "cannot broadcast the shape %s to %s",
                   ty_format_shape(&from.shape).text, ty_format_shape(&to.shape).text);
  from = ty_view_transform(&from, &map);
  if (!(ty_view_is_contiguous(&to) && ty_view_is_contiguous(&from)) &&
      !ty_has_copy_kernel(to.root->object.context)) {
    ty_build_copy_kernel(L, 1);
    return copy_view(L); /* The build ran Lua code, which may have released any object. */
  }
  return ty_end_call(L, &call, ty_submit_view_copy(&call.command, &to, &from, ty_submit_command));
}

/* pack_data(view, data) returns the bytes and the shape of a table of elements of the type of `view`. The
 * shape of a single element is empty. */
static int pack_data(lua_State *L) {
  lua_settop(L, 2);
  const ty_type *type = ty_check_view(L, 1).type;
  ty_shape shape;
  if (!ty_pack_nested(L, 2, type, &shape)) {
    ty_data data = ty_check_data(L, 2, type, true);
    shape = data.count == 1 ? (ty_shape){} : ty_make_flat_shape(data.count);
    luaL_Buffer bytes;
    ty_raise_unless(
        L, ty_copy_data(L, &data, (unsigned char *)luaL_buffinitsize(L, &bytes, ty_get_data_bytes(&data))));
    luaL_pushresultsize(&bytes, ty_get_data_bytes(&data));
  }
  ty_push_shape(L, &shape);
  return 2;
}

/* can_read_silently(array) returns whether a blocking read neither is recorded, nor may wait for a user
 * event, nor reports the failure of an earlier command. */
static int can_read_silently(lua_State *L) {
  const ty_context *context = ty_handle_get_object(ty_check_handle(L, 1))->context;
  lua_pushboolean(L, !ty_get_recording(context) && !ty_has_deferred_commands(context) &&
                         !context->failures.unreported_count);
  return 1;
}

static int is_broadcast(lua_State *L) {
  ty_view view = ty_check_view(L, 1);
  lua_pushboolean(L, ty_view_is_broadcast(&view));
  return 1;
}

const ty_c_function ty_view_helpers[] = {{"is_broadcast", is_broadcast, TY_VARIADIC},
                                         {"copy_view", copy_view, TY_VARIADIC},
                                         {"pack_data", pack_data, TY_VARIADIC},
                                         {"can_read_silently", can_read_silently, TY_VARIADIC},
                                         {nullptr, nullptr}};
