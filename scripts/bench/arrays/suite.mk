BENCH_PACKAGES += g++ libboost-dev
BENCH_PROGRAMS += $(BUILD)/bench/arrays/with_boost

$(BUILD)/bench/arrays/with_boost: scripts/bench/arrays/with_boost.cpp $(BUILD)/bench/contender.o
	@mkdir -p $(@D)
	$(CXX) -O2 -DNDEBUG $^ $(OPENCL_LIBS) -o $@
