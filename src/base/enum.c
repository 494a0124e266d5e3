#include "base/enum.h"

#include <string.h>

const char *ty_enum_get_name(const ty_enum *table, int64_t value) {
  while (table->name && table->value != value) table++;
  return table->name;
}

const ty_enum *ty_enum_find(const ty_enum *table, const char *name) {
  for (; table->name; table++)
    if (strcmp(table->name, name) == 0) return table;
  return nullptr;
}
