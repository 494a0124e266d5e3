#include "lua/support/handle_ref.h"

#include <stdlib.h>

#include "runtime/context.h"

static ty_handle_ref *get_ref(ty_link *link) { return TY_CONTAINER_OF(link, ty_handle_ref, link); }

static void move_ref(ty_handle_ref *ref, ty_link *list) {
  ty_list_remove(&ref->link);
  ty_list_append(list, &ref->link);
}

ty_handle_ref *ty_handle_ref_new(ty_state *state) {
  ty_handle_ref *ref = malloc(sizeof *ref);
  if (!ref) return nullptr;
  *ref = (ty_handle_ref){};
  ty_list_append(&state->empty_refs, &ref->link);
  return ref;
}

void ty_handle_ref_attach(ty_state *state, ty_handle_ref *ref, void *object) {
  ref->object = object;
  move_ref(ref, &state->attached_refs);
  state->object_count += ref->is_counted;
}

static void detach_object(ty_state *state, ty_handle_ref *ref, bool should_close) {
  ty_object *object = ref->object;
  if (!object) return;
  ref->object = nullptr;
  ty_scope_remove_member(&ref->ownership);
  move_ref(ref, &state->empty_refs);
  state->object_count -= ref->is_counted;
  if (object->object_class == &ty_context_class) {
    ((ty_context *)object)->is_closing = true;
    TY_LIST_FOR_EACH(link, &state->attached_refs) {
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every attached reference has an object. */
      if (get_ref(link)->object->context == (ty_context *)object) detach_object(state, get_ref(link), true);
    }
  }
  if (!ref->is_borrowed && (should_close || object->closes_with_handle)) ty_close(object);
  ty_unref(object);
}

void ty_handle_ref_release(ty_state *state, ty_handle_ref *ref) { detach_object(state, ref, true); }

void ty_handle_ref_free(ty_state *state, ty_handle_ref *ref) {
  detach_object(state, ref, false);
  ty_list_remove(&ref->link);
  free(ref);
}

void ty_release_handle_of(ty_state *state, const void *object) {
  ty_link *link = state->attached_refs.previous;
  while (link != &state->attached_refs && get_ref(link)->object != object) link = link->previous;
  if (link != &state->attached_refs) ty_handle_ref_release(state, get_ref(link));
}

void ty_release_scope_handles(ty_state *state, ty_scope *scope) {
  while (!ty_list_is_empty(&scope->handle_refs))
    ty_handle_ref_release(state, TY_CONTAINER_OF(scope->handle_refs.previous, ty_handle_ref, ownership.link));
}

void ty_close_handles(ty_state *state) {
  while (!ty_list_is_empty(&state->attached_refs))
    ty_handle_ref_release(state, get_ref(state->attached_refs.previous));
  TY_LIST_FOR_EACH(link, &state->empty_refs) free(get_ref(link));
}
