# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# What a guest needs for scripts/vm/show-paths.

# prepare_paths [TOOL[=PACKAGE]]...: prepare, with those of the paths' modules that the kernel has.
prepare_paths() {
	optional_modules="ext4 loop tls veth"
	prepare mke2fs=e2fsprogs /usr/include/liburing.h=liburing-dev "$@"
}

# build_paths: reads $work and $test_cc. Sets $GUEST_FILES.
build_paths() {
	local tree=$work/tree

	GUEST_FILES=$work/paths
	rm -rf "$GUEST_FILES"
	mkdir "$GUEST_FILES"
	# shellcheck disable=SC2086
	$test_cc -O1 -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE \
		-D_FILE_OFFSET_BITS=64 -DYESDEV_VERSION='""' -I"$tree" -I"$tree/userspace" \
		"$tree"/examples/paths/*.c "$tree"/userspace/check/{content,pattern,seeded}.c \
		"$tree"/userspace/lib/{cli,device,json,line,tcp}.c -luring -o "$GUEST_FILES/paths"
	quietly mke2fs -t ext4 -b 4096 "$GUEST_FILES/ext4" 12M
}
