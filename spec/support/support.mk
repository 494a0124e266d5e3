# C helpers of the specs: Lua modules, loaded as spec.shim, spec.signals and spec.pty.
SUPPORT_MODULES := $(BUILD)/spec/shim.so $(BUILD)/spec/signals.so $(BUILD)/spec/pty.so
SPEC_TOOLS += $(SUPPORT_MODULES)

# The shim is preloaded, so it brings the loader with it and binds Lua's functions only when they are called.
$(BUILD)/spec/shim.so: SUPPORT_LIBS = -Wl,--no-as-needed $(OPENCL_LIBS) -Wl,-z,lazy
$(BUILD)/spec/shim.so: spec/support/mock.c spec/support/mock.h

$(SUPPORT_MODULES): $(BUILD)/spec/%.so: spec/support/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -fPIC -fvisibility=default -shared -pthread -Wl,-z,nodelete -o $@ \
	  $(filter %.c,$^) $(SUPPORT_LIBS) -ldl

# The module again, counting the basic blocks that it executes, for spec/os/scaling_spec.lua.
COUNTED_OBJECTS := $(SOURCES:%.c=$(BUILD)/spec/counted/%.o)
SPEC_TOOLS += $(BUILD)/spec/counted.so

$(BUILD)/spec/counted/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LIBRARY_CFLAGS) -O0 -g0 -fsanitize-coverage=trace-pc -MMD -MP -c $< -o $@

$(BUILD)/spec/counted.so: spec/support/block_counter.c $(COUNTED_OBJECTS) $(BUILD)/embedded.o
	@$(CC) $(CFLAGS) $(LUA_CFLAGS) $(LDFLAGS) -fPIC -fvisibility=default $(SHARED) $^ $(LIBS) -o $@

-include $(COUNTED_OBJECTS:.o=.d)

include spec/support/drivers.mk
