# SPDX-License-Identifier: GPL-2.0-only
# KERNEL_SOURCE is a Linux source tree, or the part that "make test" caches.
KERNEL_SOURCE ?= $(or $(YESDEV_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/yesdev)/source
selftests := $(KERNEL_SOURCE)/tools/testing/selftests
override OUTPUT := $(abspath ../build)
$(shell mkdir -p $(OUTPUT)/guest)

CFLAGS += -O1 -g -Wall -I.. -I. -isystem $(selftests) -D_FILE_OFFSET_BITS=64
LDLIBS += -pthread
LOCAL_HDRS := $(wildcard *.h guest/*.h ../*.h)

# Those in guest/ unload the module or change the machine; only tests/run starts them.
TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
TEST_GEN_PROGS_EXTENDED := $(basename $(wildcard guest/*_test.c)) readme_example
TEST_PROGS := $(wildcard *_test.sh)

include $(selftests)/lib.mk

$(TEST_GEN_PROGS) $(filter %_test,$(TEST_GEN_PROGS_EXTENDED)): $(OUTPUT)/support.o \
	$(OUTPUT)/program.o

$(OUTPUT)/io_uring_test: LDLIBS += -luring

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

$(OUTPUT)/readme_example: ../README.md
	sed -n '/^```c$$/,/^```$$/{/^```/!p}' $< | $(CC) -Wall $(USERCFLAGS) -x c - -o $@
