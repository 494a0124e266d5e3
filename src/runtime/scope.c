#include "runtime/scope.h"

/* Closing and destroying a scope recurse over the nesting. */
constexpr size_t MAX_DEPTH = 64;

static void remove_members(ty_link *list) {
  TY_LIST_FOR_EACH(link, list) ty_scope_remove_member(TY_CONTAINER_OF(link, ty_scope_member, link));
}

/* A scope has members here only if its Lua state is closing. */
static void destroy_scope(void *object) {
  ty_scope *scope = object;
  remove_members(&scope->watchers);
  remove_members(&scope->handle_refs);
  ty_scope_remove_member(&scope->membership);
  ty_unref(scope->parent);
}

const ty_class ty_scope_class = {"scope", CL_INVALID_OPERATION, nullptr, destroy_scope};

ty_scope *ty_scope_new(ty_runtime *runtime, size_t quota) {
  ty_scope *parent = runtime->scope;
  if (parent && (parent->depth + 1 == MAX_DEPTH || parent->state != TY_SCOPE_OPEN)) {
    if (parent->state == TY_SCOPE_OPEN)
      ty_set_error(runtime, CL_INVALID_OPERATION, "scopes can be nested at most %zu deep", MAX_DEPTH);
    else
      ty_set_error(runtime, CL_INVALID_OPERATION, "the running scope is being closed");
    return nullptr;
  }
  ty_scope *scope = ty_object_new(&ty_scope_class, sizeof *scope, runtime, nullptr);
  if (!scope) return nullptr;
  scope->parent = ty_ref(parent);
  scope->depth = parent ? parent->depth + 1 : 0;
  scope->serial = ++runtime->serial;
  scope->quota = quota;
  ty_list_init(&scope->children);
  ty_list_init(&scope->watchers);
  ty_list_init(&scope->handle_refs);
  if (parent) ty_scope_add_member(parent, &parent->children, &scope->membership);
  return scope;
}

size_t ty_scope_get_free_bytes(const ty_scope *scope) {
  size_t free_bytes = SIZE_MAX;
  for (; scope; scope = scope->parent)
    free_bytes = ty_min(free_bytes, scope->quota - ty_min(scope->quota, scope->device_bytes));
  return free_bytes;
}

bool ty_check_scope_quota(ty_runtime *runtime, size_t bytes) {
  for (const ty_scope *scope = runtime->scope; scope; scope = scope->parent)
    if (!ty_is_range_in_bounds(scope->device_bytes, bytes, scope->quota))
      return ty_fail(runtime, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                     "out of device memory: %zu bytes requested, %zu live in %s scope, and its quota is %zu",
                     bytes, scope->device_bytes, scope == runtime->scope ? "the" : "an enclosing",
                     scope->quota);
  return true;
}

void ty_scope_move_charge(ty_runtime *runtime, ty_scope **payer, size_t old_bytes, size_t bytes) {
  for (ty_scope *scope = *payer; scope; scope = scope->parent) scope->device_bytes -= old_bytes;
  ty_unref(*payer);
  *payer = bytes ? ty_ref(runtime->scope) : nullptr;
  for (ty_scope *scope = *payer; scope; scope = scope->parent) scope->device_bytes += bytes;
}
