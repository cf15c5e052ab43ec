# SPDX-License-Identifier: GPL-2.0-only
# The steps of "make test-kernels" and "make test-all", run from the top of the tree. A step that
# passes leaves a stamp, and runs again only if a file that it depends on is newer.
SHELL := /bin/bash
out := build/steps
stamps = $(addprefix $(out)/,$1)

# Each step has a command. If it runs tests, suites.STEP names their suites in tests/suites, so that
# a change to one of those tests repeats the step.

kernels := $(addprefix kernel-,debug arm64-16k i386 5.10 7.3 compat musl 6.12 6.1 clang) \
	questions-5.10 questions-7.3 native-musl
$(out)/kernel-%: command = KERNEL=$(name:kernel-%=%) scripts/vm/test $(suites.$(name))
suites.kernel-debug := --kernel
suites.kernel-arm64-16k := --all
suites.kernel-i386 := --all
suites.kernel-5.10 := --kernel --proc
suites.kernel-7.3 := --kernel --proc
suites.kernel-compat := --kernel --compat
suites.kernel-musl := --module
suites.kernel-6.12 := --module
suites.kernel-6.1 := --kernel
suites.kernel-clang := --kernel
$(out)/questions-%: command = KERNEL=$(name:questions-%=%) TAP_ROUNDS=1 \
	scripts/python tests/long/questions.py guest
suites.questions-5.10 := --questions
suites.questions-7.3 := --questions
$(out)/native-musl: command = scripts/python tests/long/musl.py
suites.native-musl := --musl

routes := $(addprefix prove-,released git deb rpm trixie odd clang pacman image)
$(out)/prove-%: command = scripts/python tests/install/prove.py $(name:prove-%=%)

# run_script FOLDER NAME: a script in shell, or else one in Python, whose name has no hyphen.
script = $(or $(wildcard $1/$2),$1/$(subst -,_,$2).py)
run_script = $(if $(wildcard $1/$2),,scripts/python) $(call script,$1,$2)

installs := $(addprefix install-,newer-host collection packages coreutils shell)
$(out)/install-%: command = $(call run_script,tests/install,$(name:install-%=%))

# These share a Linux tree, and so they take turns.
trees := $(addprefix long-,own-kernel planted-kernel git-bisect debug-tree planted-regressions)
long := $(trees) $(addprefix long-,compare paths ftrace audit cache own-script released \
	next-linux current-tree differences python-example criu storage relays)
$(out)/long-%: command = $(call run_script,tests/long,$(name:long-%=%))

others := coverage-programs stress debug-planted machine host little-memory demo coverage-module
$(out)/coverage-programs: command = scripts/python tests/coverage/programs.py
suites.coverage-programs := --coverage-guest --coverage-host --toolkits
$(out)/coverage-module: command = tests/coverage/module
$(out)/debug-planted: command = scripts/python tests/debug/planted.py
$(out)/stress: command = YESDEV_LONG=1 KERNEL=debug scripts/vm/test $(suites.stress)
suites.stress := --stress
$(out)/machine: command = YESDEV_LONG=1 scripts/vm/test $(suites.machine)
suites.machine := --long
$(out)/host: command = YESDEV_LONG=1 scripts/test-host $(suites.host)
suites.host := --host
$(out)/little-memory: command = GUEST_MEMORY=1G scripts/vm/test $(suites.little-memory)
suites.little-memory := --little-memory
$(out)/demo: command = scripts/python -m yesvm demo
suites.install-collection := --all
suites.install-newer-host := --host
suites.long-next-linux := --kernel
suites.long-own-kernel := --module
suites.debug-planted := --kernel

names := $(kernels) $(routes) $(installs) $(long) $(others)
steps := $(call stamps,$(names))

.PHONY: test-kernels test-all FORCE
test-kernels: $(call stamps,$(kernels))
# Those that take turns start far apart, so that none waits. The short ones come last.
test-all: $(call stamps,$(word 1,$(trees)) $(routes) $(word 2,$(trees)) $(kernels) \
	$(word 3,$(trees)) stress coverage-programs host $(installs) $(long) $(others))

# What each step depends on.

files = $(wildcard $(shell git ls-files --cached --others --exclude-standard -- $1))
product := $(call files,Kbuild Makefile dkms.conf version.mk 'yesdev*' userspace scripts examples)
docs := $(call files,README.md docs)
test_support := $(call files,tests ':!tests/long' ':!tests/install' ':!tests/coverage' \
	':!tests/*_test.c' ':!tests/*_test.sh')
# Some tests try the docs' examples.
tests_in = $(shell tests/run --sources $1) $(if $(filter --all --module --kernel,$1),$(docs))

$(steps): $(product) $(test_support) $(out)/names
$(foreach step,$(names),$(if $(suites.$(step)), \
	$(eval $(out)/$(step): $(call tests_in,$(suites.$(step))))))
$(call stamps,$(long) questions-5.10 questions-7.3 native-musl): $(call files,tests/long)
$(call stamps,$(routes) $(installs)): $(call files,debian packaging tests/install)
$(call stamps,$(long) $(routes) $(installs)): $(docs)
$(out)/coverage-programs: $(call files,tests/coverage tests/long/toolkits.py)
$(out)/coverage-module: $(call files,tests/coverage) $(out)/kernel-debug

# This changes when a file comes or goes.
$(out)/names: FORCE
	@mkdir -p $(out)
	@echo $(product) $(call files,tests) >$@.new
	@cmp -s $@.new $@ || mv $@.new $@

# Each step has a guest's folder of its own, so that any two can run at once. A stamp has the time
# at which its step began.
name = $(@F)
$(steps):
	@touch $@.began; start=$$(date +%s); \
	printf '%-14s  %s\n' started $@.log; \
	if env -u MAKEFLAGS -u MAKELEVEL GUEST_NAME=$(name:kernel-%=%) \
		$(command) >$@.log 2>&1 </dev/null; then result=ok; mv $@.began $@; \
	else result=FAILED; rm -f $@ $@.began; fi; \
	printf '%-6s %5d s  %s\n' $$result $$(($$(date +%s) - start)) $@.log; [ $$result = ok ]
