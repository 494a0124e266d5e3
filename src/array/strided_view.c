#include "array/strided_view.h"

static void destroy_strided_view(void *object) { ty_unref(((ty_strided_view *)object)->view.root); }

const ty_class ty_strided_view_class = {"strided view", CL_INVALID_MEM_OBJECT,
                                        .destroy = destroy_strided_view};

const ty_class *ty_view_get_class(const ty_view *view) {
  return ty_view_is_contiguous(view) ? &ty_buffer_class : &ty_strided_view_class;
}

ty_object *ty_view_new_object(const ty_view *view) {
  const ty_object *root = &view->root->object;
  if (ty_view_is_contiguous(view)) {
    size_t count = ty_shape_get_count(&view->shape);
    /* The offset of an empty view of a field may lie past the end of its root. */
    ty_buffer *buffer =
        ty_buffer_new_view((ty_buffer *)view->root, view->type, count ? view->offset : 0, count);
    if (buffer) ty_buffer_set_shape(buffer, &view->shape);
    return (ty_object *)buffer;
  }
  ty_strided_view *strided =
      ty_object_new(&ty_strided_view_class, sizeof *strided, root->runtime, root->context);
  if (!strided) return nullptr;
  strided->view = *view;
  ty_ref(view->root);
  return &strided->object;
}

bool ty_check_view_object(const ty_object *object, const ty_context *context) {
  if (object->object_class == &ty_buffer_class) return ty_check_memory((const ty_memory *)object, context);
  const ty_view *view = &((const ty_strided_view *)object)->view;
  return ty_check_usable(object, context) && ty_check_view_root(view->root, ty_view_get_byte_range(view).end);
}
