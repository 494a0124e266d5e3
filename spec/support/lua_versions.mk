# The specs on Lua 5.5, and the sources of Lua and of the C modules that busted and the tools need. Debian has those
# modules only as binaries for Lua 5.4 on Linux, so the other targets compile them from its source packages.
LUA55_PREFIX ?= .tools/lua55
SOURCE_PREFIX ?= .tools/sources
SOURCE_STAMP = $(SOURCE_PREFIX)/fetched
LUA_SOURCE_DIRECTORY = $(SOURCE_PREFIX)/lua5.4/src
DEBIAN_LUA_DIRECTORY := /usr/share/lua/5.4

# Two of the modules test for Lua 5.4 at most, and compile unchanged on 5.5 once that test is widened.
$(SOURCE_STAMP):
	scripts/dev/setup.sh bzip2 xz-utils
	scripts/dev/fetch_sources.sh $(SOURCE_PREFIX) lua5.4 lua-filesystem lua-system lua-term lua-cjson lua-yaml
	sed -i 's/ && LUA_VERSION_NUM <= 504//' $(SOURCE_PREFIX)/lua-filesystem/src/lfs.c
	sed -i 's/LUA_VERSION_NUM == 502/LUA_VERSION_NUM >= 502/' $(SOURCE_PREFIX)/lua-yaml/ext/yaml/lyaml.h
	@touch $@

$(LUA55_PREFIX)/bin/lua:
	micromamba create -y -q -p $(abspath $(LUA55_PREFIX)) -c conda-forge lua=5.5

MODULE_ARGUMENTS_lfs := lua-filesystem/src/lfs.c
MODULE_ARGUMENTS_system/core := lua-system/src/*.c
MODULE_ARGUMENTS_term/core := lua-term/core.c
MODULE_ARGUMENTS_cjson := $(addprefix lua-cjson/,lua_cjson.c strbuf.c fpconv.c)
MODULE_ARGUMENTS_yaml := lua-yaml/ext/yaml/*.c -Ilua-yaml/ext/yaml -DVERSION='"6"' -lyaml

$(BUILD)/modules/%.so: $(SOURCE_STAMP)
	@mkdir -p $(@D)
	cd $(SOURCE_PREFIX) && $(CC) -std=gnu11 -O1 -w -fPIC -shared $(LUA_CFLAGS) $(MODULE_ARGUMENTS_$*) -o $(abspath $@)

.PHONY: test-lua55 test-with-modules

LUA55_SPEC = $(SPEC)
LUA55 = $(abspath $(LUA55_PREFIX))

# make test-lua55 [LUA55_SPEC=spec/memory]
test-lua55: $(LUA55_PREFIX)/bin/lua $(SOURCE_STAMP)
	scripts/dev/setup.sh libyaml-dev
	@mkdir -p $(BUILD)/lua55/lib && ln -sf $(LUA55)/lib/liblua.so* $(BUILD)/lua55/lib
	$(MAKE) test-with-modules BUILD=$(BUILD)/lua55 SPEC='$(LUA55_SPEC)' LUA=$(LUA55)/bin/lua \
	  LUA_CFLAGS='-I$(LUA55)/include -include $(abspath spec/support/lua55.h)' LUA_CXX_LIBS='$$(LUA_LIBS)' \
	  LUA_LIBS='-L$(abspath $(BUILD))/lua55/lib -Wl,-rpath,$(abspath $(BUILD))/lua55/lib -llua'

test-with-modules: $(patsubst %,$(BUILD)/modules/%.so,lfs system/core term/core cjson yaml)
	$(LUA) scripts/dev/port_to_lua55.lua $(DEBIAN_LUA_DIRECTORY) $(BUILD)/modules
	LUA_PATH='$(subst @,$(abspath $(BUILD))/modules,@/?.lua;@/?/init.lua;;)' LUA_CPATH='$(abspath $(BUILD))/modules/?.so' \
	  $(MAKE) test
