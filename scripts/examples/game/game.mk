# make game: builds and plays the example, which uses SDL2 and OpenGL. SDL2_test, which comes with SDL2, has the font.
SPEC_TOOLS += $(BUILD)/game
TEST_PACKAGES += libsdl2-dev
SDL_LIBS ?= -lSDL2_test $(shell pkg-config --libs sdl2)

.PHONY: game
game: $(BUILD)/game
	$< scripts/examples/game/sparks.lua

$(BUILD)/game: $(wildcard scripts/examples/game/*.[ch]) $(BUILD)/libtycho.a
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $(LDFLAGS) $(filter-out %.h,$^) $(LIBS) $(LUA_LIBS) $(SDL_LIBS) \
	  $(GL_LIBS) -o $@
