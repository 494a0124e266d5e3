#include "renderer.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <SDL2/SDL.h>
#include <SDL2/SDL_test_font.h>
#include <stddef.h>

enum { MARGIN = 8, LINE_HEIGHT = 12, POINT_SIZE = 2 };

typedef struct {
  float x, y;
  unsigned char color[4];
} vertex;

static SDL_Surface *caption;
static SDL_Renderer *caption_renderer;
static int caption_height;

bool renderer_open(void) {
  glOrtho(0, WIDTH, HEIGHT, 0, -1, 1);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  glPointSize(POINT_SIZE);
  glEnableClientState(GL_VERTEX_ARRAY);
  glEnableClientState(GL_COLOR_ARRAY);
  glWindowPos2i(0, HEIGHT);
  glPixelZoom(1, -1);
  caption = SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 32, SDL_PIXELFORMAT_RGBA32);
  caption_renderer = caption ? SDL_CreateSoftwareRenderer(caption) : nullptr;
  return caption_renderer;
}

void renderer_close(void) {
  SDLTest_CleanupTextDrawing();
  SDL_DestroyRenderer(caption_renderer);
  SDL_FreeSurface(caption);
}

unsigned renderer_create_vertex_buffer(void) {
  static vertex black_vertices[VERTEX_COUNT];
  GLuint name;
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glBufferData(GL_ARRAY_BUFFER, sizeof black_vertices, black_vertices, GL_STREAM_DRAW);
  return name;
}

void renderer_set_caption(const char *text) {
  int x = MARGIN, y = MARGIN;
  SDL_FillRect(caption, &(SDL_Rect){0, 0, WIDTH, caption_height}, 0);
  SDL_SetRenderDrawColor(caption_renderer, 255, 255, 255, 255);
  for (const char *character = text; *character; character++) {
    if (*character == '\n' || x > WIDTH - 2 * MARGIN) {
      x = MARGIN;
      y += LINE_HEIGHT;
    }
    if (*character < ' ' || *character > '~') continue;
    SDLTest_DrawCharacter(caption_renderer, x, y, *character);
    x += FONT_CHARACTER_SIZE;
  }
  SDL_RenderFlush(caption_renderer);
  caption_height = SDL_min(y + LINE_HEIGHT, HEIGHT);
}

void renderer_draw_frame(unsigned vertex_buffer) {
  glClear(GL_COLOR_BUFFER_BIT);
  glBindBuffer(GL_ARRAY_BUFFER, vertex_buffer);
  /* NOLINTBEGIN(performance-no-int-to-ptr): OpenGL takes offsets into a buffer as pointers. */
  glVertexPointer(2, GL_FLOAT, sizeof(vertex), (void *)offsetof(vertex, x));
  glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(vertex), (void *)offsetof(vertex, color));
  /* NOLINTEND(performance-no-int-to-ptr) */
  glDrawArrays(GL_POINTS, 0, VERTEX_COUNT);
  glDrawPixels(WIDTH, caption_height, GL_RGBA, GL_UNSIGNED_BYTE, caption->pixels);
}

bool renderer_save_frame(const char *path) {
  SDL_Surface *copy = SDL_CreateRGBSurfaceWithFormat(0, WIDTH, HEIGHT, 24, SDL_PIXELFORMAT_BGR24);
  for (int y = 0; copy && y < HEIGHT; y++)
    glReadPixels(0, HEIGHT - 1 - y, WIDTH, 1, GL_BGR, GL_UNSIGNED_BYTE,
                 (char *)copy->pixels + (ptrdiff_t)y * copy->pitch);
  bool is_saved = copy && SDL_SaveBMP(copy, path) == 0;
  SDL_FreeSurface(copy);
  return is_saved;
}
