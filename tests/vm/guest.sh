# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash source-path=tests/vm
# The steps from a fresh clone to a running guest.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
. "$vm/debian.sh"
. "$vm/kernel.sh"
. "$vm/build.sh"
. "$vm/initramfs.sh"
. "$vm/qemu.sh"

# prepare [TOOL[=PACKAGE]]...: the host's tools, a kernel, and a copy of the tree.
prepare() {
	choose_kernel
	"$vm/need" gcc readelf=binutils /usr/include/stdio.h=libc6-dev busybox cpio dash rsync \
		xz=xz-utils qemu-system-x86_64=qemu-system-x86 "$@"
	provide_kernel
	copy_tree
	provide_userland
}

build() {
	say "Building for $kernel"
	build_module
	build_programs
}

prepare_tests() {
	GUEST_PROGRAMS="fio getconf jq pv strace"
	# shellcheck disable=SC2086
	prepare $GUEST_PROGRAMS /usr/include/liburing.h=liburing-dev
}

run_in_guest() {
	local arguments=

	pack env ${YESDEV_SEED:+"YESDEV_SEED=$YESDEV_SEED"} ${YESDEV_LONG:+YESDEV_LONG=1} "$@"
	[[ $programs != musl ]] || arguments=YESDEV_MUSL=1
	[[ $kernel != debug ]] || arguments=YESDEV_DEBUG=1
	boot "$image" "$arguments" -initrd "$work/initramfs"
}
