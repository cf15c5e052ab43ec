# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Run userspace/paths in a guest, and judge the kernel.

# keep_verdict: the script exits with $verdict. Any other way out is 125, which git bisect skips.
keep_verdict() {
	verdict=125
	trap 'exit $verdict' EXIT
	trap 'verdict=130; exit' INT TERM HUP
	[[ ${SEED:=1} =~ ^[0-9]{1,9}$ ]] || die "SEED must be a number of 9 digits at most, not '$SEED'"
	[[ ${CHAINS:=40} =~ ^[0-9]{1,7}$ ]] || die "CHAINS must be from 0 to 9999999, not '$CHAINS'"
}

# prepare_paths [TOOL[=PACKAGE]]...: prepare, with those of the paths' modules that the kernel has.
prepare_paths() {
	optional_modules="ext4 loop tls veth"
	prepare jq mke2fs=e2fsprogs /usr/include/liburing.h=liburing-dev "$@"
}

# pack_paths [COSTS]: reads $work and $test_cc.
pack_paths() {
	local GUEST_FILES=$work/paths clock=()

	rm -rf "$GUEST_FILES"
	mkdir "$GUEST_FILES"
	program_cc=$test_cc build_programs paths/paths
	cp "$work/tree/userspace/paths/paths" "$GUEST_FILES"
	quietly mke2fs -t ext4 -b 4096 "$GUEST_FILES/ext4" 12M
	[[ ${emulation[*]} == *icount* ]] || clock=(REAL_TIME=1)
	pack env "${clock[@]}" scripts/vm/show-paths "$SEED" "$CHAINS" "$@"
}

# judge_paths: boots what pack_paths packed. Returns 0, 1 if the kernel is wrong, or 125. The
# results travel through the kernel's own pipes, so the console has the last word.
judge_paths() {
	local status=0 log=$work/console.log
	local GUEST_SECONDS=${GUEST_SECONDS:-$((900 + 10#$CHAINS * 5))}

	rm -f "$log"
	(boot "$image" "" -initrd "$work/initramfs") || status=$?
	grep -qa '^The zero-copy map' "$log" || return 125
	! grep -qaE 'FAILED: |WARNING:|BUG:|UBSAN:|Oops|Kernel panic|detected stall' "$log" || return 1
	((status == 0)) && jq -e .paths "$work/out/paths.json" >/dev/null || return 125
}
