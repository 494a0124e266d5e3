# Here Tycho's contender is an engine in C, which runs frames.lua.
$(BUILD)/bench/embedding/with_tycho: scripts/bench/embedding/with_tycho.c $(BUILD)/bench/contender.o \
  $(BUILD)/libtycho.a scripts/bench/embedding/frames.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $(filter-out %.h,$^) $(LIBS) $(BENCH_LIBS) -o $@

$(BUILD)/bench/embedding/with_c: scripts/bench/embedding/frames.h
