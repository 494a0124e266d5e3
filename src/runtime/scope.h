/* A scope owns what a script makes while the scope is the runtime's current one, and limits its device
 * memory. A null scope stands for the Lua state as a whole. */
#ifndef TY_RUNTIME_SCOPE_H
#define TY_RUNTIME_SCOPE_H

#include "runtime/object.h"

typedef enum : uint8_t {
  TY_SCOPE_OPEN,
  TY_SCOPE_CLOSING, /* its coroutines are being closed, and may still use and create objects */
  TY_SCOPE_CLOSED,
} ty_scope_state;

/* A list entry of a scope. It does not reference the scope, and is zeroed while it is in no list. */
typedef struct {
  ty_link link;
  ty_scope *scope;
} ty_scope_member;

struct ty_scope {
  ty_object object;
  ty_scope *parent; /* referenced */
  uint64_t serial;
  size_t depth; /* the number of its ancestors */
  ty_scope_state state;
  ty_scope_member membership;              /* in the parent's `children`, until the scope is closed */
  ty_link children, watchers, handle_refs; /* lists of ty_scope_member, oldest first */
  size_t quota;                            /* the limit on `device_bytes`; SIZE_MAX for no limit */
  size_t device_bytes;                     /* includes the bytes of nested scopes */
  size_t device_bytes_after_collection;
};

extern const ty_class ty_scope_class;

/* Returns a scope that is nested in the current one. */
[[nodiscard]] ty_scope *ty_scope_new(ty_runtime *runtime, size_t quota);

/* Makes `scope` current. Returns the previous scope, with a reference that ty_leave_scope takes back. */
[[nodiscard]] static inline ty_scope *ty_enter_scope(ty_runtime *runtime, ty_scope *scope) {
  ty_scope *previous = runtime->scope;
  runtime->scope = ty_ref(scope);
  return previous;
}

static inline void ty_leave_scope(ty_runtime *runtime, ty_scope *previous) {
  if (runtime->scope) ty_unref(runtime->scope);
  runtime->scope = previous;
}

/* Returns whether `scope` is `ancestor` or is nested in it. Every scope is within a null `ancestor`. */
static inline bool ty_is_within_scope(const ty_scope *scope, const ty_scope *ancestor) {
  while (scope && scope != ancestor) scope = scope->parent;
  return scope == ancestor;
}

/* `list` is one of the lists of `scope`. */
static inline void ty_scope_add_member(ty_scope *scope, ty_link *list, ty_scope_member *member) {
  member->scope = scope;
  ty_list_append(list, &member->link);
}

static inline void ty_scope_remove_member(ty_scope_member *member) {
  ty_list_remove(&member->link);
  member->scope = nullptr;
}

/* Returns the device bytes that the quotas of `scope` and its ancestors still allow. */
size_t ty_scope_get_free_bytes(const ty_scope *scope);
/* Fails if `bytes` more device memory would exceed the quota of the current scope or of an ancestor. */
[[nodiscard]] bool ty_check_scope_quota(ty_runtime *runtime, size_t bytes);
/* Moves a charge of `old_bytes` on `*payer`, which is a reference, to one of `bytes` on the current scope. */
void ty_scope_move_charge(ty_runtime *runtime, ty_scope **payer, size_t old_bytes, size_t bytes);

#endif
