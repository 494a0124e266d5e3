#include "lua/support/gc_pressure.h"

#include "runtime/scope.h"

static constexpr size_t DEFAULT_THRESHOLD = 256 * TY_MIB;

static size_t get_live_bytes(const ty_state *state) {
  return state->runtime.device_bytes + state->runtime.host_bytes;
}

/* Runs a full collection, because in generational mode a minor collection never frees a handle of the old
 * generation. */
static void collect_garbage(lua_State *L, ty_state *state) {
  if (state->options.no_collection) return;
  lua_gc(L, LUA_GCCOLLECT);
  state->collection_count++;
  state->bytes_after_collection = get_live_bytes(state);
  for (ty_scope *scope = state->runtime.scope; scope; scope = scope->parent)
    scope->device_bytes_after_collection = scope->device_bytes;
}

/* Returns the growth in bytes that triggers a collection. Garbage may occupy at most half of the free memory,
 * because not every allocation can collect and retry. */
static size_t get_collection_threshold(const ty_state *state, size_t baseline_bytes) {
  size_t limit = state->runtime.quota;
  TY_LIST_FOR_EACH(link, &state->runtime.contexts) {
    limit = ty_min(limit, TY_CONTAINER_OF(link, ty_context, link)->devices->global_bytes);
  }
  /* Any usage above `limit` must be host memory or another device's memory. */
  size_t free_bytes = baseline_bytes < limit ? ty_max(limit - baseline_bytes, 2 * TY_MIB) : SIZE_MAX;
  return ty_min(ty_max(DEFAULT_THRESHOLD, baseline_bytes / 2), free_bytes / 2);
}

/* Garbage may likewise occupy at most half of what the quota of a scope has left. */
static bool is_scope_collection_due(ty_scope *scope, size_t bytes) {
  for (; scope; scope = scope->parent) {
    size_t baseline_bytes = scope->device_bytes_after_collection =
        ty_min(scope->device_bytes_after_collection, scope->device_bytes);
    size_t free_bytes = ty_max(scope->quota - ty_min(scope->quota, baseline_bytes), 2 * TY_MIB);
    if (scope->device_bytes > baseline_bytes &&
        ty_add_sizes(scope->device_bytes - baseline_bytes, bytes) > free_bytes / 2)
      return true;
  }
  return false;
}

void ty_collect_if_needed(lua_State *L, size_t bytes) {
  ty_state *state = ty_get_state(L);
  size_t live_bytes = get_live_bytes(state),
         baseline_bytes = state->bytes_after_collection = ty_min(state->bytes_after_collection, live_bytes);
  bool is_due = live_bytes > baseline_bytes && ty_add_sizes(live_bytes - baseline_bytes, bytes) >
                                                   get_collection_threshold(state, baseline_bytes);
  is_due = is_due || is_scope_collection_due(state->runtime.scope, bytes);
  if (is_due && lua_gc(L, LUA_GCISRUNNING) == 1) collect_garbage(L, state);
}

bool ty_collect_to_retry(lua_State *L, bool *has_retried) {
  ty_state *state = ty_get_state(L);
  if (*has_retried || !ty_is_out_of_memory(state->runtime.error.code)) return false;
  collect_garbage(L, state);
  *has_retried = true;
  return true;
}

int ty_collect_garbage(lua_State *L) {
  collect_garbage(L, ty_get_state(L));
  return 0;
}
