# SPDX-License-Identifier: GPL-2.0-only
include version.mk

KDIR ?= /lib/modules/$(shell uname -r)/build
driver = yesdev.h yesdev.c yesdev_budget.c yesdev_large.c yesdev_sink.c
SOURCE_TREE = /usr/src
# Packages put their settings in /usr/lib.
CONFIG_DIR = /etc
MODULES_LOAD_DIR ?= $(CONFIG_DIR)/modules-load.d
dracut_dir = $(staging)$(CONFIG_DIR)$(if $(filter /etc,$(CONFIG_DIR)),,/dracut)/dracut.conf.d
# A relative path must mean the same in userspace/, and not every shell expands the ~ in PREFIX=~/x.
absolute = $(if $(filter ~ ~/%,$(firstword $1)),$(HOME)$(patsubst ~%,%,$1),$(if \
	$(filter-out /%,$(firstword $1)),$(CURDIR)/)$1)
staging = $(call absolute,$(DESTDIR))
own_prefix = PREFIX="$(call absolute,$(or $(PREFIX),~/.local))" DESTDIR="$(staging)"
system_prefix = PREFIX="$(call absolute,$(or $(PREFIX),/usr/local))" DESTDIR="$(staging)"
source_dir = $(staging)$(SOURCE_TREE)/yesdev-$(YESDEV_VERSION)
load_file = $(staging)$(MODULES_LOAD_DIR)/yesdev.conf
# With DESTDIR, files are staged and this machine is left alone.
unless_staging = $(if $(DESTDIR),@:)
# The tooling for guests and kernels. Installing does not need it, or Python.
yesvm = scripts/python -m yesvm

.PHONY: all module programs install install-source install-at-boot uninstall deb demo \
	install-from-copy install-copied-programs install-package \
	install-programs uninstall-programs shell test test-host test-kernels test-all lint \
	bench bench-host profile paths compare rpm charts clean distclean help

all: module programs ## build yesdev.ko and the programs; KDIR= picks the kernel

module:
	$(if $(word 2,$(CURDIR)),$(error kbuild cannot build in '$(CURDIR)', whose path has a space. \
		Move the clone, or use 'make install', which builds elsewhere))
	@test -d "$(KDIR)" || { echo "No kernel headers in $(KDIR)." \
		"Install them, set KDIR, or try 'make demo', which needs none." >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" modules

programs: ## build the programs in userspace/, where fastyes is named yes
	$(MAKE) -C userspace

install: ## install through DKMS, and load; PREFIX= and DESTDIR= work as usual
	$(unless_staging) scripts/dkms-module check
	scripts/with-copy $(MAKE) install-from-copy
	$(unless_staging) scripts/load-module

install-from-copy:
	$(MAKE) -C "$$YESDEV_COPY/userspace"
	$(unless_staging) scripts/dkms-module install
	$(MAKE) $(if $(DESTDIR),install-source) install-at-boot
	$(MAKE) -C "$$YESDEV_COPY/userspace" install $(system_prefix)

install-source:
	install -d "$(source_dir)"
	install -m 644 Kbuild dkms.conf version.mk $(driver) "$(source_dir)"

# dracut would copy the module into the initramfs, where it would outlive an upgrade.
install-at-boot:
	umask 022; mkdir -p "$(staging)$(MODULES_LOAD_DIR)" "$(dracut_dir)"
	echo yesdev >"$(load_file)"
	echo 'omit_drivers+=" yesdev "' >"$(dracut_dir)/yesdev.conf"
	chmod 644 "$(load_file)" "$(dracut_dir)/yesdev.conf"

# This is what the package yesdev-dkms holds, for Debian and RPM.
install-package:
	$(MAKE) install-source install-at-boot CONFIG_DIR=/usr/lib
	install -D -t "$(staging)/usr/share/yesdev-dkms" scripts/load-module scripts/register-module
	install -D -m 644 -t "$(staging)/usr/share/yesdev-dkms/lib" \
		scripts/lib/dkms.sh scripts/lib/messages.sh scripts/lib/rebuild.sh

install-programs: ## install the programs alone, with no root; PREFIX is ~/.local unless set
	scripts/with-copy $(MAKE) install-copied-programs

install-copied-programs:
	$(MAKE) -C "$$YESDEV_COPY/userspace" install $(own_prefix)

uninstall-programs: ## remove them again
	$(MAKE) -C userspace uninstall $(own_prefix)

uninstall: ## unload, and remove all that install added
	$(unless_staging) scripts/dkms-module remove
	$(RM) -r $(if $(DESTDIR),"$(source_dir)") "$(load_file)" "$(dracut_dir)/yesdev.conf"
	$(MAKE) -C userspace uninstall $(system_prefix)

deb: ## build the Debian packages in build/deb
	@scripts/make-deb $(YESDEV_VERSION)

rpm: ## build the RPM packages in build/rpm
	@scripts/make-rpm $(YESDEV_VERSION)

demo: ## show the device at work in a throwaway guest
	@$(yesvm) demo

shell: ## open a root shell in such a guest; WITH= names files and programs to bring
	@$(yesvm) shell $(WITH)

test: ## run test-host, and what needs the module in a guest; KERNEL= picks one from scripts/vm/kernels
	@$(yesvm) test

test-host: ## run the tests that need no module, on this machine
	@scripts/test-host

test-kernels: ## run the kernel-dependent tests on every supported kernel; a second run resumes
test-all: ## run test-kernels, and the installation, coverage and long tests; a second run resumes

# A guest keeps about one CPU busy. The steps have no terminal, so the user is asked beforehand.
test-kernels test-all:
	@install=$$(scripts/need --ask) && \
		$(MAKE) -s -k -j"$$(nproc)" -f tests/steps.mk $@ YESDEV_INSTALL="$$install"

lint: ## run checkpatch, shellcheck, ruff, mypy, sparse and the compiler's warnings
	@$(yesvm) lint

bench: ## run the benchmark in a guest; BENCH= adds options for yesbench
	@$(yesvm) bench $(BENCH)

bench-host: programs ## run the benchmark on this machine, loading nothing
	@$(yesvm) bench-host $(BENCH)

profile: ## run the benchmark in a guest, and show where each CPU's time goes
	@$(yesvm) profile $(BENCH)

paths: ## try each I/O path of a guest's kernel; KERNEL_TREE= builds your own
	@scripts/paths

compare: ## compare the behaviour, I/O paths and costs of OLD= and NEW=, two kernels or revisions
	@scripts/compare "$$OLD" "$$NEW" $(BENCH)

charts: ## update the manual's charts and figures from the results in docs/charts
	@scripts/draw-charts
	@scripts/python scripts/write_figures.py docs/charts README.md docs/performance.md

clean: ## remove what was built
	$(MAKE) -C userspace clean
	$(RM) -r build *.o .*.o *.ko *.mod *.mod.c .*.cmd .*.d Module.symvers modules.order

distclean: clean ## remove the download cache too
	@$(yesvm) clear-cache

help: ## show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-18s %s\n", $$1, $$2 }' Makefile
