#include "memory/sampler.h"
#include "lua/bindings.h"
#include "lua/memory/sampler.h"
#include "lua/support/options.h"
#include "memory/image.h"

int ty_new_sampler(lua_State *L) {
  lua_settop(L, 2);
  ty_check_self(L, &ty_context_class);
  ty_options options;
  ty_read_options(L, 2, TY_OPTION_BIT(filter) | TY_OPTION_BIT(address) | TY_OPTION_BIT(normalized), &options);
  int64_t filter = ty_get_enum_option(L, &options, TY_OPTION_filter, ty_filter_modes, CL_FILTER_NEAREST);
  int64_t address =
      ty_get_enum_option(L, &options, TY_OPTION_address, ty_address_modes, CL_ADDRESS_CLAMP_TO_EDGE);
  bool is_repeating = address == CL_ADDRESS_REPEAT || address == CL_ADDRESS_MIRRORED_REPEAT;
  bool is_normalized = ty_get_boolean_option(L, &options, TY_OPTION_normalized, is_repeating);
  if (is_repeating && !is_normalized)
    ty_raise_error(L, CL_INVALID_VALUE, "the address mode '%s' needs normalized coordinates",
                   ty_enum_get_name(ty_address_modes, address));
  ty_handle *handle = ty_push_handle(L, &ty_sampler_class, 1);
  ty_context *context = ty_check_self(L, &ty_context_class);
  ty_handle_attach_or_raise(
      L, handle, ty_sampler_new(context, (cl_filter_mode)filter, (cl_addressing_mode)address, is_normalized));
  return 1;
}

const ty_binding ty_sampler_binding = {
    .kind = &ty_sampler_class, .prefix = "sampler:", .info = {&ty_sampler_info}};
