# SPDX-License-Identifier: GPL-2.0-only
include $(src)/version.mk

obj-m := yesdev.o
ccflags-y := -DYESDEV_VERSION='"$(YESDEV_VERSION)"'

# Asked of the headers, not the version: distributions backport it.
ccflags-y += $(shell grep -q vm_flags_mod $(srctree)/include/linux/mm.h || \
	echo -DYES_NEEDS_VM_FLAGS_MOD)
