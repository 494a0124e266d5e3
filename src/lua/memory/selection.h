/* Converts the options of a transfer to the range or rectangular region of a buffer or image that they
 * select. */
#ifndef TY_LUA_MEMORY_SELECTION_H
#define TY_LUA_MEMORY_SELECTION_H

#include "command/command.h"
#include "lua/support/options.h"

/* The keys of the options that locate a selection. The source and the target of a copy use different keys. */
typedef struct {
  ty_option offset, origin, pitch;
} ty_selection_keys;
extern const ty_selection_keys ty_source_keys, ty_target_keys;

typedef struct {
  ty_location location;
  size_t region[3]; /* The extents, in elements or pixels. */
  bool is_rectangular;
} ty_selection;

/* Returns the selection in `memory`. A range's count defaults to `default_count`, or to all remaining
 * elements if that is SIZE_MAX. */
ty_selection ty_select_elements(lua_State *L, const ty_options *options, ty_memory *memory,
                                size_t default_count);
/* Returns the selection of extents `region` in `memory`, the target of a copy. */
ty_selection ty_select_target(lua_State *L, const ty_options *options, ty_memory *memory,
                              const size_t region[3]);
/* Returns the selection in `image`, whose origin is given by the option in `keys`. */
ty_selection ty_select_region(lua_State *L, const ty_options *options, const ty_selection_keys *keys,
                              ty_memory *image);

/* Sets the region of `command` from `selection`: in bytes for a buffer, and in pixels for an image. */
void ty_set_region(ty_command *command, const ty_selection *selection);

#endif
