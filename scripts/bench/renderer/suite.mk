# Both contenders are C programs with an OpenGL context.
BENCH_PACKAGES += $(GL_PACKAGES)

$(addprefix $(BUILD)/bench/renderer/,with_c with_tycho): $(BUILD)/bench/%: scripts/bench/%.c \
  $(BUILD)/bench/contender.o $(BUILD)/libtycho.a scripts/bench/renderer/vertex_buffer.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $(filter-out %.h,$^) $(LIBS) $(BENCH_LIBS) $(GL_LIBS) -o $@
