# SPDX-License-Identifier: GPL-2.0-only
# The steps of "make test-kernels" and "make test-all", run from the top of the tree. A step that
# passes leaves a stamp, and runs again only if a file that it depends on is newer.
out := build/steps
files = $(wildcard $(shell git ls-files --cached --others --exclude-standard -- $1))
product := $(call files,Kbuild Makefile dkms.conf version.mk 'yesdev*' userspace scripts examples)
suite := $(call files,tests ':!tests/long' ':!tests/install' ':!tests/coverage')
docs := $(call files,README.md docs)

# What the driver and the engine do can differ on each kernel. What yesfeed reads in /proc can
# differ on the oldest and the newest, and with another architecture or C library.
usual := 6.12 6.1 i386 clang debug
unusual := 5.10 7.3 arm64-16k compat musl
kernels := $(addprefix kernel-,$(usual) $(unusual))
routes := $(addprefix prove-,git clang deb released odd rpm pacman image trixie)
long := $(addprefix long-,own-kernel planted-kernel bisect debug-tree toolkits trials compare \
	proxies paths ftrace audit cache own-script released)
installs := $(addprefix install-,collection shell coreutils packages newer-host)
others := coverage-programs coverage-module debug-planted stress long-runs little-memory \
	questions-5.10 questions-7.3 host demo
stamps = $(addprefix $(out)/,$1)

.PHONY: test-kernels test-all
test-kernels: $(call stamps,$(kernels))
test-all: $(call stamps,$(kernels) $(long) $(others) $(routes) $(installs))

$(call stamps,$(usual:%=kernel-%)): command = KERNEL=$(name:kernel-%=%) scripts/vm/test
$(call stamps,$(unusual:%=kernel-%)): command = KERNEL=$(name:kernel-%=%) scripts/vm/test --all
$(call stamps,$(routes)): command = tests/install/prove $(name:prove-%=%)
$(call stamps,$(long)): command = TAP_ROUNDS=1 tests/long/$(name:long-%=%)
$(call stamps,$(installs)): command = tests/install/$(name:install-%=%)
$(out)/questions-%: command = KERNEL=$(name:questions-%=%) TAP_ROUNDS=1 tests/long/questions guest
$(out)/coverage-%: command = tests/coverage/$(name:coverage-%=%)
$(out)/debug-planted: command = tests/debug/planted
$(out)/stress: command = YESDEV_LONG=1 KERNEL=debug scripts/vm/test build/guest/stress_test
$(out)/long-runs: command = YESDEV_LONG=1 scripts/vm/test build/long/machine_test \
	build/fuzz_test build/parsers_test build/sink_test build/diagnosis_test
$(out)/little-memory: command = GUEST_MEMORY=1G scripts/vm/test build/guest/budget_test
$(out)/host: command = scripts/test-host
$(out)/demo: command = scripts/demo

$(call stamps,$(kernels) $(others) $(long) $(installs) $(routes)): $(product) $(suite)
$(call stamps,$(kernels) $(long) install-collection): $(docs)
$(call stamps,$(long) long-runs questions-5.10 questions-7.3): $(call files,tests/long)
$(call stamps,$(routes) $(installs)): $(call files,tests/install debian packaging LICENSE)
$(call stamps,coverage-programs coverage-module): $(call files,tests/coverage)
$(out)/coverage-module: $(out)/kernel-debug

# These build in the same folders of this tree, so they take turns.
$(call stamps,host long-toolkits long-trials long-own-kernel): turn = flock $(out)/.tree

# Each step has a guest's folder and an apt of its own, so that any two can run at once. A stamp
# has the time at which its step began.
name = $(@F)
$(call stamps,$(kernels) $(others) $(long) $(installs) $(routes)):
	@mkdir -p $(out); touch $@.began; start=$$(date +%s); \
	if $(turn) env -u MAKEFLAGS -u MAKELEVEL GUEST_NAME=$(name:kernel-%=%) APT_STATE=-$(name) \
		$(command) >$@.log 2>&1 </dev/null; then result=ok; mv $@.began $@; \
	else result=FAILED; rm -f $@ $@.began; fi; \
	printf '%-6s %5d s  %s\n' $$result $$(($$(date +%s) - start)) $@.log; [ $$result = ok ]
