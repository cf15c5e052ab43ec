# SPDX-License-Identifier: GPL-2.0-only
# KERNEL_SOURCE is a Linux source tree, or the part that "make test" caches.
KERNEL_SOURCE ?= $(or $(YESDEV_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/yesdev)/source
selftests := $(KERNEL_SOURCE)/tools/testing/selftests
override OUTPUT := $(abspath ../build)
$(shell mkdir -p $(addprefix $(OUTPUT)/,guest debug long))

CFLAGS += -O1 -g -Wall -I.. -I. -isystem $(selftests) -D_FILE_OFFSET_BITS=64
LDLIBS += -pthread
LOCAL_HDRS := $(wildcard *.h guest/*.h ../*.h)
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all

# Those in folders unload the module or change the machine; only tests/run starts them.
TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
TEST_GEN_PROGS_EXTENDED := $(basename $(wildcard */*_test.c)) readme_example
TEST_PROGS := $(wildcard *_test.sh)

include $(selftests)/lib.mk
include ../version.mk

$(TEST_GEN_PROGS) $(filter %_test,$(TEST_GEN_PROGS_EXTENDED)): $(OUTPUT)/support.o \
	$(OUTPUT)/program.o

$(OUTPUT)/fuzz_test $(OUTPUT)/guest/stress_test: $(OUTPUT)/model.o
$(OUTPUT)/fuzz_test $(OUTPUT)/guest/stress_test $(OUTPUT)/io_uring_test: LDLIBS += -luring

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

# The programs themselves, with the names that would clash changed. The test stands in for
# cli.c and feed.c.
clashes := allocate fork_child isolate_mounts make_pipe
sources := $(filter-out %/cli.c %/feed.c,$(wildcard ../userspace/*.c ../userspace/bench/*.c))
$(OUTPUT)/parsers_test: $(sources:../userspace/%.c=$(OUTPUT)/sanitized/%.o)
$(OUTPUT)/parsers_test: LDLIBS += $(SANITIZE) -lm

$(OUTPUT)/sanitized/%.o: ../userspace/%.c Makefile $(wildcard ../*.h ../userspace/*.h ../userspace/*/*.h)
	mkdir -p $(@D)
	$(COMPILE.c) $(SANITIZE) -O0 -Dmain=$(subst /,_,$*)_main \
		$(foreach name,$(clashes),-D$(name)=own_$(name)) \
		-DYESDEV_VERSION='"$(YESDEV_VERSION)"' $< -o $@

$(OUTPUT)/readme_example: ../README.md
	sed -n '/^```c$$/,/^```$$/{/^```/!p}' $< | $(CC) -Wall $(USERCFLAGS) -x c - -o $@
