# The host programs of the embedding specs. They link Tycho statically, so that they run from any directory.
EMBED_HOSTS := $(addprefix $(BUILD)/spec/interop/,host threads)
SPEC_TOOLS += $(EMBED_HOSTS) $(BUILD)/spec/interop/cpp_host $(BUILD)/spec/interop/locale/de_DE
TEST_PACKAGES += g++ locales
LUA_CXX_LIBS ?= $(shell pkg-config --libs lua5.4-c++)

$(BUILD)/spec/interop/host: $(wildcard spec/interop/host_*.c) spec/interop/host.h

$(EMBED_HOSTS): $(BUILD)/%: %.c $(BUILD)/libtycho.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $(LDFLAGS) $(filter %.c,$^) $(BUILD)/libtycho.a $(LIBS) $(LUA_LIBS) \
	  -Wl,--as-needed $(OPENCL_LIBS) -o $@

$(BUILD)/spec/interop/cpp_host: spec/interop/cpp_host.cpp $(BUILD)/libtycho.a
	@mkdir -p $(@D)
	$(CXX) -std=c++11 -Wall -Wextra -Wpedantic $(EXTRA_CFLAGS) $(LUA_CFLAGS) -Isrc $(LDFLAGS) $^ $(LIBS) \
	  $(LUA_CXX_LIBS) -o $@

# A locale with a decimal comma, which few machines have installed.
$(BUILD)/spec/interop/locale/de_DE:
	@mkdir -p $(@D)
	localedef -i de_DE -f ISO-8859-1 $@

# Runs the multithreaded specs under ThreadSanitizer.
.PHONY: sanitize-threads
sanitize-threads: $(BUILD)/tycho.so
	$(MAKE) $(BUILD)/tsan/spec/interop/threads BUILD=$(BUILD)/tsan EXTRA_CFLAGS='-O1 -fsanitize=thread'
	THREADS_HOST=$(abspath $(BUILD))/tsan/spec/interop/threads \
	  BUILD=$(BUILD) LUA=$(LUA) scripts/dev/test.sh spec/interop/threads_spec.lua

include spec/interop/gl.mk
