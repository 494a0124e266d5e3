BUILD ?= build
LUA ?= lua5.4
LUA_VERSION = $(shell $(LUA) -e 'io.write(_VERSION:sub(5))')
LUA_CFLAGS ?= $(shell pkg-config --cflags lua$(LUA_VERSION))
LUA_LIBS ?= $(shell pkg-config --libs lua$(LUA_VERSION))
OPENCL_CFLAGS ?=
# Only the specs' and benchmarks' own programs link the OpenCL loader.
OPENCL_LIBS ?= -lOpenCL
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
# GCC 13 knows C23 only as c2x, which later versions take as a synonym.
override CFLAGS += -std=c2x -D_GNU_SOURCE $(WARNINGS) $(OPENCL_CFLAGS) $(EXTRA_CFLAGS)
# -fexceptions lets the errors of a Lua built as C++ pass through.
LIBRARY_CFLAGS = -Isrc $(LUA_CFLAGS) -fPIC -fvisibility=hidden -fno-plt -fexceptions -pthread
LIBS = -lm -pthread
# The driver's threads and the exit handlers outlive lua_close, which would unload the code.
SHARED = -shared -Wl,-z,nodelete

PLATFORM := posix
include sources.mk
list_sources = $(sort $(filter-out $(wildcard $(EXCLUDED_PATTERNS)),$(wildcard $1)))
SOURCES := $(call list_sources,$(LIBRARY_PATTERNS))
EMBEDDED := $(call list_sources,$(EMBEDDED_PATTERNS))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(EXECUTABLE_PATTERNS)))
TOOLS := $(BUILD)/preprocess_cl $(BUILD)/convert_cl_structs

.PHONY: all setup demo docs test sanitize clean
.DELETE_ON_ERROR:

all: $(BUILD)/tycho $(TOOLS) $(BUILD)/tycho.so $(BUILD)/libtycho.so $(BUILD)/libtycho.a

# Fails with one line, instead of a page of syntax errors, if $(CC) does not support C23.
$(BUILD)/compiler-checked:
	@echo 'constexpr bool is_c23 = true; void *pointer = nullptr;' | $(CC) -std=c2x -fsyntax-only -xc - 2>/dev/null || \
	  { echo "Tycho is C23 and needs GCC 13 or newer; '$(CC)' is older or missing, so set CC" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

$(BUILD)/src/%.o: src/%.c | $(BUILD)/compiler-checked
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LIBRARY_CFLAGS) -MMD -MP -c $< -o $@

# stb shifts signed integers past their range.
$(BUILD)/src/base/codec.o: LIBRARY_CFLAGS += -fwrapv -fno-sanitize=undefined

$(BUILD)/embedded.c: scripts/dev/embed.lua $(EMBEDDED)
	@mkdir -p $(@D)
	@$(LUA) $< $@ $(EMBEDDED)

$(BUILD)/embedded.o: $(BUILD)/embedded.c | $(BUILD)/compiler-checked
	$(CC) $(CFLAGS) $(LIBRARY_CFLAGS) -c $< -o $@

$(BUILD)/libtycho.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

# Neither library is linked to Lua: each uses the Lua of the program that loads it.
$(BUILD)/tycho.so $(BUILD)/libtycho.so: $(OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(SHARED) $^ $(LIBS) -o $@

$(BUILD)/tycho: $(CLI_OBJECTS) $(BUILD)/libtycho.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) $(LUA_LIBS) -ledit -o $@

$(TOOLS): | $(BUILD)/tycho
	ln -sf tycho $@

PACKAGES := gcc make libc6-dev pkg-config lua5.4 liblua5.4-dev ocl-icd-opencl-dev opencl-headers pocl-opencl-icd \
  libxxhash-dev libstb-dev libedit-dev lua-argparse lua-yaml lua-cjson lua-busted
# The programs that some specs compare with or run under.
TEST_PACKAGES := python3-numpy python3-pil clang oclgrind

setup:
	@scripts/dev/setup.sh $(PACKAGES) $(if $(filter test,$(MAKECMDGOALS)),$(TEST_PACKAGES)) \
	  $(if $(filter bench,$(MAKECMDGOALS)),$(BENCH_PACKAGES)) \
	  $(if $(filter lint,$(MAKECMDGOALS)),$(LINT_PACKAGES) $(TEST_PACKAGES) $(BENCH_PACKAGES))

demo: all
	$(BUILD)/tycho scripts/examples/vector_add.lua
	$(BUILD)/tycho scripts/examples/mandelbrot.lua $(BUILD)/mandelbrot.png

docs:
	$(LUA) scripts/dev/reference.lua >docs/reference.md

include spec/support/support.mk spec/interop/embed.mk scripts/bench/bench.mk scripts/dev/lint.mk
include spec/stress/stress.mk spec/support/lua_versions.mk
include scripts/examples/game/game.mk scripts/install/install.mk scripts/windows/windows.mk

# `make -j setup ...` must build nothing until the packages are installed.
$(OBJECTS) $(CLI_OBJECTS) $(BUILD)/embedded.c $(SPEC_TOOLS) $(BUILD)/bench/contender.o $(BUILD)/compiler-checked: \
  | $(filter setup,$(MAKECMDGOALS))

# make test [SPEC=spec/memory] [JOBS=1]. The slowest directory starts first, so that the jobs end together.
SPEC_DIRECTORIES = $(sort $(patsubst %/,%,$(dir $(wildcard spec/*/*_spec.lua))))
SPEC = spec/stress $(wildcard spec/*_spec.lua) $(filter-out spec/stress spec/windows,$(SPEC_DIRECTORIES))
TEST_LUA = $(LUA)

test: all $(SPEC_TOOLS)
	@BUILD=$(BUILD) LUA=$(TEST_LUA) scripts/dev/test.sh $(SPEC)

# Runs the specs with the core's assertions, under AddressSanitizer and UBSan. A stock Lua cannot load such a module,
# so the executable is the interpreter. With intercept_tls_get_addr, the leak check can misread the size of a
# driver's thread-local block and crash.
sanitize:
	ASAN_OPTIONS=allocator_may_return_null=1:verify_asan_link_order=0:intercept_tls_get_addr=0 \
	LSAN_OPTIONS=suppressions=$(abspath scripts/dev/leaks.supp):print_suppressions=0 \
	DRIVER_CACHE_BUILD=$(BUILD) $(MAKE) test BUILD=$(BUILD)/sanitize TEST_LUA=$(BUILD)/sanitize/tycho \
	  EXTRA_CFLAGS='-O1 -DTY_CHECK_INVARIANTS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
