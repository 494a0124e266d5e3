/* The references that handles hold to core objects. The state lists them, so that it can release the objects
 * of a context, or all objects, without access to the handles. */
#ifndef TY_LUA_SUPPORT_HANDLE_REF_H
#define TY_LUA_SUPPORT_HANDLE_REF_H

#include "lua/support/state.h"
#include "runtime/scope.h"

/* Allocated outside the handle's userdata, because Lua frees a userdata without finalizing it if memory or
 * stack space runs out during the collection. */
typedef struct {
  ty_link link;              /* in the state's `attached_refs` or `empty_refs` */
  ty_object *object;         /* null before attachment and after release */
  ty_scope_member ownership; /* in the `handle_refs` of the scope that owns the object, if any */
  bool is_counted;           /* included in cl.stats().objects */
  bool is_borrowed;          /* releasing the reference does not close the object */
} ty_handle_ref;

/* Returns an empty reference, or null if memory is exhausted. */
[[nodiscard]] ty_handle_ref *ty_handle_ref_new(ty_state *state);
/* Transfers the caller's reference to `object` to the empty `ref`. */
void ty_handle_ref_attach(ty_state *state, ty_handle_ref *ref, void *object);
/* Closes the object unless it is borrowed, and empties `ref`. Releasing a context releases all its objects.
 */
void ty_handle_ref_release(ty_state *state, ty_handle_ref *ref);
/* Frees `ref` when its handle is finalized. The object is closed only if it has `closes_with_handle`. */
void ty_handle_ref_free(ty_state *state, ty_handle_ref *ref);

/* Releases the most recent reference to `object`, if there is one. */
void ty_release_handle_of(ty_state *state, const void *object);
/* Releases the references that `scope` owns, newest first. */
void ty_release_scope_handles(ty_state *state, ty_scope *scope);
/* Releases and frees all references. */
void ty_close_handles(ty_state *state);

#endif
