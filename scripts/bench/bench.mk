# make bench [SUITE="launch tasks"] [HOST=executable|module|embedded] [BENCH_FLAGS=...]; see README.md here.
PEERS := .tools/peers
PYTHON ?= $(PEERS)/bin/python
HOST := executable

BENCH_HARNESS := scripts/bench/harness
BENCH_PROGRAMS := $(patsubst scripts/%.c,$(BUILD)/%,$(wildcard scripts/bench/*/with_*.c))
# Only a contender that calls Lua gets linked to it, so that the others start as a plain C program would.
BENCH_LIBS = -Wl,--as-needed $(OPENCL_LIBS) $(LUA_LIBS)

-include $(wildcard scripts/bench/*/suite.mk)

.PHONY: bench bench-programs
bench: bench-programs $(filter $(PEERS)/%,$(PYTHON))
	@$(PYTHON) -B scripts/bench/run.py --build $(BUILD) --host $(HOST) $(BENCH_FLAGS) $(SUITE)

bench-programs: $(BUILD)/tycho $(BUILD)/tycho.so $(BUILD)/bench/embedded $(BENCH_PROGRAMS)

$(BUILD)/bench/contender.o: $(BENCH_HARNESS)/contender.c $(BENCH_HARNESS)/contender.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c $< -o $@

$(BUILD)/bench/embedded: $(BENCH_HARNESS)/embedded.c $(BUILD)/libtycho.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $^ $(LIBS) $(LUA_LIBS) -o $@

$(BUILD)/bench/%: scripts/bench/%.c $(BUILD)/bench/contender.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) $^ $(BENCH_LIBS) -o $@

$(PEERS)/bin/python:
	micromamba create -y -p $(abspath $(PEERS)) -c conda-forge python=3.12 pyopencl numpy numexpr mako ocl-icd-system
