# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Build the project for the chosen kernel, in a copy at $work/tree.

# update_tree: reads $work. A file that is the same keeps its time, and is not built again.
update_tree() {
	rsync -rlpc --delete --exclude=.git --filter=':- .gitignore' "$top/" "$work/tree"
}

# copy_tree: reads $GUEST_NAME, $kernel and $headers. Sets $work.
copy_tree() {
	work=$top/build/${GUEST_NAME:-$kernel}
	# What was built against another kernel's headers is of no use.
	[[ $(readlink "$work/headers") == "$headers" ]] || rm -rf "$work"
	mkdir -p "$work"
	ln -sfn "$headers" "$work/headers"
	update_tree
}

# build_module [MAKE_ARGUMENT]...: reads $toolchain, $kbuild_flags, $headers and $work.
build_module() {
	"${toolchain[@]}" make -s -C "$work/tree" module KDIR="$headers" "${kbuild_flags[@]}" \
		W=1 KCFLAGS=-Werror "$@"
}

# unpack_userland: into the working directory. Reads $programs.
unpack_userland() {
	say "Fetching programs for $programs"
	use_suite "$host_suite" "$programs"
	# shellcheck disable=SC2046
	unpack $(with_dependencies bash busybox coreutils dash fio jq libc-bin liburing-dev \
		pv strace)
}

# provide_userland: reads $programs. Sets $userland, from which the guest takes its
# programs, and the compilers $program_cc and $test_cc.
provide_userland() {
	local prefix=${triplet[$programs]:-}

	userland=
	test_cc=gcc
	if [[ $prefix ]]; then
		need "$prefix-gcc=gcc-$prefix" \
			"/usr/$prefix/include/stdio.h=libc6-dev-$programs-cross"
		userland=$cache/userlands/$programs
		cached "userlands/$programs" unpack_userland
		test_cc="$prefix-gcc --sysroot=$userland"
		test_cc+=" -L$userland/usr/lib/${prefix/i686/i386}"
	fi
	program_cc=$test_cc
	if [[ $programs == musl ]]; then
		need musl-gcc=musl-tools
		program_cc=musl-gcc
	fi
}

# build_programs [MAKE_ARGUMENT]...: reads $program_cc and $work.
build_programs() {
	make -s -C "$work/tree/userspace" -j"$(nproc)" CC="$program_cc" CFLAGS='-O2 -g -Werror' "$@"
}

# build_tests [MAKE_ARGUMENT]...: reads $test_cc, $userland and $work. Sets $linux_source.
build_tests() {
	local options=(CC="$test_cc" USERCFLAGS=-Werror)

	find_linux_source
	# The guest has the sanitizers' libraries for the host's architecture alone.
	[[ ! $userland ]] || options+=(SANITIZE=)
	make -s -C "$work/tree/tests" -j"$(nproc)" KERNEL_SOURCE="$linux_source" "${options[@]}" \
		"$@" >/dev/null
}

# build_shared [GOAL]: the programs, and that goal of the tests. They do not depend on the kernel,
# so the guests share one build, and each gets a copy. Reads $programs and $work.
build_shared() {
	local own=$work/tree work=$top/build/programs-$programs

	mkdir -p "$work"
	{
		flock 9
		update_tree
		build_programs
		(($# == 0)) || build_tests "$1"
		rsync -aR --delete --exclude='*.o' "$work"/tree/./userspace/yes{,bench,check,feed} \
			${1:+"$work/tree/./build"} "$own"
	} 9>"$work/lock"
}
