/* The part of OpenGL 3.1 that Tycho uses. The embedder supplies the functions, so nothing links OpenGL or
 * includes its headers. */
#ifndef TY_INTEROP_GL_FUNCTIONS_H
#define TY_INTEROP_GL_FUNCTIONS_H

#include "runtime/runtime.h"

#ifdef _WIN32
#define TY_GL_CALL __stdcall
#else
#define TY_GL_CALL
#endif

#define TY_GL_FUNCTIONS(X)                                                                                   \
  X(void, glBindBuffer, unsigned target, unsigned name)                                                      \
  X(void, glBindTexture, unsigned target, unsigned name)                                                     \
  X(void, glFinish, void)                                                                                    \
  X(void, glGetBufferParameteriv, unsigned target, unsigned parameter, int *value)                           \
  X(void, glGetIntegerv, unsigned parameter, int *value)                                                     \
  X(void, glGetTexImage, unsigned target, int level, unsigned format, unsigned type, void *pixels)           \
  X(void, glGetTexLevelParameteriv, unsigned target, int level, unsigned parameter, int *value)              \
  X(unsigned char, glIsBuffer, unsigned name)                                                                \
  X(unsigned char, glIsTexture, unsigned name)                                                               \
  X(void *, glMapBufferRange, unsigned target, intptr_t offset, ptrdiff_t bytes, unsigned access)            \
  X(void, glPixelStorei, unsigned parameter, int value)                                                      \
  X(void, glTexSubImage2D, unsigned target, int level, int x, int y, int width, int height, unsigned format, \
    unsigned type, const void *pixels)                                                                       \
  X(unsigned char, glUnmapBuffer, unsigned target)

typedef struct {
#define TY_DECLARE_GL_FUNCTION(result, name, ...) result(TY_GL_CALL *name)(__VA_ARGS__);
  TY_GL_FUNCTIONS(TY_DECLARE_GL_FUNCTION)
#undef TY_DECLARE_GL_FUNCTION
} ty_gl_functions;

enum {
  TY_GL_TEXTURE_2D = 0x0DE1,
  TY_GL_TEXTURE_BINDING_2D = 0x8069,
  TY_GL_TEXTURE_WIDTH = 0x1000,
  TY_GL_TEXTURE_HEIGHT = 0x1001,
  TY_GL_TEXTURE_INTERNAL_FORMAT = 0x1003,
  TY_GL_COPY_WRITE_BUFFER = 0x8F37, /* both the target and the query of its binding */
  TY_GL_BUFFER_SIZE = 0x8764,
  TY_GL_MAP_READ_BIT = 0x1,
  TY_GL_MAP_WRITE_BIT = 0x2,
  TY_GL_MAP_INVALIDATE_BUFFER_BIT = 0x8,
  TY_GL_PIXEL_PACK_BUFFER = 0x88EB,
  TY_GL_PIXEL_UNPACK_BUFFER = 0x88EC,
  TY_GL_PIXEL_PACK_BUFFER_BINDING = 0x88ED,
  TY_GL_PIXEL_UNPACK_BUFFER_BINDING = 0x88EF,
  /* Each of these is followed by LSB_FIRST, ROW_LENGTH, SKIP_ROWS, SKIP_PIXELS and ALIGNMENT. */
  TY_GL_UNPACK_SWAP_BYTES = 0x0CF0,
  TY_GL_PACK_SWAP_BYTES = 0x0D00,
};

#endif
