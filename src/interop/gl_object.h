/* Queries OpenGL buffers and textures, and copies between them and device memory. Each function restores the
 * OpenGL state that it changes. */
#ifndef TY_INTEROP_GL_OBJECT_H
#define TY_INTEROP_GL_OBJECT_H

#include "interop/gl_functions.h"
#include "memory/image.h"

typedef struct {
  unsigned internal_format, pixel_format, pixel_type;
  const char *name; /* the image format with the same pixels */
} ty_gl_format;

/* A buffer, or level 0 of a 2D texture. */
typedef struct {
  unsigned name;
  bool is_texture;
  size_t extent[3];           /* the bytes of a buffer, or the pixels of a texture */
  const ty_gl_format *format; /* null for a buffer */
} ty_gl_object;

/* Sets the `extent` and `format` of `object` from its `name` and `is_texture`. */
[[nodiscard]] bool ty_describe_gl_object(ty_runtime *runtime, const ty_gl_functions *gl,
                                         ty_gl_object *object);
/* Copies all of `memory` to `object` or, without `is_to_gl`, the reverse, and waits for the copy. No command
 * on the default queue may be waiting for a user event. */
[[nodiscard]] bool ty_copy_gl_object(const ty_gl_functions *gl, const ty_gl_object *object, ty_memory *memory,
                                     bool is_to_gl);

#endif
