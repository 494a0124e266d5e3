#include "vertex_buffer.h"

#include <CL/cl_gl.h>
#include <string.h>

/* Replaces the context and the queue with ones that share OpenGL's objects, if the driver can create them. */
static bool share_context(void) {
  cl_platform_id platform;
  char extensions[8192] = "";
  CHECK(
      clGetDeviceInfo(bench_device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, nullptr));
  CHECK(clGetDeviceInfo(bench_device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, nullptr));
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                        (cl_context_properties)platform,
                                        CL_GL_CONTEXT_KHR,
                                        (cl_context_properties)eglGetCurrentContext(),
                                        CL_EGL_DISPLAY_KHR,
                                        (cl_context_properties)eglGetCurrentDisplay(),
                                        0};
  cl_context context = strstr(extensions, "cl_khr_gl_sharing")
                           ? clCreateContext(properties, 1, &bench_device, nullptr, nullptr, nullptr)
                           : nullptr;
  if (!context) return false;
  bench_context = context;
  bench_queue = clCreateCommandQueue(context, bench_device, 0, nullptr);
  return true;
}

static void copy_to_gl(cl_mem vertices, size_t bytes) {
  void *mapping = glMapBufferRange(GL_ARRAY_BUFFER, 0, (GLsizeiptr)bytes,
                                   GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
  CHECK(clEnqueueReadBuffer(bench_queue, vertices, CL_TRUE, 0, bytes, mapping, 0, nullptr, nullptr));
  glUnmapBuffer(GL_ARRAY_BUFFER);
}

static void measure_frames(const size_t *arguments) {
  size_t count = arguments[0];
  GLuint name = create_vertex_buffer(count);
  bench_create_context();
  bool is_shared = share_context();
  cl_kernel advance = bench_create_kernel(bench_build_program(""), "advance");
  cl_mem vertices = is_shared ? clCreateFromGLBuffer(bench_context, CL_MEM_READ_WRITE, name, nullptr)
                              : bench_create_buffer(4 * count, 0);
  bench_set_buffer(advance, 0, bench_create_buffer(4 * count, 0));
  bench_set_buffer(advance, 1, vertices);
  while (bench_start_next_round()) {
    if (is_shared) CHECK(clEnqueueAcquireGLObjects(bench_queue, 1, &vertices, 0, nullptr, nullptr));
    CHECK(clEnqueueNDRangeKernel(bench_queue, advance, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
    if (is_shared)
      CHECK(clEnqueueReleaseGLObjects(bench_queue, 1, &vertices, 0, nullptr, nullptr));
    else
      copy_to_gl(vertices, count * VERTEX_BYTES);
    CHECK(clFinish(bench_queue));
    glFinish();
  }
  send_vertices(count);
}

int main(void) { return bench_serve_requests((bench_function[]){{"frames", measure_frames}, {0}}); }
