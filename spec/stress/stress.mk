SPEC_TOOLS += $(BUILD)/spec/fault_host

# Every OpenCL function that the library calls is wrapped, so a new one fails to compile until fault_host.c wraps it.
$(BUILD)/spec/fault_host: spec/stress/fault_host.c $(BUILD)/libtycho.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LUA_CFLAGS) -Isrc $^ $(LIBS) $(LUA_LIBS) -o $@ \
	  $(patsubst %,-Xlinker --wrap=%,malloc calloc aligned_alloc strdup realloc free pthread_create dlsym)

# The long runs, which take about two hours.
.PHONY: stress
stress:
	ROUNDS=1000000 $(MAKE) test SPEC=spec/stress/fault_spec.lua
	ROUNDS=1000000 $(MAKE) sanitize SPEC=spec/stress/misuse_spec.lua
	ROUNDS=20000 $(MAKE) test SPEC=spec/fuzz
	ROUNDS=5000 $(MAKE) test SPEC=spec/program/bounds/oracle_spec.lua
	ROUNDS=500 $(MAKE) test SPEC="spec/os/exit_spec.lua spec/stress/cache_spec.lua"
	ROUNDS=1 $(MAKE) test SPEC="spec/array/limits_spec.lua spec/array/matrix.lua"
