# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash source-path=scripts/vm
# The steps from a fresh clone to a running guest.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/common.sh"
# shellcheck source=scripts/lib/debian.sh
. "$top/scripts/lib/debian.sh"
# shellcheck source=scripts/vm/kernel.sh
. "$vm/kernel.sh"
# shellcheck source=scripts/vm/source.sh
. "$vm/source.sh"
# shellcheck source=scripts/vm/modules.sh
. "$vm/modules.sh"
# shellcheck source=scripts/vm/build.sh
. "$vm/build.sh"
# shellcheck source=scripts/vm/initramfs.sh
. "$vm/initramfs.sh"
# shellcheck source=scripts/vm/qemu.sh
. "$vm/qemu.sh"

# The variables that were given to our make must not override those of the kernel's.
unset MAKEFLAGS
export -n MODULES
[[ ${KASAN:-} != 0 ]] || KASAN=
[[ ${GDB:-} != 0 ]] || GDB=

# prepare_build [TOOL[=PACKAGE]]...: the host's tools, a kernel's headers, and a copy of the
# tree. Sets what the four steps do.
prepare_build() {
	[[ $top$cache != *[[:space:]]* ]] ||
		die "kbuild cannot build in a path that has a space: '$top', with the cache '$cache'" \
			"Move the clone, or set YESDEV_CACHE."
	choose_kernel
	need gcc {ar,readelf}=binutils /usr/include/stdio.h=libc6-dev rsync xz=xz-utils "$@"
	provide_kernel
	copy_tree
	provide_userland
}

# prepare [TOOL[=PACKAGE]]...: the same, and what a guest is made of.
prepare() {
	prepare_build busybox cpio dash qemu-system-x86_64=qemu-system-x86 "$@"
}

# drop_hardening: it is slow to emulate. QEMU translates a library again at each random address,
# so a program takes three times as long to start. Guests that measure keep it, as real machines do.
drop_hardening() {
	GUEST_ARGUMENTS="norandmaps mitigations=off init_on_alloc=0 ${GUEST_ARGUMENTS:-}"
}

# prepare_tests: prepare, and what the tests and the docs' examples run. Sets $GUEST_PROGRAMS.
prepare_tests() {
	drop_hardening
	GUEST_PROGRAMS="fio getconf jq pv strace"
	# shellcheck disable=SC2086
	prepare $GUEST_PROGRAMS /usr/include/liburing.h=liburing-dev
}

# build [GOAL]: the module, the programs, and that goal of the tests. Reads $kernel.
build() {
	say "Building for $kernel"
	build_module
	build_shared "$@"
}

# run_in_guest COMMAND...: returns its status. Reads $kernel, $programs, $image and $work.
run_in_guest() {
	local arguments=

	pack env ${YESDEV_SEED:+"YESDEV_SEED=$YESDEV_SEED"} ${YESDEV_LONG:+YESDEV_LONG=1} "$@"
	[[ $programs != musl ]] || arguments=YESDEV_MUSL=1
	# Its checkers make it several times slower.
	[[ $kernel != debug ]] || arguments=YESDEV_DEBUG=1 GUEST_SECONDS=${GUEST_SECONDS:-5400}
	boot "$image" "$arguments" -initrd "$work/initramfs"
}
