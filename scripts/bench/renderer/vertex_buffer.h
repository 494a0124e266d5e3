/* The OpenGL side that both contenders share. */
#ifndef BENCH_VERTEX_BUFFER_H
#define BENCH_VERTEX_BUFFER_H

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include "../../../spec/interop/egl_context.h"
#include "../harness/contender.h"

enum { VERTEX_BYTES = 4 * sizeof(float) };

/* Returns the name of a new buffer of `count` vertices, which stays bound to GL_ARRAY_BUFFER. */
static GLuint create_vertex_buffer(size_t count) {
  if (!eglGetCurrentContext() && !create_egl_context()) bench_check_status(-1, "creating an OpenGL context");
  GLuint name;
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * VERTEX_BYTES), nullptr, GL_STREAM_DRAW);
  return name;
}

static void send_vertices(size_t count) {
  void *vertices = bench_allocate(count * VERTEX_BYTES);
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, (GLsizeiptr)(count * VERTEX_BYTES), vertices);
  bench_send_result(vertices, count * VERTEX_BYTES);
}

#endif
