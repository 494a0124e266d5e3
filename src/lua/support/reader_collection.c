#include "lua/support/reader_collection.h"

#include "array/snapshot.h"
#include "array/state.h"
#include "array/strided_view.h"
#include "command/recording.h"
#include "os/clock.h"
#include "program/kernel.h"
#include "runtime/scope.h"

/* The cost model. A full collection takes about a nanosecond for each byte of Lua's heap, and may cost a
 * fifth of the copy that it avoids. A step takes a few microseconds, and so does any copy. */
static constexpr double CPU_BYTES_PER_SECOND = 6e9;
static constexpr double GPU_BYTES_PER_SECOND = 2e11;
static constexpr double SECONDS_PER_HEAP_BYTE = 5e-9;
static constexpr double MIN_COPY_SECONDS = 1e-5;
/* Copies that are each too small for a full collection add up to one only in a heap of at most this size,
 * where the pause is short. */
static constexpr size_t SMALL_HEAP_BYTES = 4 * TY_MIB;

typedef struct {
  double step_excess_seconds;      /* the time by which steps have exceeded the copies at stake */
  double uncollected_copy_seconds; /* the copies at stake since the last full collection */
} cost_history;

static cost_history *get_history(lua_State *L) {
  static const char key;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &key) == LUA_TNIL) {
    lua_pop(L, 1);
    *(cost_history *)lua_newuserdatauv(L, sizeof(cost_history), 0) = (cost_history){};
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &key);
  }
  cost_history *history = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return history;
}

static double estimate_copy_seconds(const ty_context *context, size_t bytes) {
  return (double)bytes / (ty_is_cpu(context->devices) ? CPU_BYTES_PER_SECOND : GPU_BYTES_PER_SECOND);
}

static bool is_memory_short(const ty_context *context, size_t bytes) {
  const ty_runtime *runtime = context->object.runtime;
  return runtime->device_bytes + bytes > ty_min(runtime->quota, context->devices->global_bytes) ||
         (runtime->scope && bytes > ty_scope_get_free_bytes(runtime->scope));
}

static bool is_worth_a_step(const ty_context *context, size_t bytes) {
  return estimate_copy_seconds(context, bytes) >= MIN_COPY_SECONDS || is_memory_short(context, bytes);
}

static ty_memory *get_root(const ty_handle *handle) {
  const ty_object *object = handle && ty_is_view_class(handle->kind) ? ty_handle_get_object(handle) : nullptr;
  if (!object) return nullptr;
  return handle->kind == &ty_buffer_class ? ((const ty_memory *)object)->root
                                          : ((const ty_strided_view *)object)->view.root;
}

/* In generational mode a step is a minor collection, which frees the temporaries of recent statements. It can
 * be slow, so after one that took longer than its copy, none runs until the copies have taken as long. */
static void run_step(lua_State *L, cost_history *history, double copy_seconds) {
  history->step_excess_seconds -= copy_seconds;
  if (history->step_excess_seconds > 0) return;
  double start = ty_get_time();
#if LUA_VERSION_NUM >= 505
  lua_gc(L, LUA_GCSTEP, (size_t)0);
#else
  lua_gc(L, LUA_GCSTEP, 0);
#endif
  history->step_excess_seconds = ty_get_time() - start;
}

static bool may_have_garbage_readers(const ty_handle *target, const ty_handle *value) {
  const ty_object *node = value ? ty_handle_get_object(value) : nullptr;
  if (node) return node->reference_count > 1;
  return !target || (get_root(target) && ty_has_readers(get_root(target)));
}

/* `bytes` is the size of the copy at stake. A null `target` stands for any buffer. */
static void collect_if_cheaper(lua_State *L, const ty_context *context, size_t bytes, const ty_handle *target,
                               const ty_handle *value) {
  /* A recording drops the copies that nothing reads, so it needs no collection. */
  if (!bytes || ty_get_recording(context) || ty_get_state(L)->options.no_collection ||
      lua_gc(L, LUA_GCISRUNNING) != 1)
    return;
  double copy_seconds = MIN_COPY_SECONDS + estimate_copy_seconds(context, bytes);
  bool is_required = is_memory_short(context, bytes), should_step = is_worth_a_step(context, bytes);
  cost_history *history = get_history(L);
  if (should_step) run_step(L, history, copy_seconds);
  if (!is_required && !may_have_garbage_readers(target, value)) return;
  size_t heap_bytes = TY_KIB * (size_t)lua_gc(L, LUA_GCCOUNT);
  history->uncollected_copy_seconds += copy_seconds;
  double saved_seconds = heap_bytes <= SMALL_HEAP_BYTES ? history->uncollected_copy_seconds : copy_seconds;
  if (!is_required && saved_seconds < SECONDS_PER_HEAP_BYTE * (double)heap_bytes) return;
  history->uncollected_copy_seconds = 0;
  ty_collect_garbage(L);
}

void ty_collect_readers(lua_State *L, int index, const ty_handle *value) {
  const ty_handle *target = ty_to_handle(L, index);
  ty_memory *root = get_root(target);
  if (root && ty_has_readers(root))
    collect_if_cheaper(L, root->object.context, ty_take_new_reader_bytes(root), target, value);
}

void ty_collect_readers_of_arguments(lua_State *L) {
  const ty_handle *self = ty_to_handle(L, 1);
  ty_object *object = self ? ty_handle_get_object(self) : nullptr;
  ty_context *context = object ? ty_get_context(object) : nullptr;
  size_t bytes = context ? ty_get_array_state(context)->new_reader_bytes : 0;
  if (!bytes || !is_worth_a_step(context, bytes)) return;
  /* The buffers of a recording, and those bound to a kernel, are not on the stack. */
  if (self->kind == &ty_recording_class || (self->kind == &ty_kernel_class && lua_gettop(L) <= 2)) {
    ty_get_array_state(context)->new_reader_bytes = 0;
    collect_if_cheaper(L, context, bytes, nullptr, nullptr);
    return;
  }
  for (int index = lua_gettop(L); index > 0; index--) ty_collect_readers(L, index, nullptr);
}
