# SPDX-License-Identifier: GPL-2.0-only
# KERNEL_SOURCE is a Linux source tree, or the part that "make test" caches.
KERNEL_SOURCE ?= $(or $(YESDEV_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/yesdev)/source
selftests := $(KERNEL_SOURCE)/tools/testing/selftests
override OUTPUT := $(abspath ../build)
$(shell mkdir -p $(addprefix $(OUTPUT)/,guest debug long))

CFLAGS += -O1 -g -Wall -I. -I.. -I../userspace -isystem $(selftests) -D_FILE_OFFSET_BITS=64
LDLIBS += -pthread
LOCAL_HDRS := $(wildcard *.h guest/*.h ../*.h ../userspace/*/*.h)
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all

TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
TEST_GEN_PROGS_EXTENDED := mangler prompter readme_example socket-relay
TEST_PROGS := $(wildcard *_test.sh)
TEST_FILES := run prompts tap.sh examples.sh released

include $(selftests)/lib.mk

# These unload the module or change the machine, so they are not installed.
guest_tests := $(patsubst %.c,$(OUTPUT)/%,$(wildcard */*_test.c))
all: $(guest_tests)

.PHONY: without-module install-product
without-module: $(filter $(OUTPUT)/yes% %/parsers_test,$(TEST_GEN_PROGS)) \
	$(TEST_GEN_PROGS_EXTENDED)

# The collection carries what it tests, in the folders where a checkout has it.
install: install-product
install-product:
	$(if $(INSTALL_PATH),,$(error set INSTALL_PATH))
	$(MAKE) -C ../userspace
	mkdir -p "$(INSTALL_PATH)"
	rsync -aR .././{README.md,docs/*.md,examples,userspace/{yes*,*/*.1}} "$(INSTALL_PATH)"
install-product: private SHELL := /bin/bash

$(TEST_GEN_PROGS) $(guest_tests): $(OUTPUT)/support.o $(OUTPUT)/program.o

$(OUTPUT)/mangler: $(OUTPUT)/support.o
$(OUTPUT)/fuzz_test $(OUTPUT)/guest/stress_test: $(OUTPUT)/model.o
$(OUTPUT)/fuzz_test $(OUTPUT)/guest/stress_test $(OUTPUT)/io_uring_test: LDLIBS += -luring

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

# The programs' own parsers. The test stands in for lib/cli.c, so that an error does not end it.
parsers := $(wildcard ../userspace/*/options.c) \
	$(addprefix ../userspace/,check/pattern.c feed/answers.c lib/line.c lib/pattern.c lib/size.c)
$(OUTPUT)/parsers_test: $(parsers:../userspace/%.c=$(OUTPUT)/sanitized/%.o)
$(OUTPUT)/parsers_test: LDLIBS += $(SANITIZE)

$(OUTPUT)/sanitized/%.o: ../userspace/%.c Makefile $(wildcard ../*.h ../userspace/*/*.h)
	mkdir -p $(@D)
	$(COMPILE.c) $(SANITIZE) -O0 $< -o $@

$(OUTPUT)/readme_example: ../README.md
	sed -n '/^```c$$/,/^```$$/{/^```/!p}' $< | $(CC) -Wall $(USERCFLAGS) -x c - -o $@

$(OUTPUT)/socket-relay: ../examples/socket-relay.c
	$(CC) -Wall $(USERCFLAGS) $< -o $@
