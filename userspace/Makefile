# SPDX-License-Identifier: GPL-2.0-only
include ../version.mk

CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 \
	-Wno-unused-parameter
override CPPFLAGS += -I.. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DYESDEV_VERSION='"$(YESDEV_VERSION)"'

programs := yes yesbench yesfeed
objects := $(patsubst %.c,%.o,$(wildcard *.c bench/*.c))

.PHONY: all clean

all: $(programs)

yes: yes.o batch.o line.o cli.o
yesfeed: yesfeed.o feed.o size.o line.o cli.o
yesbench: $(filter bench/%,$(objects)) batch.o size.o line.o cli.o
yesbench: LDLIBS += -lm

$(programs):
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(objects): $(wildcard ../*.h *.h bench/*.h) ../dkms.conf Makefile

clean:
	$(RM) $(programs) $(objects)
