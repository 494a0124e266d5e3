#include "interop/gl_import.h"

#include <stdlib.h>
#include <string.h>

#include "command/state.h"
#include "interop/access_order.h"
#include "interop/memory_sharing.h"
#include "os/process_state.h"
#include "runtime/queue_flush.h"

bool ty_gl_load_functions(ty_runtime *runtime, ty_gl *gl, void *(*get_function)(const char *name)) {
  if (!get_function) return ty_fail(runtime, CL_INVALID_VALUE, "'get_function' is NULL");
  ty_gl_functions functions;
  const char *missing_name = nullptr;
#define FIND_FUNCTION(result, name, ...)                                                                     \
  functions.name = (typeof(functions.name))get_function(#name);                                              \
  missing_name = functions.name ? missing_name : #name;
  TY_GL_FUNCTIONS(FIND_FUNCTION)
  if (missing_name)
    return ty_fail(runtime, CL_INVALID_VALUE, "'get_function' returned NULL for %s; OpenGL 3.1 is required",
                   missing_name);
  if (!gl->functions.glFinish) ty_list_init(&gl->imports);
  gl->functions = functions;
  return true;
}

static bool has_extension(const ty_device_limits *device, const char *name) {
  size_t size = 0;
  ty_cl.clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, 0, nullptr, &size);
  char *extensions = calloc(size + 1, 1);
  bool is_listed =
      extensions &&
      ty_cl.clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, size, extensions, nullptr) == CL_SUCCESS &&
      strstr(extensions, name);
  free(extensions);
  return is_listed;
}

static bool supports_sharing(const ty_device_limits *device) {
  return ty_cl.clCreateFromGLBuffer && ty_cl.clCreateFromGLTexture && ty_cl.clEnqueueAcquireGLObjects &&
         ty_cl.clEnqueueReleaseGLObjects && has_extension(device, "cl_khr_gl_sharing");
}

typedef struct {
  cl_context_properties properties[7];
  cl_device_id device_id;
  cl_context handle;
} context_creation;

static void create_driver_context(void *argument) {
  context_creation *creation = argument;
  creation->handle =
      ty_cl.clCreateContext(creation->properties, 1, &creation->device_id, nullptr, nullptr, nullptr);
}

cl_context ty_create_sharing_context(const ty_device_limits *device, cl_context_properties display_property,
                                     void *display, void *gl_context) {
  context_creation creation = {{CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform,
                                CL_GL_CONTEXT_KHR, (cl_context_properties)gl_context, display_property,
                                (cl_context_properties)display},
                               device->id};
  if (supports_sharing(device)) ty_call_preserving_process_state(create_driver_context, &creation);
  return creation.handle;
}

static bool is_sharing_context(const ty_context *context) {
  cl_context_properties properties[64] = {};
  ty_cl.clGetContextInfo(context->handle, CL_CONTEXT_PROPERTIES, sizeof properties, properties, nullptr);
  for (size_t i = 0; i < TY_ARRAY_LENGTH(properties) && properties[i]; i += 2)
    if (properties[i] == CL_GL_CONTEXT_KHR) return supports_sharing(context->devices);
  return false;
}

/* Returns null if the context cannot share `object`. A driver may reject a single texture, for its format or
 * because it is incomplete. */
static cl_mem create_shared_handle(const ty_gl *gl, const ty_context *context, const ty_gl_object *object) {
  if (!is_sharing_context(context)) return nullptr;
  gl->functions.glFinish();
  return object->is_texture
             ? ty_cl.clCreateFromGLTexture(context->handle, CL_MEM_READ_WRITE, TY_GL_TEXTURE_2D, 0,
                                           object->name, nullptr)
             : ty_cl.clCreateFromGLBuffer(context->handle, CL_MEM_READ_WRITE, object->name, nullptr);
}

static bool share_memory(ty_gl_import *import, ty_context *context, const ty_type *type) {
  ty_cl.clRetainCommandQueue(import->queue = context->queue->handle);
  import->is_implicitly_synchronized = has_extension(context->devices, "cl_khr_gl_event");
  import->memory = type ? (ty_memory *)ty_import_buffer(context, import->shared_handle, type)
                        : (ty_memory *)ty_import_image(context, import->shared_handle);
  return import->memory;
}

static ty_memory *allocate_copy(const ty_gl_object *object, ty_context *context, const ty_type *type) {
  if (type)
    return (ty_memory *)ty_buffer_new(context, type, object->extent[0] / type->size, TY_READ_WRITE, true);
  ty_format format;
  if (!ty_format_find(context, CL_MEM_OBJECT_IMAGE2D, TY_READ_WRITE, object->format->name, &format) ||
      !ty_check_image_extent(context, CL_MEM_OBJECT_IMAGE2D, object->extent))
    return nullptr;
  return (ty_memory *)ty_image_new(context, CL_MEM_OBJECT_IMAGE2D, &format, object->extent, TY_READ_WRITE,
                                   nullptr);
}

/* An object that OpenGL never writes is copied to the device only here. */
static bool create_copy(const ty_gl *gl, ty_gl_import *import, ty_context *context, const ty_type *type) {
  import->memory = allocate_copy(&import->object, context, type);
  return import->memory && ((import->script_access & TY_READ) ||
                            ty_copy_gl_object(&gl->functions, &import->object, import->memory, false));
}

static void allow_all_access(ty_memory *memory) { memory->denied_access &= ~TY_READ_WRITE; }

static void set_acquired(ty_gl_import *import, bool is_acquired) {
  import->is_acquired = is_acquired;
  import->memory->denied_access = is_acquired ? TY_WRITE : TY_READ_WRITE;
  if (is_acquired && (import->script_access & TY_WRITE)) allow_all_access(import->memory);
}

ty_gl_import *ty_gl_import_new(ty_gl *gl, ty_context *context, unsigned name, const ty_type *type,
                               ty_access script_access) {
  ty_runtime *runtime = context->object.runtime;
  ty_gl_object object = {.name = name, .is_texture = !type};
  bool ok = (gl->functions.glFinish || ty_fail(runtime, CL_INVALID_OPERATION, "call tycho_use_gl first")) &&
            ty_describe_gl_object(runtime, &gl->functions, &object) &&
            (!type || object.extent[0] % type->size == 0 ||
             ty_fail(runtime, CL_INVALID_BUFFER_SIZE,
                     "the OpenGL buffer %u has %zu bytes, expected a multiple of the size of %s (%zu)", name,
                     object.extent[0], type->name, type->size));
  ty_gl_import *import = ok ? ty_allocate(runtime, 1, sizeof *import) : nullptr;
  if (!import) return nullptr;
  ty_list_append(&gl->imports, &import->link);
  import->object = object;
  import->script_access = script_access;
  import->shared_handle = create_shared_handle(gl, context, &object);
  if (!(import->shared_handle ? share_memory(import, context, type)
                              : create_copy(gl, import, context, type))) {
    ty_gl_import_free(import);
    return nullptr;
  }
  import->memory->block->is_borrowed = true; /* so that scripts can neither resize nor replace it */
  import->memory->block->is_reusable = false;
  set_acquired(import, false);
  return import;
}

bool ty_check_gl_import(ty_runtime *runtime, const ty_gl *gl, const ty_gl_import *import) {
  if (gl->functions.glFinish)
    for (const ty_link *link = gl->imports.next; link != &gl->imports; link = link->next)
      if (TY_CONTAINER_OF(link, ty_gl_import, link) == import) return true;
  return ty_fail(runtime, CL_INVALID_GL_OBJECT, "%p is not an OpenGL import of this Lua state",
                 (const void *)import);
}

/* Fails if the embedder has deleted the object or changed its size or format. */
static bool check_unchanged(const ty_gl *gl, const ty_gl_import *import) {
  ty_runtime *runtime = import->memory->object.runtime;
  const ty_gl_object *imported = &import->object;
  ty_gl_object current = *imported;
  return ty_describe_gl_object(runtime, &gl->functions, &current) &&
         ((current.format == imported->format &&
           memcmp(current.extent, imported->extent, sizeof current.extent) == 0) ||
          ty_fail(runtime, CL_INVALID_GL_OBJECT,
                  "the size or format of the OpenGL %s %u has changed; import it again",
                  imported->is_texture ? "texture" : "buffer", imported->name));
}

/* Orders the default queue after the commands on `memory`, and makes the expressions that depend on `memory`
 * independent of it. */
static bool finish_script_access(ty_memory *memory) {
  return ty_begin_access(memory, memory->object.context->queue->handle);
}

static bool enqueue_owner_change(const ty_gl_import *import, bool is_acquire) {
  ty_queue *queue = import->memory->object.context->queue;
  auto enqueue = is_acquire ? ty_cl.clEnqueueAcquireGLObjects : ty_cl.clEnqueueReleaseGLObjects;
  if (!ty_check_status(queue->object.runtime,
                       enqueue(queue->handle, 1, &import->shared_handle, 0, nullptr, nullptr),
                       is_acquire ? "acquire the OpenGL object" : "release the OpenGL object"))
    return false;
  ty_queue_add_command(queue, nullptr, false);
  return true;
}

static bool acquire_shared(const ty_gl *gl, const ty_gl_import *import) {
  if (!import->is_implicitly_synchronized) gl->functions.glFinish();
  if (!enqueue_owner_change(import, true)) return false;
  if (ty_fence_memory(import->memory, nullptr, nullptr)) return true;
  (void)enqueue_owner_change(import, false);
  return false;
}

static bool release_shared(const ty_gl_import *import) {
  ty_queue *queue = import->memory->object.context->queue;
  if (!enqueue_owner_change(import, false)) return false;
  if (import->is_implicitly_synchronized)
    (void)ty_queue_flush(queue);
  else
    ty_queue_drain(queue);
  return true;
}

static bool transfer_ownership(const ty_gl *gl, const ty_gl_import *import, bool is_acquire) {
  if (!is_acquire && !finish_script_access(import->memory)) return false;
  if (import->shared_handle) return is_acquire ? acquire_shared(gl, import) : release_shared(import);
  return !(import->script_access & (is_acquire ? TY_READ : TY_WRITE)) ||
         ty_copy_gl_object(&gl->functions, &import->object, import->memory, !is_acquire);
}

static bool change_owner(const ty_gl *gl, ty_gl_import *import, bool is_acquire) {
  ty_memory *memory = import->memory;
  if (import->is_acquired == is_acquire)
    return ty_fail(memory->object.runtime, CL_INVALID_OPERATION, "the OpenGL object is %s",
                   is_acquire ? "already acquired" : "not acquired");
  if (!ty_check_memory(memory, memory->object.context)) return false;
  /* OpenGL must not query an object while OpenCL has acquired it. */
  if ((is_acquire || !import->shared_handle) && !check_unchanged(gl, import)) return false;
  allow_all_access(memory);
  bool ok = transfer_ownership(gl, import, is_acquire);
  set_acquired(import, ok == is_acquire);
  return ok;
}

bool ty_gl_acquire(const ty_gl *gl, ty_gl_import *import) { return change_owner(gl, import, true); }
bool ty_gl_release(const ty_gl *gl, ty_gl_import *import) { return change_owner(gl, import, false); }

void ty_gl_import_free(ty_gl_import *import) {
  ty_list_remove(&import->link);
  ty_unref(import->memory);
  if (import->shared_handle) {
    if (import->is_acquired)
      ty_cl.clEnqueueReleaseGLObjects(import->queue, 1, &import->shared_handle, 0, nullptr, nullptr);
    ty_cl.clFinish(import->queue);
    ty_cl.clReleaseCommandQueue(import->queue);
    ty_cl.clReleaseMemObject(import->shared_handle);
  }
  free(import);
}

void ty_gl_close(ty_gl *gl) {
  if (!gl->functions.glFinish) return;
  TY_LIST_FOR_EACH(link, &gl->imports) ty_gl_import_free(TY_CONTAINER_OF(link, ty_gl_import, link));
}
