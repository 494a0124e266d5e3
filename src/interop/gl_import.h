/* Buffers and images that stand for the embedder's OpenGL objects. Each either shares the object's memory
 * through cl_khr_gl_sharing, or has memory of its own that is copied at each change of owner. */
#ifndef TY_INTEROP_GL_IMPORT_H
#define TY_INTEROP_GL_IMPORT_H

#include "interop/gl_object.h"

typedef struct {
  ty_gl_functions functions; /* zeroed until the embedder provides them */
  ty_link imports;           /* initialized together with `functions` */
} ty_gl;

typedef struct tycho_gl_import {
  ty_link link;
  ty_gl_object object;
  ty_memory *memory;       /* referenced */
  ty_access script_access; /* TY_WRITE alone means that OpenGL never writes; scripts may still read */
  bool is_acquired;
  /* Null for a copy. Both are retained, since the import may outlive its context. */
  cl_mem shared_handle;
  cl_command_queue queue;
  bool is_implicitly_synchronized; /* the device has cl_khr_gl_event */
} ty_gl_import;

[[nodiscard]] bool ty_gl_load_functions(ty_runtime *runtime, ty_gl *gl,
                                        void *(*get_function)(const char *name));
/* Returns a context on `device` that shares objects with `gl_context`, or null if the driver cannot create
 * one. `display_property` is the context property that names `display`. Sets no error. */
cl_context ty_create_sharing_context(const ty_device_limits *device, cl_context_properties display_property,
                                     void *display, void *gl_context);

/* Imports the buffer `name` with elements of `type`, or the texture `name` if `type` is null. OpenGL owns the
 * object until ty_gl_acquire. */
ty_gl_import *ty_gl_import_new(ty_gl *gl, ty_context *context, unsigned name, const ty_type *type,
                               ty_access script_access);
/* Fails unless `import`, which may be any address, is one of the imports of `gl`. */
[[nodiscard]] bool ty_check_gl_import(ty_runtime *runtime, const ty_gl *gl, const ty_gl_import *import);
/* Each of these functions leaves the owner unchanged if it fails. */
[[nodiscard]] bool ty_gl_acquire(const ty_gl *gl, ty_gl_import *import);
[[nodiscard]] bool ty_gl_release(const ty_gl *gl, ty_gl_import *import);
/* These two functions call no OpenGL function, so its context need not be current. */
void ty_gl_import_free(ty_gl_import *import);
void ty_gl_close(ty_gl *gl);

#endif
