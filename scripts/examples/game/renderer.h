/* Draws a buffer of points and a caption with OpenGL. It does not depend on Tycho. */
#ifndef GAME_RENDERER_H
#define GAME_RENDERER_H

enum { WIDTH = 800, HEIGHT = 450, VERTEX_COUNT = 100500 };

/* An OpenGL context must be current. The functions that can fail leave their error in SDL_GetError. */
[[nodiscard]] bool renderer_open(void);
void renderer_close(void);
/* Returns the name of a new buffer of VERTEX_COUNT black vertices. */
unsigned renderer_create_vertex_buffer(void);
void renderer_set_caption(const char *text);
void renderer_draw_frame(unsigned vertex_buffer);
/* Writes the frame that was just drawn to a BMP file. */
[[nodiscard]] bool renderer_save_frame(const char *path);

#endif
