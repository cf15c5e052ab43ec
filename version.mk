# SPDX-License-Identifier: GPL-2.0-only
# The version is written once, in dkms.conf.
YESDEV_VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' \
	$(dir $(lastword $(MAKEFILE_LIST)))dkms.conf)
