/* The functions of tycho.h that pass memory and OpenCL handles between an embedder and its scripts. */
#include "lua/interop/sharing.h"

#include "command/host_access.h"
#include "interop/access_order.h"
#include "interop/host_import.h"
#include "interop/memory_sharing.h"
#include "lua/support/type.h"
#include "runtime/queue.h"

/* The arguments and results of a call. Each function uses only some of the fields. */
typedef struct {
  cl_context context;
  cl_command_queue queue;
  cl_mem memory;
  const char *type;
  void *data;
  size_t count;
  ty_access access;
} call_data;

enum { VALUE = 2, CONTEXT = 3 };

static call_data *get_call_data(lua_State *L) { return lua_touserdata(L, 1); }
static ty_embedder *get_embedder(lua_State *L) { return &ty_get_state(L)->embedder; }

const ty_type *ty_check_entry_type(lua_State *L, const char *name) {
  if (name) {
    lua_pushstring(L, name);
    lua_replace(L, VALUE);
  }
  return ty_check_element_type(L, VALUE);
}

ty_handle *ty_push_handle_in_default_context(lua_State *L, const ty_class *kind) {
  ty_push_lua_function(L, "device.choose", "default");
  lua_call(L, 0, 1);
  return ty_push_handle(L, kind, CONTEXT);
}

ty_context *ty_check_default_context(lua_State *L) {
  return ty_check_object(L, CONTEXT, &ty_context_class, "the context");
}

static int import_host_memory(lua_State *L) {
  const call_data *arguments = get_call_data(L);
  const ty_type *type = ty_check_entry_type(L, get_call_data(L)->type);
  ty_handle *handle = ty_push_handle_in_default_context(L, &ty_host_array_class);
  ty_handle_attach_or_raise(L, handle,
                            ty_import_host_memory(get_embedder(L), ty_check_default_context(L), type,
                                                  arguments->count, arguments->data, arguments->access));
  return 1;
}

bool tycho_lend(lua_State *L, void *data, const char *type, size_t count) {
  static const ty_entry_point entry = {"tycho_lend", import_host_memory, 1};
  call_data arguments = {.data = data, .type = type, .count = count, .access = TY_READ_WRITE};
  return ty_call_protected(L, &entry, &arguments, ty_get_type_index(L, type));
}

bool tycho_lend_read_only(lua_State *L, const void *data, const char *type, size_t count) {
  static const ty_entry_point entry = {"tycho_lend_read_only", import_host_memory, 1};
  call_data arguments = {.data = (void *)data, .type = type, .count = count, .access = TY_READ};
  return ty_call_protected(L, &entry, &arguments, ty_get_type_index(L, type));
}

static int import_host_buffer(lua_State *L) {
  const call_data *arguments = get_call_data(L);
  const ty_type *type = ty_check_entry_type(L, arguments->type);
  ty_handle *handle = ty_push_handle_in_default_context(L, &ty_buffer_class);
  ty_handle_attach_or_raise(L, handle,
                            ty_import_host_buffer(get_embedder(L), ty_check_default_context(L), type,
                                                  arguments->count, arguments->data, TYCHO_BUFFER_ALIGNMENT));
  return 1;
}

bool tycho_lend_buffer(lua_State *L, void *data, const char *type, size_t count) {
  static const ty_entry_point entry = {"tycho_lend_buffer", import_host_buffer, 1};
  call_data arguments = {.data = data, .type = type, .count = count};
  return ty_call_protected(L, &entry, &arguments, ty_get_type_index(L, type));
}

bool tycho_is_busy(lua_State *L, const void *data) {
  if (!lua_checkstack(L, 1)) return true;
  ty_state *state = ty_find_state(L);
  lua_pop(L, 1);
  ty_host_array *host = state ? ty_find_host_import(&state->embedder, data) : nullptr;
  return host && ty_host_array_is_busy(host);
}

static int release_host_import(lua_State *L) {
  ty_state *state = ty_get_state(L);
  const void *data = get_call_data(L)->data;
  ty_host_array *host = ty_find_host_import(&state->embedder, data);
  if (!host) ty_raise_error(L, CL_INVALID_HOST_PTR, "nothing is lent at %p", data);
  ty_memory *buffer = host->memory.shared_peer;
  if (buffer && buffer->pin_count)
    ty_raise_error(L, CL_INVALID_OPERATION,
                   "the buffer is mapped, or a command on it is waiting for a user event");
  if (buffer) {
    ty_ref(buffer);
    ty_release_handle_of(state, buffer);
    ty_close(buffer);
    ty_unref(buffer);
  }
  ty_release_handle_of(state, host);
  ty_close(host); /* a recording may still reference the array after its handle was collected */
  ty_raise_unless(L, ty_release_host_import(&state->embedder, data));
  return 0;
}

bool tycho_take_back(lua_State *L, const void *data) {
  static const ty_entry_point entry = {"tycho_take_back", release_host_import, 0};
  return ty_call_protected(L, &entry, &(call_data){.data = (void *)data}, 0);
}

static int export_pointer(lua_State *L) {
  call_data *result = get_call_data(L);
  ty_host_array *host = ty_check_object(L, VALUE, &ty_host_array_class, "the value");
  ty_raise_unless(L, ty_host_array_acquire(host, result->access));
  result->data = ty_host_array_get_data(host);
  result->count = ty_memory_get_bytes(&host->memory);
  return 0;
}

static void *get_pointer(lua_State *L, const ty_entry_point *entry, int index, ty_access access,
                         size_t *bytes) {
  call_data result = {.access = access};
  ty_call_protected(L, entry, &result, index);
  if (bytes) *bytes = result.count;
  return result.data;
}

void *tycho_to_pointer(lua_State *L, int index, size_t *bytes) {
  static const ty_entry_point entry = {"tycho_to_pointer", export_pointer, 0};
  return get_pointer(L, &entry, index, TY_READ_WRITE, bytes);
}

const void *tycho_to_const_pointer(lua_State *L, int index, size_t *bytes) {
  static const ty_entry_point entry = {"tycho_to_const_pointer", export_pointer, 0};
  return get_pointer(L, &entry, index, TY_READ, bytes);
}

static int use_context(lua_State *L) {
  const call_data *arguments = get_call_data(L);
  ty_push_lua_function(L, "device.choose", "clear_default");
  ty_raise_unless(
      L, ty_embedder_set_context(ty_get_runtime(L), get_embedder(L), arguments->context, arguments->queue));
  lua_call(L, 0, 0);
  return 0;
}

bool tycho_use_context(lua_State *L, cl_context context, cl_command_queue queue) {
  static const ty_entry_point entry = {"tycho_use_context", use_context, 0};
  return ty_call_protected(L, &entry, &(call_data){.context = context, .queue = queue}, 0);
}

static int push_buffer(lua_State *L) {
  const ty_type *type = ty_check_entry_type(L, get_call_data(L)->type);
  ty_handle *handle = ty_push_handle_in_default_context(L, &ty_buffer_class);
  ty_handle_attach_or_raise(L, handle,
                            ty_import_buffer(ty_check_default_context(L), get_call_data(L)->memory, type));
  return 1;
}

bool tycho_push_buffer(lua_State *L, cl_mem buffer, const char *type) {
  static const ty_entry_point entry = {"tycho_push_buffer", push_buffer, 1};
  return ty_call_protected(L, &entry, &(call_data){.memory = buffer, .type = type},
                           ty_get_type_index(L, type));
}

static int push_image(lua_State *L) {
  ty_handle *handle = ty_push_handle_in_default_context(L, &ty_image_class);
  ty_handle_attach_or_raise(L, handle,
                            ty_import_image(ty_check_default_context(L), get_call_data(L)->memory));
  return 1;
}

bool tycho_push_image(lua_State *L, cl_mem image) {
  static const ty_entry_point entry = {"tycho_push_image", push_image, 1};
  return ty_call_protected(L, &entry, &(call_data){.memory = image}, 0);
}

/* Returns the unreleased object at the index VALUE, which must have one of the two classes. */
static ty_object *check_either_class(lua_State *L, const ty_class *first_class, const ty_class *second_class,
                                     const char *expected) {
  if (!ty_has_class(L, VALUE, first_class) && !ty_has_class(L, VALUE, second_class))
    ty_raise_value_error(L, VALUE, "the value", expected);
  return ty_handle_get_object(ty_check_handle(L, VALUE));
}

static ty_memory *check_memory(lua_State *L) {
  return (ty_memory *)check_either_class(L, &ty_buffer_class, &ty_image_class, "a buffer or an image");
}

static int export_context(lua_State *L) {
  const ty_object *object =
      ty_to_handle(L, VALUE) ? ty_handle_get_object(ty_check_handle(L, VALUE)) : nullptr;
  const ty_context *context = !object                                     ? nullptr
                              : object->object_class == &ty_context_class ? (const ty_context *)object
                                                                          : object->context;
  if (!context) ty_raise_value_error(L, VALUE, "the value", "a context, or an object made from one");
  get_call_data(L)->context = context->handle;
  return 0;
}

cl_context tycho_to_context(lua_State *L, int index) {
  static const ty_entry_point entry = {"tycho_to_context", export_context, 0};
  call_data result = {};
  return ty_call_protected(L, &entry, &result, index) ? result.context : nullptr;
}

static int export_queue(lua_State *L) {
  ty_object *object = check_either_class(L, &ty_queue_class, &ty_context_class, "a queue or a context");
  ty_queue *queue =
      object->object_class == &ty_queue_class ? (ty_queue *)object : ((ty_context *)object)->queue;
  queue->is_exported = true;
  get_call_data(L)->queue = queue->handle;
  return 0;
}

cl_command_queue tycho_to_queue(lua_State *L, int index) {
  static const ty_entry_point entry = {"tycho_to_queue", export_queue, 0};
  call_data result = {};
  return ty_call_protected(L, &entry, &result, index) ? result.queue : nullptr;
}

static int export_memory(lua_State *L) {
  call_data *result = get_call_data(L);
  ty_memory *memory = check_memory(L);
  result->memory = ty_export_memory(memory);
  ty_raise_unless(L, result->memory);
  result->count = ty_memory_get_bytes(memory);
  return 0;
}

cl_mem tycho_to_mem(lua_State *L, int index, size_t *bytes) {
  static const ty_entry_point entry = {"tycho_to_mem", export_memory, 0};
  call_data result = {};
  ty_call_protected(L, &entry, &result, index);
  if (bytes) *bytes = result.count;
  return result.memory;
}

static int begin_access(lua_State *L) {
  ty_raise_unless(L, ty_begin_access(check_memory(L), get_call_data(L)->queue));
  return 0;
}

bool tycho_begin_access(lua_State *L, int index, cl_command_queue queue) {
  static const ty_entry_point entry = {"tycho_begin_access", begin_access, 0};
  return ty_call_protected(L, &entry, &(call_data){.queue = queue}, index);
}

static int end_access(lua_State *L) {
  ty_raise_unless(L, ty_end_access(check_memory(L), get_call_data(L)->queue));
  return 0;
}

bool tycho_end_access(lua_State *L, int index, cl_command_queue queue) {
  static const ty_entry_point entry = {"tycho_end_access", end_access, 0};
  return ty_call_protected(L, &entry, &(call_data){.queue = queue}, index);
}
