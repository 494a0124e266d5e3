LINT_PREFIX ?= .tools/lint
LUALS := $(LINT_PREFIX)/bin/lua-language-server
GCC13_PREFIX ?= .tools/gcc13
GCC13 := $(GCC13_PREFIX)/bin/x86_64-conda-linux-gnu-gcc
LINT_PACKAGES := clang-format-22 clang-tidy-22 lua-check python3 flake8
C_FILES = $(shell find src spec scripts -name '*.[ch]')
WINDOWS_C_FILES = $(shell find src spec -path '*/windows/*')
TIDY_STAMPS = $(patsubst %,$(BUILD)/lint/%.tidy,$(filter %.c,$(filter-out $(WINDOWS_C_FILES),$(C_FILES))))

.PHONY: lint lint-c lint-lua lint-python check-gcc13 format

lint: lint-c lint-lua lint-python

lint-c: $(TIDY_STAMPS)
	@clang-format-22 --dry-run --Werror $(C_FILES)
	@$(MAKE) -s all $(SPEC_TOOLS:$(BUILD)/%=$(BUILD)/lint/%) bench-programs BUILD=$(BUILD)/lint EXTRA_CFLAGS=-Werror
	python3 scripts/dev/check_layers.py $(BUILD)/lint

# codec.c compiles stb's implementation, and the analyzer must not follow calls into that third-party code.
$(BUILD)/lint/src/base/codec.c.tidy: TIDY_CFLAGS += -Xclang -analyzer-config -Xclang ipa=none

$(BUILD)/lint/%.tidy: % .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	@clang-tidy-22 --quiet $< -- $(CFLAGS) -Isrc $(LUA_CFLAGS:-I%=-isystem %) $(TIDY_CFLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

lint-lua: $(LUALS)
	luacheck --quiet .
	$(LUALS) --check lua --checklevel=Warning --logpath=$(abspath $(BUILD))/lint/luals

lint-python:
	/usr/bin/python3 -m flake8 --max-line-length 120 --extend-ignore E203 scripts spec

# GCC 13 is the oldest supported compiler.
check-gcc13: $(GCC13)
	@$(MAKE) -s all $(SUPPORT_MODULES:$(BUILD)/%=$(BUILD)/gcc13/%) BUILD=$(BUILD)/gcc13 EXTRA_CFLAGS=-Werror \
	  CC='$(abspath $(GCC13)) --sysroot=/ -idirafter /usr/include/x86_64-linux-gnu -B/usr/lib/x86_64-linux-gnu'
	$(BUILD)/gcc13/tycho scripts/examples/vector_add.lua

$(LUALS):
	micromamba create -y -q -p $(abspath $(LINT_PREFIX)) -c conda-forge lua-language-server

$(GCC13):
	micromamba create -y -q -p $(abspath $(GCC13_PREFIX)) -c conda-forge gcc_impl_linux-64=13

format:
	@clang-format-22 -i $(C_FILES)

$(TIDY_STAMPS) lint-c lint-lua lint-python: | $(filter setup,$(MAKECMDGOALS))
