# make install, uninstall, dist, check-install and check-cmake; see docs/install.md.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
LUA_MODULE_DIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)

VERSION := $(shell sed -n 's/.*define TYCHO_VERSION "\(.*\)"/\1/p' src/tycho.h)
# Increment the soname's number when a change to tycho.h breaks the ABI.
SONAME := libtycho.so.0
ARCHIVE := $(BUILD)/tycho-$(VERSION).tar.gz
ROCKSPEC := $(BUILD)/tycho-$(VERSION)-1.rockspec
CMAKE_PACKAGE := $(BUILD)/tycho-config.cmake $(BUILD)/tycho-config-version.cmake
TOOL_NAMES := $(notdir $(TOOLS))
DEFINITIONS := $(filter-out lua/meta/core.lua,$(wildcard lua/meta/*.lua))

$(BUILD)/libtycho.so: SHARED += -Wl,-soname,$(SONAME)

# The soname link lets a program load the library from the build directory.
all: $(BUILD)/$(SONAME)
$(BUILD)/$(SONAME): | $(BUILD)/libtycho.so
	ln -sf libtycho.so $@

quoted = '$(subst ','\'',$1)'
# $(call staged,DIRECTORY[,NAMES]) gives DIRECTORY, or the files NAMES in it, under DESTDIR and quoted for the shell.
staged = $(if $2,$(foreach name,$2,$(call quoted,$(DESTDIR)$1/$(name))),$(call quoted,$(DESTDIR)$1))

.PHONY: install install-module uninstall dist check-install check-cmake $(BUILD)/tycho.pc $(CMAKE_PACKAGE)

$(BUILD)/tycho.pc: scripts/install/tycho.pc.in
	@mkdir -p $(@D)
	@rm -f $@
	@printf '%s\n' $(call quoted,libdir=$(LIBDIR)) $(call quoted,includedir=$(INCLUDEDIR)) \
	  | sed 's/[ "#'\'']/\\&/g' >$@
	@printf '%s\n' version=$(VERSION) $(call quoted,needs=$(LIBS)) | cat - $< >>$@

$(CMAKE_PACKAGE): $(BUILD)/%: cmake/%.in
	@mkdir -p $(@D)
	@rm -f $@
	@sed -e 's/@VERSION@/$(VERSION)/; s/@LUA_VERSION@/$(LUA_VERSION)/' -e "s|@RELATIVE_INCLUDE_DIRECTORY@|$$(realpath -ms \
	  --relative-to=$(call quoted,$(LIBDIR)) $(call quoted,$(INCLUDEDIR)) | sed 's/[|&]/\\&/g')|" $< >$@

install-module: $(BUILD)/tycho.so
	install -D -m 755 -t $(call staged,$(LUA_MODULE_DIR)) $<

install: all install-module $(BUILD)/tycho.pc $(CMAKE_PACKAGE)
	install -D -m 755 -t $(call staged,$(BINDIR)) $(BUILD)/tycho
	install -D -m 755 $(BUILD)/libtycho.so $(call staged,$(LIBDIR),libtycho.so.$(VERSION))
	install -m 644 -t $(call staged,$(LIBDIR)) $(BUILD)/libtycho.a
	install -D -m 644 -t $(call staged,$(LIBDIR)/pkgconfig) $(BUILD)/tycho.pc
	install -D -m 644 -t $(call staged,$(LIBDIR)/cmake/tycho) $(CMAKE_PACKAGE)
	install -D -m 644 -t $(call staged,$(INCLUDEDIR)) src/tycho.h
	install -D -m 644 -t $(call staged,$(DATADIR)/tycho/meta) $(DEFINITIONS)
	install -D -m 644 -t $(call staged,$(MANDIR)/man1) docs/tycho.1
	ln -sf libtycho.so.$(VERSION) $(call staged,$(LIBDIR),$(SONAME))
	ln -sf $(SONAME) $(call staged,$(LIBDIR),libtycho.so)
	for name in $(TOOL_NAMES); do \
	  ln -sf tycho $(call staged,$(BINDIR))/$$name && ln -sf tycho.1 $(call staged,$(MANDIR))/man1/$$name.1 || exit; \
	done

uninstall:
	rm -f $(call staged,$(BINDIR),tycho $(TOOL_NAMES)) $(call staged,$(LUA_MODULE_DIR),tycho.so)
	rm -f $(call staged,$(LIBDIR),libtycho.a libtycho.so $(SONAME) libtycho.so.$(VERSION) pkgconfig/tycho.pc)
	rm -f $(call staged,$(INCLUDEDIR),tycho.h) $(call staged,$(MANDIR)/man1,tycho.1 $(TOOL_NAMES:=.1))
	rm -f $(call staged,$(DATADIR)/tycho/meta,$(notdir $(DEFINITIONS)))
	rm -f $(call staged,$(LIBDIR)/cmake/tycho,$(notdir $(CMAKE_PACKAGE)))
	for directory in $(call staged,$(DATADIR),tycho/meta tycho) $(call staged,$(LIBDIR),cmake/tycho); do \
	  [ ! -d "$$directory" ] || rmdir --ignore-fail-on-non-empty "$$directory"; \
	done

# Archives the last commit, without uncommitted changes, and writes a rockspec whose source is that archive.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=tycho-$(VERSION)/ -o $(ARCHIVE) HEAD
	sed -e 's/^version = .*/version = "$(VERSION)-1"/' \
	  -e 's|^source = .*|source = { url = "file://$(abspath $(ARCHIVE))" }|' tycho-scm-1.rockspec >$(ROCKSPEC)

check-install: dist
	+scripts/install/check.sh $(abspath $(ARCHIVE)) $(call quoted,file://$(CURDIR)) $(abspath $(ROCKSPEC))

check-cmake: all $(SOURCE_STAMP)
	@$(MAKE) -s install PREFIX=$(abspath $(BUILD))/prefix
	spec/cmake/check.sh $(abspath $(LUA_SOURCE_DIRECTORY)) $(abspath $(BUILD))/prefix
