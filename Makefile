# Builds and installs the parser as a C library. `make wasm` builds it for web-tree-sitter.

NAME := tree-sitter-ptx
VERSION := $(shell sed -n 's/^ *"version": "\(.*\)",/\1/p' tree-sitter.json)
# Grammar libraries are versioned by the parser ABI that a runtime must support.
ABI := $(shell sed -n 's/^.define LANGUAGE_VERSION //p' src/parser.c)
SOVERSION := $(ABI).$(firstword $(subst ., ,$(VERSION)))

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
CFLAGS ?= -O2
CLANG ?= clang

ifeq ($(shell uname),Darwin)
SHARED := lib$(NAME).dylib
SONAME := lib$(NAME).$(SOVERSION).dylib
SHARED_FLAGS = -dynamiclib -install_name '$(LIBDIR)/$(SONAME)'
else
SHARED := lib$(NAME).so
SONAME := $(SHARED).$(SOVERSION)
SHARED_FLAGS = -shared -Wl,-soname,$(SONAME)
endif

QUERYDIR = $(DATADIR)/tree-sitter/queries/ptx
SOURCES := src/parser.c src/tree_sitter/parser.h

.PHONY: all wasm install uninstall clean
all: lib$(NAME).a $(SHARED)
wasm: $(NAME).wasm

parser.o: $(SOURCES)
	$(CC) -std=c11 -fPIC -Isrc $(CPPFLAGS) $(CFLAGS) -c $< -o $@

lib$(NAME).a: parser.o
	$(AR) rcs $@ $^

$(SHARED): parser.o
	$(CC) $(SHARED_FLAGS) $(LDFLAGS) $^ -o $@

# The parser calls nothing, and wants only NULL and size_t from <stdlib.h>. So clang and wasm-ld
# are enough, without a C library for wasm.
$(NAME).wasm: $(SOURCES)
	mkdir -p build/wasm
	echo '#include <stddef.h>' >build/wasm/stdlib.h
	$(CLANG) --target=wasm32-unknown-emscripten -Os -fPIC -ffreestanding -Isrc -Ibuild/wasm -c $< -o build/wasm/parser.o
	wasm-ld --shared --experimental-pic --strip-debug --export=tree_sitter_ptx build/wasm/parser.o -o $@

install: all
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(INCLUDEDIR)/tree_sitter' '$(DESTDIR)$(QUERYDIR)'
	install -m 644 lib$(NAME).a '$(DESTDIR)$(LIBDIR)'
	install -m 755 $(SHARED) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/$(SHARED)'
	install -m 644 bindings/c/tree_sitter/$(NAME).h '$(DESTDIR)$(INCLUDEDIR)/tree_sitter'
	install -m 644 queries/*.scm '$(DESTDIR)$(QUERYDIR)'
	sed -e 's|@CMAKE_INSTALL_FULL_LIBDIR@|$(LIBDIR)|' -e 's|@CMAKE_INSTALL_FULL_INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@PROJECT_NAME@|$(NAME)|' -e 's|@PROJECT_VERSION@|$(VERSION)|' \
		-e 's|@PROJECT_DESCRIPTION@|NVIDIA PTX grammar for tree-sitter|' \
		bindings/c/$(NAME).pc.in >'$(DESTDIR)$(LIBDIR)/pkgconfig/$(NAME).pc'

uninstall:
	$(RM) '$(DESTDIR)$(LIBDIR)/lib$(NAME).a' '$(DESTDIR)$(LIBDIR)/$(SHARED)' '$(DESTDIR)$(LIBDIR)/$(SONAME)' \
		'$(DESTDIR)$(LIBDIR)/pkgconfig/$(NAME).pc' '$(DESTDIR)$(INCLUDEDIR)/tree_sitter/$(NAME).h'
	$(RM) -r '$(DESTDIR)$(QUERYDIR)'

clean:
	$(RM) -r parser.o lib$(NAME).a $(SHARED) $(NAME).wasm build/wasm
