# SPDX-License-Identifier: GPL-2.0-only
include $(src)/version.mk

obj-m := yesdev.o
ccflags-y := -DYESDEV_VERSION='"$(YESDEV_VERSION)"'
