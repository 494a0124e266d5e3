#include "base/bytes.h"

#include <string.h>

#include "base/size.h"

void ty_repeat_pattern(void *data, size_t pattern_size, size_t size) {
  /* `copy_size` doubles only up to a limit, so that the source of each copy stays in the processor's
   * cache. */
  for (size_t filled_size = pattern_size, copy_size = pattern_size; filled_size < size;
       filled_size += copy_size) {
    if (filled_size <= 32 * TY_KIB) copy_size = filled_size;
    memcpy((char *)data + filled_size, data, ty_min(copy_size, size - filled_size));
  }
}
