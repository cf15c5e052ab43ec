# SPDX-License-Identifier: GPL-2.0-only
include ../version.mk

PREFIX ?= /usr/local
LIBEXEC ?= libexec
CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 \
	-Wno-unused-parameter
override CPPFLAGS += -I. -I.. -idirafter lib/no-headers -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DYESDEV_VERSION='"$(YESDEV_VERSION)"'

# Most runs of yes last a millisecond, and a static one starts 1.07x to 1.5x sooner.
STATIC ?= $(if $(filter /%,$(shell $(CC) -print-file-name=libc.a)),-static)

programs := yes yesbench yescheck yesfeed
manuals := $(wildcard */*.1)
objects := $(patsubst %.c,%.o,$(wildcard */*.c */*/*.c))

root = $(DESTDIR)$(PREFIX)
completions = $(root)/share/bash-completion/completions

.PHONY: all install uninstall clean

all: $(programs)

yes: $(filter shim/%,$(objects)) lib/shared.a
yesfeed: $(filter feed/%,$(objects)) lib/shared.a
yescheck: $(filter check/%,$(objects)) lib/shared.a
yesbench: $(filter bench/%,$(objects)) lib/shared.a
yes: override LDFLAGS += $(STATIC)
yesbench: LDLIBS += -lm
yesbench yescheck yesfeed: LDLIBS += -pthread

$(programs):
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

# It runs only in a guest, whose compiler may not be that of the other programs.
paths/paths: $(wildcard paths/*.[ch] lib/*.h) \
	$(patsubst %,lib/%.c,child cli device io json line proc_number tcp_pair)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(filter %.c,$^) -luring -lm -pthread -o $@

# This is the only file in its guest, so it is static.
scenarios/server: $(wildcard scenarios/*.[ch] lib/*.h) lib/child.c lib/cli.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(filter %.c,$^) -static -pthread -o $@

# An archive, so that each program links only what it uses.
lib/shared.a: $(filter lib/% stream/%,$(objects))
	$(RM) $@
	$(AR) rcs $@ $^

bench/measure/jobs.o: bench/measure/jobs.sh bench/measure/jobs.exp
$(objects): $(wildcard ../*.h */*.h */*/*.h) ../dkms.conf Makefile

# It is "yes" only in a folder that a user must put on PATH.
install: all
	umask 022; mkdir -p "$(root)/bin" "$(root)/$(LIBEXEC)/yesdev" "$(root)/include" \
		"$(root)/share/man/man1" "$(root)/share/man/man4" "$(completions)"
	install yes "$(root)/bin/fastyes"
	install yesbench yescheck yesfeed "$(root)/bin"
	ln -sf ../../bin/fastyes "$(root)/$(LIBEXEC)/yesdev/yes"
	install -m 644 ../yesdev.h "$(root)/include"
	install -m 644 $(manuals) "$(root)/share/man/man1"
	install -m 644 ../docs/yesdev.4 "$(root)/share/man/man4"
	for name in yesbench yescheck yesfeed; do \
		install -m 644 completion.bash "$(completions)/$$name" || exit; \
	done

uninstall:
	$(RM) $(foreach name,yesbench yescheck yesfeed,"$(completions)/$(name)")
	$(RM) $(foreach name,fastyes yesbench yescheck yesfeed, \
		"$(root)/bin/$(name)" "$(root)/share/man/man1/$(name).1")
	$(RM) -r "$(root)/$(LIBEXEC)/yesdev"
	$(RM) "$(root)/include/yesdev.h" "$(root)/share/man/man4/yesdev.4"

clean:
	$(RM) $(programs) paths/paths scenarios/server $(objects) lib/shared.a
