#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

void ty_runtime_init(ty_runtime *runtime, const ty_subsystems subsystems) {
  *runtime = (ty_runtime){.quota = SIZE_MAX};
  ty_list_init(&runtime->contexts);
  memcpy(runtime->subsystems, subsystems, sizeof runtime->subsystems);
}

void ty_runtime_close(ty_runtime *runtime) {
  TY_ASSERT(ty_list_is_empty(&runtime->contexts));
  for (size_t id = TY_SUBSYSTEM_COUNT; id-- > 0;)
    if (runtime->subsystems[id]->on_runtime_closed) runtime->subsystems[id]->on_runtime_closed(runtime);
  ty_semaphore_unref(runtime->semaphore);
  runtime->semaphore = nullptr;
}

void ty_set_error(ty_runtime *runtime, cl_int code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ty_error_set(&runtime->error, code, format, arguments);
  va_end(arguments);
}

void *ty_allocate(ty_runtime *runtime, size_t count, size_t element_size) {
  void *memory = calloc(ty_max(count, 1), ty_max(element_size, 1));
  if (!memory) ty_set_error(runtime, CL_OUT_OF_HOST_MEMORY, "not enough host memory");
  return memory;
}

bool ty_reserve_capacity(ty_runtime *runtime, void *items, size_t *capacity, size_t required_count,
                         size_t element_size) {
  if (required_count <= *capacity) return true;
  size_t new_capacity = ty_max(required_count, 2 * *capacity + 8);
  void *array;
  memcpy(&array, items, sizeof array);
  array = realloc(array, ty_multiply_sizes(new_capacity, element_size));
  if (!array) return ty_fail(runtime, CL_OUT_OF_HOST_MEMORY, "not enough host memory");
  memcpy(items, &array, sizeof array);
  *capacity = new_capacity;
  return true;
}

bool ty_copy_string(ty_runtime *runtime, const char *text, char **copy) {
  *copy = text ? strdup(text) : nullptr;
  return *copy || !text || ty_fail(runtime, CL_OUT_OF_HOST_MEMORY, "not enough host memory");
}
