# make windows: cross-compiles for Windows x86-64, into build/windows/package. make test-windows: runs the specs
# on that build under Wine. See docs/install.md.
MINGW_PREFIX ?= .tools/mingw
MINGW = $(abspath $(MINGW_PREFIX))/bin/x86_64-w64-mingw32-
WINDOWS_BUILD = $(BUILD)/windows
# The Lua DLL that the outputs import. By default it is built from source.
WINDOWS_LUA_DLL ?= $(WINDOWS_BUILD)/lua54.dll
WINDOWS_LUA_INCLUDE ?= $(LUA_SOURCE_DIRECTORY)

ifeq ($(PLATFORM),posix)

.PHONY: windows test-windows

WINDOWS_VARIABLES = PLATFORM=windows BUILD=$(WINDOWS_BUILD) WINDOWS_BUILD=$(WINDOWS_BUILD) CC=$(MINGW)gcc \
  AR=$(MINGW)ar OPENCL_CFLAGS='-isystem $(WINDOWS_BUILD)/include' LUA_CFLAGS=-I$(abspath $(WINDOWS_LUA_INCLUDE)) \
  LUA_LIBS=$(abspath $(WINDOWS_LUA_DLL))

$(MINGW)gcc:
	micromamba create -y -q -p $(abspath $(MINGW_PREFIX)) -c conda-forge gcc_impl_win-64

# The links show the compiler these portable headers, and none of the host's others.
windows: $(MINGW)gcc $(SOURCE_STAMP)
	@scripts/dev/setup.sh llvm
	@mkdir -p $(WINDOWS_BUILD)/include && ln -sf $(addprefix /usr/include/,CL stb xxhash.h) $(WINDOWS_BUILD)/include
	$(MAKE) $(WINDOWS_VARIABLES) package

# The omitted specs need POSIX signals, /proc or Linux builds of the library.
WINDOWS_SPEC = spec/windows spec/os/exit_spec.lua $(filter-out spec/stress spec/os,$(SPEC))

test-windows: windows
	@scripts/dev/setup.sh wine wine64 clang lld
	$(MAKE) $(WINDOWS_VARIABLES) wine-tools
	@BUILD=$(WINDOWS_BUILD) scripts/windows/test.sh $(WINDOWS_SPEC)

else

.PHONY: package wine-tools

LIBRARY_CFLAGS = -Isrc $(LUA_CFLAGS) -fexceptions -DTYCHO_BUILD_SHARED
# The outputs need only Windows' own DLLs and Lua's.
LIBS = -static -pthread
LUA_LIBRARY_SOURCES = $(filter-out %/lua.c %/luac.c,$(wildcard $(LUA_SOURCE_DIRECTORY)/*.c))

$(BUILD)/lua54.dll:
	$(CC) -O2 -s -shared -static -DLUA_BUILD_AS_DLL $(LUA_LIBRARY_SOURCES) -o $@

$(BUILD)/tycho.dll: $(OBJECTS) $(WINDOWS_LUA_DLL)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $^ $(LIBS) -o $@

$(BUILD)/manifest.o: src/os/executable/windows/tycho.manifest
	echo '1 24 "$<"' | $(MINGW)windres --preprocessor=cat -o $@

$(BUILD)/tycho.exe: $(CLI_OBJECTS) $(BUILD)/manifest.o $(OBJECTS) $(WINDOWS_LUA_DLL)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--stack,8388608 $^ $(LIBS) -o $@

# llvm-dlltool writes Microsoft's format of import library, which MinGW's linker also reads.
$(BUILD)/%.lib: $(BUILD)/%.dll
	{ echo EXPORTS; $(MINGW)objdump -p $< | sed -n '/Name Pointer\] Table/,/^$$/s/^\t\[.* //p'; } >$@.def
	llvm-dlltool -m i386:x86-64 -D $(<F) -d $@.def -l $@

package: $(BUILD)/tycho.exe $(BUILD)/tycho.dll $(BUILD)/tycho.lib $(BUILD)/lua54.lib $(CMAKE_PACKAGE)
	install -D -t $(BUILD)/package/bin $(BUILD)/tycho.exe $(BUILD)/tycho.dll $(WINDOWS_LUA_DLL)
	$(MINGW)strip $(BUILD)/package/bin/tycho.*
	install -D -m 644 -t $(BUILD)/package/lib $(BUILD)/tycho.lib $(BUILD)/lua54.lib
	install -D -m 644 -t $(BUILD)/package/lib/cmake/tycho $(CMAKE_PACKAGE)
	install -D -m 644 -t $(BUILD)/package/include src/tycho.h \
	  $(addprefix $(WINDOWS_LUA_INCLUDE)/,lua.h luaconf.h lualib.h lauxlib.h lua.hpp)

$(BUILD)/lua.exe: $(BUILD)/manifest.o $(WINDOWS_LUA_DLL)
	$(CC) -O2 -static $(LUA_SOURCE_DIRECTORY)/lua.c $^ -o $@

$(BUILD)/modules/%.dll: $(WINDOWS_LUA_DLL)
	@mkdir -p $(@D)
	cd $(SOURCE_PREFIX) && $(CC) -std=gnu11 -O1 -w -shared -static $(LUA_CFLAGS) $(MODULE_ARGUMENTS_$*) $(LUA_LIBS) \
	  -o $(abspath $@)

# Clang in MSVC mode and LLVM's clone of link.exe stand in for Microsoft's tools. Their C library is not available,
# so the program has none, and MinGW's signal.h is replaced by the one type that tycho.h uses.
$(BUILD)/msvc_host.exe: spec/windows/msvc_host.c src/tycho.h $(BUILD)/tycho.lib $(BUILD)/lua54.lib
	@mkdir -p $(BUILD)/msvc && echo 'typedef int sig_atomic_t;' >$(BUILD)/msvc/signal.h
	clang --target=x86_64-pc-windows-msvc -std=c11 -pedantic -Wall -Werror -I$(BUILD)/msvc -Isrc -c $< -o $@.obj
	lld-link /nodefaultlib /entry:run_host /subsystem:console $@.obj $(filter %.lib,$^) /out:$@

wine-tools: $(BUILD)/lua.exe $(BUILD)/msvc_host.exe $(patsubst %,$(BUILD)/modules/%.dll,lfs system/core term/core cjson)

endif
