# SPDX-License-Identifier: GPL-2.0-only
# The steps of "make test-kernels" and "make test-all", run from the top of the tree. A step that
# passes leaves a stamp, and runs again only if a file that it depends on is newer.
SHELL := /bin/bash
out := build/steps
files = $(wildcard $(shell git ls-files --cached --others --exclude-standard -- $1))
product := $(call files,Kbuild Makefile dkms.conf version.mk 'yesdev*' userspace scripts examples)
docs := $(call files,README.md docs)
suite := $(call files,tests ':!tests/long' ':!tests/install' ':!tests/coverage')
tests := $(call files,'tests/*_test.*')

# The driver and the engine can differ on each kernel. What is read in /proc can differ on
# the oldest and the newest, and anything can with another architecture or C library.
kernels := $(addprefix kernel-,debug arm64-16k i386 5.10 7.3 compat musl 6.12 6.1 clang) \
	questions-5.10 questions-7.3 native-musl
$(out)/kernel-%: command = KERNEL=$(name:kernel-%=%) scripts/vm/test $(which)
$(out)/kernel-%: which = --kernel
$(out)/kernel-compat: which = --kernel tests/feed/questions_test.sh
$(out)/kernel-5.10 $(out)/kernel-7.3: which = --kernel tests/check/trials_test.sh \
	tests/feed/stream_test.sh
$(out)/kernel-6.12 $(out)/kernel-musl: which = --module
$(out)/kernel-arm64-16k $(out)/kernel-i386: which = --all
$(out)/questions-%: command = KERNEL=$(name:questions-%=%) TAP_ROUNDS=1 tests/long/questions guest
$(out)/native-musl: command = tests/long/musl

routes := $(addprefix prove-,released git deb rpm trixie odd clang pacman image)
$(out)/prove-%: command = tests/install/prove $(name:prove-%=%)

installs := $(addprefix install-,newer-host collection packages coreutils shell)
$(out)/install-%: command = tests/install/$(name:install-%=%)

# These share a Linux tree, and so they take turns.
trees := $(addprefix long-,own-kernel planted-kernel bisect debug-tree)
long := $(trees) $(addprefix long-,compare paths ftrace audit cache own-script released \
	linux-7.4 criu)
$(out)/long-%: command = tests/long/$(name:long-%=%)

others := coverage-programs stress debug-planted machine host little-memory demo coverage-module
$(out)/coverage-%: command = tests/coverage/$(name:coverage-%=%)
$(out)/debug-planted: command = tests/debug/planted
$(out)/stress: command = YESDEV_LONG=1 KERNEL=debug scripts/vm/test build/guest/stress_test
$(out)/machine: command = YESDEV_LONG=1 scripts/vm/test build/{machine,fuzz,sink}_test
$(out)/host: command = YESDEV_LONG=1 scripts/test-host
$(out)/little-memory: command = GUEST_MEMORY=1G scripts/vm/test build/guest/budget_test
$(out)/demo: command = scripts/demo

stamps = $(addprefix $(out)/,$1)
steps := $(call stamps,$(kernels) $(routes) $(installs) $(long) $(others))

.PHONY: test-kernels test-all FORCE
test-kernels: $(call stamps,$(kernels))
# Those that take turns start far apart, so that none waits. The short ones come last.
test-all: $(call stamps,$(word 1,$(trees)) $(routes) $(word 2,$(trees)) $(kernels) \
	$(word 3,$(trees)) stress coverage-programs host $(installs) $(long) $(others))

$(steps): $(product) tests/steps.mk $(out)/names
$(call stamps,$(kernels) $(others) $(installs) long-own-kernel long-linux-7.4): \
	$(filter-out $(tests),$(suite))
$(out)/install-collection $(out)/install-newer-host: $(tests) $(docs)
$(call stamps,$(long)): $(out)/long-%: tests/long/%
$(call stamps,$(installs)): $(out)/install-%: tests/install/%
$(call stamps,$(trees)): tests/long/linux.sh tests/long/mistakes tests/long/ftrace
$(out)/long-linux-7.4: tests/long/linux.sh $(wildcard tests/long/*.patch)
$(out)/long-criu: tests/long/criu-guest tests/lib/tap.sh
$(out)/long-paths $(out)/long-ftrace: $(docs)
$(out)/questions-5.10 $(out)/questions-7.3: tests/long/questions tests/long/under-load
$(out)/native-musl: tests/long/musl
$(call stamps,$(routes)): $(addprefix tests/install/,prove stage checks) tests/lib/tap.sh
$(call stamps,$(routes) $(installs)): $(call files,debian packaging tests/install/packages docs/*.4)
$(out)/coverage-programs: tests/coverage/programs tests/coverage/flush.c tests/long/toolkits
$(out)/coverage-module: tests/coverage/module tests/coverage/unreached $(out)/kernel-debug

# A step also depends on each test that its log names.
ran = $(shell grep -shoP '^\x23 \K(build|tests)/\S+_test' $1.log)
sources = $(wildcard $(foreach test,$(1:build/%=tests/%),$(test).c $(test).sh)) \
	$(if $(filter tests/docs/% tests/device/clients_test,$1),$(docs))
$(foreach step,$(steps),$(eval $(step): $(call sources,$(call ran,$(step)))))

# This changes when a file comes or goes.
$(out)/names: FORCE
	@mkdir -p $(out); echo $(product) $(call files,tests) >$@.new; cmp -s $@.new $@ || mv $@.new $@

# Each step has a guest's folder and an apt of its own, so that any two can run at once. A stamp
# has the time at which its step began.
name = $(@F)
$(steps):
	@touch $@.began; start=$$(date +%s); \
	if env -u MAKEFLAGS -u MAKELEVEL GUEST_NAME=$(name:kernel-%=%) APT_STATE=-$(name) \
		$(command) >$@.log 2>&1 </dev/null; then result=ok; mv $@.began $@; \
	else result=FAILED; rm -f $@ $@.began; fi; \
	printf '%-6s %5d s  %s\n' $$result $$(($$(date +%s) - start)) $@.log; [ $$result = ok ]
