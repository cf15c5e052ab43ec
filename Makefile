# SPDX-License-Identifier: GPL-2.0-only
KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: all module programs demo test lint bench bench-host charts clean distclean help

all: module programs ## build yesdev.ko and the programs; KDIR= picks the kernel

module:
	@test -d "$(KDIR)" || { echo "No kernel headers in $(KDIR)." \
		"Install them, set KDIR, or try 'make demo', which needs none." >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

programs:
	$(MAKE) -C userspace

demo: ## show the device at work in a throwaway guest
	@tests/vm/run tests/guest/demo

test: ## run the tests in a guest; KERNEL= picks one from tests/vm/kernels
	@tests/vm/test

lint: ## run checkpatch, shellcheck, sparse and the compiler's warnings
	@tests/lint

bench: ## run the benchmark in a guest; BENCH= adds options for yesbench
	@tests/vm/bench $(BENCH)

bench-host: programs ## run the benchmark on this machine, loading nothing
	@tests/bench-host $(BENCH)

charts: ## draw the charts in docs/ from the results saved there
	@docs/charts/draw

clean: ## remove what was built
	$(MAKE) -C userspace clean
	$(RM) -r build *.o .*.o *.ko *.mod *.mod.c .*.cmd .*.d Module.symvers modules.order

distclean: clean ## remove the download cache too
	@tests/vm/clear-cache

help: ## show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-11s %s\n", $$1, $$2 }' Makefile
