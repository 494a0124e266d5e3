#include "interop/gl_object.h"

#include "command/run.h"

enum { RED = 0x1903, RG = 0x8227, RGBA = 0x1908, RED_INTEGER = 0x8D94, RGBA_INTEGER = 0x8D99 };
enum { BYTE = 0x1400, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, INT, UNSIGNED_INT, FLOAT, HALF_FLOAT = 0x140B };

static const ty_gl_format formats[] = {
    {0x1908, RGBA, UNSIGNED_BYTE, "rgba8"}, /* the unsized GL_RGBA */
    {0x8058, RGBA, UNSIGNED_BYTE, "rgba8"},
    {0x805B, RGBA, UNSIGNED_SHORT, "rgba16"},
    {0x881A, RGBA, HALF_FLOAT, "rgba16f"},
    {0x8814, RGBA, FLOAT, "rgba32f"},
    {0x8D8E, RGBA_INTEGER, BYTE, "rgba8i"},
    {0x8D88, RGBA_INTEGER, SHORT, "rgba16i"},
    {0x8D82, RGBA_INTEGER, INT, "rgba32i"},
    {0x8D7C, RGBA_INTEGER, UNSIGNED_BYTE, "rgba8ui"},
    {0x8D76, RGBA_INTEGER, UNSIGNED_SHORT, "rgba16ui"},
    {0x8D70, RGBA_INTEGER, UNSIGNED_INT, "rgba32ui"},
    {0x822B, RG, UNSIGNED_BYTE, "rg8"},
    {0x822C, RG, UNSIGNED_SHORT, "rg16"},
    {0x822F, RG, HALF_FLOAT, "rg16f"},
    {0x8230, RG, FLOAT, "rg32f"},
    {0x8229, RED, UNSIGNED_BYTE, "r8"},
    {0x822A, RED, UNSIGNED_SHORT, "r16"},
    {0x822D, RED, HALF_FLOAT, "r16f"},
    {0x822E, RED, FLOAT, "r32f"},
    {0x8235, RED_INTEGER, INT, "r32i"},
    {0x8236, RED_INTEGER, UNSIGNED_INT, "r32ui"},
};

static int get_integer(const ty_gl_functions *gl, unsigned parameter) {
  int value = 0;
  gl->glGetIntegerv(parameter, &value);
  return value;
}

static unsigned get_binding(const ty_gl_functions *gl, bool is_texture) {
  return (unsigned)get_integer(gl, is_texture ? TY_GL_TEXTURE_BINDING_2D : TY_GL_COPY_WRITE_BUFFER);
}

/* Binds the texture or buffer `name`, and returns the name that was bound before. */
static unsigned exchange_binding(const ty_gl_functions *gl, bool is_texture, unsigned name) {
  unsigned previous_name = get_binding(gl, is_texture);
  if (is_texture)
    gl->glBindTexture(TY_GL_TEXTURE_2D, name);
  else
    gl->glBindBuffer(TY_GL_COPY_WRITE_BUFFER, name);
  return previous_name;
}

static bool describe_bound_buffer(ty_runtime *runtime, const ty_gl_functions *gl, ty_gl_object *object) {
  int bytes = 0;
  gl->glGetBufferParameteriv(TY_GL_COPY_WRITE_BUFFER, TY_GL_BUFFER_SIZE, &bytes);
  object->extent[0] = (size_t)bytes;
  return (bytes > 0 && bytes < INT32_MAX) ||
         ty_fail(runtime, CL_INVALID_GL_OBJECT, "the OpenGL buffer %u is empty, or has 2 GiB or more",
                 object->name);
}

static bool describe_bound_texture(ty_runtime *runtime, const ty_gl_functions *gl, ty_gl_object *object) {
  int width = 0, height = 0, internal_format = 0;
  gl->glGetTexLevelParameteriv(TY_GL_TEXTURE_2D, 0, TY_GL_TEXTURE_WIDTH, &width);
  gl->glGetTexLevelParameteriv(TY_GL_TEXTURE_2D, 0, TY_GL_TEXTURE_HEIGHT, &height);
  gl->glGetTexLevelParameteriv(TY_GL_TEXTURE_2D, 0, TY_GL_TEXTURE_INTERNAL_FORMAT, &internal_format);
  if (get_binding(gl, true) != object->name || width < 1 || height < 1)
    return ty_fail(runtime, CL_INVALID_GL_OBJECT,
                   "the OpenGL texture %u is not a GL_TEXTURE_2D, or its level 0 is empty", object->name);
  object->extent[0] = (size_t)width;
  object->extent[1] = (size_t)height;
  for (object->format = formats; object->format < formats + TY_ARRAY_LENGTH(formats); object->format++)
    if (object->format->internal_format == (unsigned)internal_format) return true;
  return ty_fail(
      runtime, CL_IMAGE_FORMAT_NOT_SUPPORTED,
      "the OpenGL texture %u has the unsupported internal format 0x%04X; use one such as GL_RGBA8, "
      "GL_RGBA16F or GL_R32F",
      object->name, (unsigned)internal_format);
}

bool ty_describe_gl_object(ty_runtime *runtime, const ty_gl_functions *gl, ty_gl_object *object) {
  if (!(object->is_texture ? gl->glIsTexture : gl->glIsBuffer)(object->name))
    return ty_fail(runtime, CL_INVALID_GL_OBJECT, "%u is not a %s of the current OpenGL context",
                   object->name, object->is_texture ? "texture" : "buffer");
  object->extent[1] = object->extent[2] = 1;
  unsigned previous_name = exchange_binding(gl, object->is_texture, object->name);
  bool ok = (object->is_texture ? describe_bound_texture : describe_bound_buffer)(runtime, gl, object);
  exchange_binding(gl, object->is_texture, previous_name);
  return ok;
}

/* Copies between `memory` and `host`. The wait cannot be interrupted, since `host` may be an OpenGL mapping
 * that the caller is about to end. */
static bool copy_and_wait(const ty_gl_object *object, ty_memory *memory, ty_host_array *host, bool is_to_gl) {
  ty_command copy = {.kind = TY_COPY,
                     .is_blocking = true,
                     .queue = memory->object.context->queue,
                     .from = {is_to_gl ? memory : &host->memory},
                     .to = {is_to_gl ? &host->memory : memory},
                     .region = {object->extent[0], object->extent[1], 1}};
  ty_event *event = nullptr;
  bool ok = ty_run_command(&copy, &event);
  ty_queue_drain(copy.queue);
  ok = ok && ty_event_wait(event, TY_NO_DEADLINE);
  ty_unref(event);
  return ok;
}

static bool copy_bound_buffer(const ty_gl_functions *gl, const ty_gl_object *object, ty_memory *memory,
                              bool is_to_gl) {
  ty_runtime *runtime = memory->object.runtime;
  unsigned access = is_to_gl ? TY_GL_MAP_WRITE_BIT | TY_GL_MAP_INVALIDATE_BUFFER_BIT : TY_GL_MAP_READ_BIT;
  void *data = gl->glMapBufferRange(TY_GL_COPY_WRITE_BUFFER, 0, (ptrdiff_t)object->extent[0], access);
  if (!data)
    return ty_fail(runtime, CL_MAP_FAILURE,
                   "cannot map the OpenGL buffer %u: it is mapped already, or its storage lacks %s",
                   object->name, is_to_gl ? "GL_MAP_WRITE_BIT" : "GL_MAP_READ_BIT");
  ty_host_array *mapping = ty_host_array_wrap(memory->object.context, memory->type, memory->count, data);
  bool ok = mapping && copy_and_wait(object, memory, mapping, is_to_gl);
  ty_unref(mapping);
  bool is_intact = gl->glUnmapBuffer(TY_GL_COPY_WRITE_BUFFER);
  return ok && (is_intact ||
                ty_fail(runtime, CL_MAP_FAILURE, "OpenGL lost the contents of the buffer %u", object->name));
}

/* Transfers tightly packed `pixels` in client memory, whatever pixel storage modes the embedder has set. */
static void transfer_pixels(const ty_gl_functions *gl, const ty_gl_object *object, void *pixels,
                            bool is_to_gl) {
  static const int packed_modes[] = {0, 0, 0, 0, 0, 1};
  int previous_modes[TY_ARRAY_LENGTH(packed_modes)];
  unsigned first_mode = is_to_gl ? TY_GL_UNPACK_SWAP_BYTES : TY_GL_PACK_SWAP_BYTES;
  unsigned buffer_target = is_to_gl ? TY_GL_PIXEL_UNPACK_BUFFER : TY_GL_PIXEL_PACK_BUFFER;
  int previous_buffer =
      get_integer(gl, is_to_gl ? TY_GL_PIXEL_UNPACK_BUFFER_BINDING : TY_GL_PIXEL_PACK_BUFFER_BINDING);
  gl->glBindBuffer(buffer_target, 0);
  for (unsigned i = 0; i < TY_ARRAY_LENGTH(packed_modes); i++) {
    previous_modes[i] = get_integer(gl, first_mode + i);
    gl->glPixelStorei(first_mode + i, packed_modes[i]);
  }
  const ty_gl_format *format = object->format;
  if (is_to_gl)
    gl->glTexSubImage2D(TY_GL_TEXTURE_2D, 0, 0, 0, (int)object->extent[0], (int)object->extent[1],
                        format->pixel_format, format->pixel_type, pixels);
  else
    gl->glGetTexImage(TY_GL_TEXTURE_2D, 0, format->pixel_format, format->pixel_type, pixels);
  for (unsigned i = 0; i < TY_ARRAY_LENGTH(packed_modes); i++)
    gl->glPixelStorei(first_mode + i, previous_modes[i]);
  gl->glBindBuffer(buffer_target, (unsigned)previous_buffer);
}

static bool copy_bound_texture(const ty_gl_functions *gl, const ty_gl_object *object, ty_memory *memory,
                               bool is_to_gl) {
  ty_host_array *staging = ty_host_array_new(memory->object.context, memory->type, memory->count);
  if (!staging) return false;
  if (!is_to_gl) transfer_pixels(gl, object, ty_host_array_get_data(staging), false);
  bool ok = copy_and_wait(object, memory, staging, is_to_gl);
  if (ok && is_to_gl) transfer_pixels(gl, object, ty_host_array_get_data(staging), true);
  ty_unref(staging);
  return ok;
}

bool ty_copy_gl_object(const ty_gl_functions *gl, const ty_gl_object *object, ty_memory *memory,
                       bool is_to_gl) {
  unsigned previous_name = exchange_binding(gl, object->is_texture, object->name);
  bool ok = (object->is_texture ? copy_bound_texture : copy_bound_buffer)(gl, object, memory, is_to_gl);
  exchange_binding(gl, object->is_texture, previous_name);
  return ok;
}
