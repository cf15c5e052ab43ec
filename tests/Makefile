# SPDX-License-Identifier: GPL-2.0-only
# KERNEL_SOURCE is a Linux source tree, or the part that "make test" caches.
KERNEL_SOURCE ?= $(or $(YESDEV_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/yesdev)/source
selftests := $(KERNEL_SOURCE)/tools/testing/selftests
override OUTPUT := $(abspath ../build)
# Each thing tested has a folder. The installed collection is flat, so no two tests share a name.
subjects := bench check device docs feed lib options paths yes
$(shell mkdir -p $(addprefix $(OUTPUT)/,$(subjects) guest debug long))

CFLAGS += -O1 -g -Wall -I. -Ilib -I.. -I../userspace -isystem $(selftests) -D_FILE_OFFSET_BITS=64
LDLIBS += -pthread
LOCAL_HDRS := $(wildcard */*.h ../*.h ../userspace/*/*.h ../userspace/*/*/*.h)
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
# The programs' objects, for the tests that link them.
UNITS ?= $(OUTPUT)/sanitized

TEST_GEN_PROGS := $(basename $(wildcard $(subjects:=/*_test.c)))
TEST_GEN_PROGS_EXTENDED := check/faulty check/faulty_proxy check/mangler feed/prompter feed/render \
	manual_example repeat socket-relay
TEST_PROGS := $(wildcard $(subjects:=/*_test.sh))
TEST_FILES := run lib/tap.sh bench/released docs/folder.sh feed/prompts feed/recordings

include $(selftests)/lib.mk

# These unload the module or change the machine, so they are not installed.
guest_tests := $(patsubst %.c,$(OUTPUT)/%,$(wildcard $(addsuffix /*_test.c,guest debug long)))
all: $(guest_tests)

# These test the programs' logic, and need no kernel.
units := $(addprefix $(OUTPUT)/,bench/statistics_test options/parsers_test feed/render \
	$(patsubst %,feed/%_test,dialogue property replay waiting))
$(units): LDLIBS += $(SANITIZE)

.PHONY: with-module without-module install-product
with-module: $(filter-out $(units),$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED)) $(guest_tests)
without-module: $(filter-out $(OUTPUT)/device/%,$(TEST_GEN_PROGS)) $(TEST_GEN_PROGS_EXTENDED) \
	$(OUTPUT)/recorder/yesfeed

# The collection carries what it tests, in the folders where a checkout has it.
install: install-product
install-product:
	$(if $(INSTALL_PATH),,$(error set INSTALL_PATH))
	$(MAKE) -C ../userspace
	mkdir -p "$(INSTALL_PATH)"
	rsync -aR .././{README.md,docs/*.{md,4},examples,userspace/{yes*,*/*.1}} "$(INSTALL_PATH)"
install-product: private SHELL := /bin/bash

# The tests make children and sockets, and read /proc, with the programs' own library.
plumbing := lib/child.o lib/proc_number.o lib/tcp_pair.o
support := $(OUTPUT)/lib/support.o $(plumbing:%=$(OUTPUT)/unsanitized/%)
$(filter-out %/plumbing_test,$(TEST_GEN_PROGS)) $(guest_tests): $(support) $(OUTPUT)/lib/program.o

# The coverage build counts the lines that the library's own test reaches.
ifeq ($(SANITIZE),--coverage)
$(OUTPUT)/lib/plumbing_test: $(OUTPUT)/lib/support.o $(plumbing:%=$(UNITS)/%) coverage/flush.c
$(OUTPUT)/lib/plumbing_test: LDLIBS += --coverage -Wl,--wrap=_exit
else
$(OUTPUT)/lib/plumbing_test: $(support)
endif

$(addprefix $(OUTPUT)/check/,faulty faulty_proxy mangler): $(support)
modelled := $(OUTPUT)/device/fuzz_test $(OUTPUT)/guest/stress_test
$(modelled): $(OUTPUT)/device/model.o
$(modelled) $(OUTPUT)/device/io_uring_test $(OUTPUT)/device/sink_test: LDLIBS += -luring

$(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@

# The programs' own parsers. The test stands in for lib/cli.c, so that an error does not end it.
parsers := $(wildcard ../userspace/*/options.c) \
	$(addprefix ../userspace/,check/content/content.c check/content/patterns.c \
		check/content/seeded.c \
		feed/errors.c feed/answer_options.c feed/compare.c feed/term/keys.c feed/text.c \
		lib/line.c lib/pattern.c lib/size.c)
$(OUTPUT)/options/parsers_test: $(parsers:../userspace/%.c=$(UNITS)/%.o)

# The parts of yesfeed that make no system calls.
dialogue := $(addprefix feed/,answer_options choices classify compare dialogue enter errors \
		items marks match names options rules subject text view) \
	$(patsubst ../userspace/%.c,%,$(wildcard ../userspace/feed/*/*.c)) \
	$(addprefix lib/,cli line pattern size)
simulated := $(addprefix $(OUTPUT)/feed/,dialogue_test property_test replay_test)
$(simulated): $(OUTPUT)/feed/player.o
$(simulated) $(OUTPUT)/feed/render: $(dialogue:%=$(UNITS)/%.o)

$(OUTPUT)/feed/waiting_test: $(patsubst %,$(UNITS)/%.o,feed/calls feed/waiting lib/cli \
	lib/processes)

$(OUTPUT)/bench/statistics_test: $(patsubst %,$(UNITS)/%.o,bench/analyse/estimate \
	bench/analyse/statistics lib/cli)
$(OUTPUT)/bench/statistics_test: LDLIBS += -lm

$(OUTPUT)/paths/counters_test: $(patsubst %,$(OUTPUT)/unsanitized/%.o,paths/counters lib/cli \
	lib/device lib/line)

$(OUTPUT)/yes/nap.o: ../userspace/stream/nap.c $(LOCAL_HDRS)
	$(COMPILE.c) $(foreach call,clock_gettime sched_yield usleep,-D$(call)=fake_$(call)) $< -o $@
$(OUTPUT)/yes/nap_test: $(OUTPUT)/yes/nap.o

# The engine, with its system calls renamed to those of yes/injector.c. A sanitizer would make
# the test's many forks too slow, but the coverage build must count the lines that it reaches.
engine_folder := $(if $(filter --coverage,$(SANITIZE)),$(UNITS),$(OUTPUT)/unsanitized)
engine := $(patsubst ../userspace/%.c,%,$(wildcard ../userspace/stream/*.c)) \
	$(addprefix lib/,device io line)
injected := clock_gettime close dup fcntl fcntl64 fstat fstat64 getsockopt ioctl lseek lseek64 \
	malloc open open64 pipe2 poll prctl read sched_yield setsockopt socketpair splice stat \
	stat64 tee usleep vmsplice write writev
# Only the entry point stays global, so that no name collides with one of the tests'.
$(OUTPUT)/yes/engine.o: $(engine:%=$(engine_folder)/%.o) yes/uninjected
	$(CC) -r -nostdlib $(injected:%=-Wl,--wrap=%) $(filter %.o,$^) -o $@.new
	nm --undefined-only --format=posix $@.new >$@.symbols
	if cut -d' ' -f1 $@.symbols | grep -Evxf yes/uninjected >&2; then \
		echo "yes/injector.c must stand in for the engine's calls above." >&2; exit 1; fi
	$$($(CC) -print-prog-name=objcopy) --keep-global-symbol=stream_write \
		--wildcard --keep-global-symbol='__x86.*' $@.new $@
$(OUTPUT)/yes/syscall_faults_test: $(OUTPUT)/yes/engine.o $(OUTPUT)/yes/injector.o \
	$(engine_folder)/lib/cli.o
$(OUTPUT)/yes/syscall_faults_test: LDLIBS += $(filter --coverage,$(SANITIZE)) -lm

$(OUTPUT)/unsanitized/%.o: ../userspace/%.c Makefile $(LOCAL_HDRS)
	mkdir -p $(@D)
	$(COMPILE.c) -U_FORTIFY_SOURCE -DYESDEV_VERSION='""' $< -o $@

# It is yesfeed, with the recorder around three of its functions.
$(OUTPUT)/recorder/yesfeed: $(OUTPUT)/feed/recorder.o ../userspace/yesfeed
	mkdir -p $(@D)
	$(CC) $< $(patsubst %.c,%.o,$(wildcard ../userspace/feed/*.c ../userspace/feed/*/*.c)) \
		../userspace/lib/shared.a $(USERLDFLAGS) -pthread -o $@ \
		-Wl,--wrap=parse_feed_options,--wrap=take_output,--wrap=step

$(OUTPUT)/sanitized/%.o: ../userspace/%.c Makefile $(LOCAL_HDRS)
	mkdir -p $(@D)
	$(COMPILE.c) $(SANITIZE) -O0 -DYESDEV_VERSION='""' $< -o $@

# The program in yesdev(4), where a backslash is written as \e.
$(OUTPUT)/manual_example: ../docs/yesdev.4 ../yesdev.h
	sed -n '/^#include <err.h>/,/^}/{s/\\e/\\/g;p}' $< | $(CC) -Wall -I.. $(USERCFLAGS) -x c - -o $@

$(OUTPUT)/repeat $(OUTPUT)/socket-relay: $(OUTPUT)/%: ../examples/%.c ../yesdev.h
	$(CC) -Wall -I.. $(USERCFLAGS) $< -o $@
