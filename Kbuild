# SPDX-License-Identifier: GPL-2.0-only
include $(src)/version.mk

obj-m := yesdev.o
ccflags-y := -DYESDEV_VERSION='"$(YESDEV_VERSION)"'

# Asked of the headers, not the version: distributions backport these. .mmap_prepare is older
# than the helpers that go with it, and .mmap works in the kernels between.
yes_header_has = $(shell grep -wom1 $2 $(srctree)/include/linux/$1)
ccflags-y += $(if $(call yes_header_has,mm.h,vm_flags_mod),,-DYES_NEEDS_VM_FLAGS_MOD)
ccflags-y += $(if $(call yes_header_has,mm.h,vma_desc_test_any),-DYES_HAS_MMAP_PREPARE)
ccflags-y += $(if $(call yes_header_has,pipe_fs_i.h,nosteal_pipe_buf_ops),-DYES_HAS_NOSTEAL_OPS)
