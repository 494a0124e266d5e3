/* A shim, preloaded before the OpenCL loader, that gives any driver cl_khr_gl_sharing. A shared object is an
 * ordinary memory object, which an acquire fills from OpenGL and a release copies back and overwrites. Misuse
 * of the extension aborts the process.
 *
 * TYCHO_GL_MOCK may be "event", which adds cl_khr_gl_event; "no_context", which rejects a shared context;
 * or "no_texture", which rejects shared textures. */
#define CL_TARGET_OPENCL_VERSION 120
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

enum { MAX_OBJECT_COUNT = 64, PROPERTY_COUNT = 7, MAX_TEXT_SIZE = 8192 };

typedef struct {
  cl_mem handle;
  size_t bytes, region[3]; /* `region` is zeroed for a buffer */
  GLuint name;
  bool is_acquired;
} shared_object;

static shared_object objects[MAX_OBJECT_COUNT];
static size_t object_count;
static cl_context sharing_context;
static cl_context_properties sharing_properties[PROPERTY_COUNT];

static void require(bool condition, const char *expectation) {
  if (condition) return;
  fprintf(stderr, "cl_khr_gl_sharing expects %s\n", expectation);
  abort();
}

static bool has_setting(const char *name) {
  const char *setting = getenv("TYCHO_GL_MOCK");
  return setting && strcmp(setting, name) == 0;
}

[[gnu::destructor]] static void check_released(void) {
  for (size_t i = 0; i < object_count; i++) require(!objects[i].is_acquired, "a release before the exit");
}

static cl_int write_result(const void *result, size_t result_size, size_t capacity, void *value,
                           size_t *size) {
  if (value && capacity < result_size) return CL_INVALID_VALUE;
  if (value) memcpy(value, result, result_size);
  if (size) *size = result_size;
  return CL_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *size) {
  if (name != CL_DEVICE_EXTENSIONS) return DRIVER(clGetDeviceInfo)(device, name, capacity, value, size);
  char text[MAX_TEXT_SIZE];
  int length = sprintf(text, "cl_khr_gl_sharing %s", has_setting("event") ? "cl_khr_gl_event " : "");
  cl_int status = DRIVER(clGetDeviceInfo)(device, name, sizeof text - length, text + length, nullptr);
  return status == CL_SUCCESS ? write_result(text, strlen(text) + 1, capacity, value, size) : status;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user,
                           cl_int *status) {
  if (!properties || properties[2] != CL_GL_CONTEXT_KHR)
    return DRIVER(clCreateContext)(properties, count, devices, notify, user, status);
  require(properties[3] == (cl_context_properties)eglGetCurrentContext() &&
              properties[4] == CL_EGL_DISPLAY_KHR &&
              properties[5] == (cl_context_properties)eglGetCurrentDisplay() && properties[6] == 0,
          "the current EGL context and display");
  if (has_setting("no_context")) return nullptr;
  memcpy(sharing_properties, properties, sizeof sharing_properties);
  return sharing_context = DRIVER(clCreateContext)(nullptr, count, devices, notify, user, status);
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void *value,
                        size_t *size) {
  return name == CL_CONTEXT_PROPERTIES && context == sharing_context
             ? write_result(sharing_properties, sizeof sharing_properties, capacity, value, size)
             : DRIVER(clGetContextInfo)(context, name, capacity, value, size);
}

static shared_object *add_object(cl_context context, GLuint name) {
  require(context == sharing_context && object_count < MAX_OBJECT_COUNT, "a context that shares OpenGL's");
  objects[object_count].name = name;
  return &objects[object_count++];
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, GLuint name, cl_int *status) {
  shared_object *object = add_object(context, name);
  GLint bytes;
  glGetNamedBufferParameteriv(name, GL_BUFFER_SIZE, &bytes);
  object->bytes = (size_t)bytes;
  return object->handle = clCreateBuffer(context, flags, object->bytes, nullptr, status);
}

/* Shares only GL_RGBA8 textures. */
cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, GLenum target, GLint level, GLuint name,
                             cl_int *status) {
  require(target == GL_TEXTURE_2D, "a 2D texture");
  GLint width, height, format;
  glGetTextureLevelParameteriv(name, level, GL_TEXTURE_WIDTH, &width);
  glGetTextureLevelParameteriv(name, level, GL_TEXTURE_HEIGHT, &height);
  glGetTextureLevelParameteriv(name, level, GL_TEXTURE_INTERNAL_FORMAT, &format);
  if (format != GL_RGBA8 || has_setting("no_texture")) return nullptr;
  shared_object *object = add_object(context, name);
  *object = (shared_object){.name = name, .bytes = (size_t)4 * width * height, .region = {width, height, 1}};
  cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, width, height};
  return object->handle = clCreateImage(context, flags, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                        &description, nullptr, status);
}

/* Copies between `bytes` and the OpenGL object, with the default pixel storage modes. */
static void copy_gl(const shared_object *object, void *bytes, bool is_read) {
  if (!object->region[0]) {
    if (is_read)
      glGetNamedBufferSubData(object->name, 0, (GLsizeiptr)object->bytes, bytes);
    else
      glNamedBufferSubData(object->name, 0, (GLsizeiptr)object->bytes, bytes);
    return;
  }
  GLenum target = is_read ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER;
  GLenum row_length = is_read ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH,
         alignment = is_read ? GL_PACK_ALIGNMENT : GL_UNPACK_ALIGNMENT;
  GLint previous[3];
  glGetIntegerv(is_read ? GL_PIXEL_PACK_BUFFER_BINDING : GL_PIXEL_UNPACK_BUFFER_BINDING, &previous[0]);
  glGetIntegerv(row_length, &previous[1]);
  glGetIntegerv(alignment, &previous[2]);
  glBindBuffer(target, 0);
  glPixelStorei(row_length, 0);
  glPixelStorei(alignment, 4);
  if (is_read)
    glGetTextureImage(object->name, 0, GL_RGBA, GL_UNSIGNED_BYTE, (GLsizei)object->bytes, bytes);
  else
    glTextureSubImage2D(object->name, 0, 0, 0, (GLsizei)object->region[0], (GLsizei)object->region[1],
                        GL_RGBA, GL_UNSIGNED_BYTE, bytes);
  glBindBuffer(target, (GLuint)previous[0]);
  glPixelStorei(row_length, previous[1]);
  glPixelStorei(alignment, previous[2]);
}

static void copy_cl(cl_command_queue queue, const shared_object *object, void *bytes, bool is_read) {
  static const size_t origin[3];
  cl_mem handle = object->handle;
  cl_int status;
  if (object->region[0])
    status = is_read ? clEnqueueReadImage(queue, handle, CL_TRUE, origin, object->region, 0, 0, bytes, 0,
                                          nullptr, nullptr)
                     : clEnqueueWriteImage(queue, handle, CL_TRUE, origin, object->region, 0, 0, bytes, 0,
                                           nullptr, nullptr);
  else
    status = is_read
                 ? clEnqueueReadBuffer(queue, handle, CL_TRUE, 0, object->bytes, bytes, 0, nullptr, nullptr)
                 : clEnqueueWriteBuffer(queue, handle, CL_TRUE, 0, object->bytes, bytes, 0, nullptr, nullptr);
  require(status == CL_SUCCESS, "a valid queue and object");
}

static cl_int change_owner(cl_command_queue queue, cl_mem handle, bool is_acquire) {
  shared_object *object = objects + object_count;
  do require(object-- > objects, "an object that was created from OpenGL");
  while (object->handle != handle);
  require(object->is_acquired != is_acquire, "acquires and releases to alternate");
  object->is_acquired = is_acquire;
  void *bytes = malloc(object->bytes);
  if (!is_acquire) copy_cl(queue, object, bytes, true);
  copy_gl(object, bytes, is_acquire);
  if (!is_acquire) memset(bytes, 0xEE, object->bytes);
  copy_cl(queue, object, bytes, false);
  free(bytes);
  return CL_SUCCESS;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint, const cl_mem *handles, cl_uint,
                                 const cl_event *, cl_event *) {
  return change_owner(queue, *handles, true);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue queue, cl_uint, const cl_mem *handles, cl_uint,
                                 const cl_event *, cl_event *) {
  return change_owner(queue, *handles, false);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
