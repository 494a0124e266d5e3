#ifndef TY_BASE_ENUM_H
#define TY_BASE_ENUM_H

#include <stdint.h>

/* An entry of a table that maps names to values. The table ends with a null name. */
typedef struct {
  const char *name;
  int64_t value;
} ty_enum;

/* These two functions return null if `table` has no such entry. */
const char *ty_enum_get_name(const ty_enum *table, int64_t value);
const ty_enum *ty_enum_find(const ty_enum *table, const char *name);

#endif
