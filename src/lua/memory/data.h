/* Reads elements that a script passes as a table, a byte string or a host array. No function here releases an
 * object. */
#ifndef TY_LUA_MEMORY_DATA_H
#define TY_LUA_MEMORY_DATA_H

#include "command/transfer.h"
#include "lua/support/type.h"
#include "memory/host_array.h"

typedef enum : uint8_t { TY_ONE_VALUE, TY_NESTED, TY_FLAT, TY_BYTES, TY_HOST_ARRAY } ty_data_form;

typedef struct {
  int index; /* The stack index of the Lua value. */
  ty_data_form form;
  const ty_type *type;
  size_t count;
  ty_host_array *host;
} ty_data;

/* Determines the form and element count of the data at `index`. With `accepts_single_value`, a bare value
 * counts as one element, and a numeric string raises an error. */
ty_data ty_check_data(lua_State *L, int index, const ty_type *type, bool accepts_single_value);
/* Raises an error if the value at `index` is a numeric string such as "1024", which would be misread as
 * bytes. */
void ty_check_not_numeral(lua_State *L, int index);
static inline size_t ty_get_data_bytes(const ty_data *data) { return data->count * data->type->size; }

/* Converts `data` to its binary form at `destination`. */
[[nodiscard]] bool ty_copy_data(lua_State *L, const ty_data *data, unsigned char *destination);
/* Copies `data` into a new host array, which the caller must unref. Returns null on failure. */
ty_host_array *ty_stage_data(lua_State *L, const ty_data *data, ty_context *context);
/* Makes `data` the source of `command`, whose target and region are already set, and submits the command. */
[[nodiscard]] bool ty_submit_data(lua_State *L, const ty_data *data, ty_command *command,
                                  ty_submitter *submit, ty_event **event);

/* Copies the fill pattern at `index` into a new host array, which the caller must unref. Raises an error
 * unless the pattern's length divides `count`. */
ty_host_array *ty_stage_pattern(lua_State *L, int index, const ty_memory *target, size_t count);

#endif
