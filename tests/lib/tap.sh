# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# TAP for the shell tests, which run at the top of the tree. Sets $tests, the folder of the test
# that sourced this, and $scratch. The functions count the tests in $count.

# shellcheck disable=SC2034
tests=$(realpath "$(dirname "$0")")
cd "$(dirname "${BASH_SOURCE[0]}")" || exit
# An installed collection is one folder, and its own top. So its tests find this file by PATH.
[[ -d userspace ]] || cd ../.. || exit
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export scratch
count=0
echo "TAP version 13"

# judge NAME OUTPUT COMMAND: prints the result of test $count, run $TAP_ROUNDS times.
judge() {
	local limit=${EXPECT_SECONDS:-180} seen round
	local -x TAP_NAME=$1

	if [[ ${skip_reason:-} ]]; then
		echo "ok $count $1 # SKIP $skip_reason"
		return
	fi
	for ((round = 1; round <= ${TAP_ROUNDS:-1}; round++)); do
		# The status is cat's, so it tells of the limit alone. And the limit covers a child
		# that keeps the output open.
		# shellcheck disable=SC2016
		if ! seen=$(timeout -s KILL "$limit" bash -c 'bash -c "$0" 2>&1 | cat' "$3"); then
			seen="(it hung, and was killed after $limit seconds)"$'\n'$seen
		fi
		[[ $seen != "$2" ]] || continue
		printf 'ran, in round %d: %s\nwanted: %s\ngot: %s\n' $round "$3" "$2" \
			"${seen:0:2000}" | sed 's/^/# /' >&2
		echo "not ok $count $1"
		: >"$scratch/.failed"
		return
	done
	echo "ok $count $1"
}

# expect NAME OUTPUT COMMAND: bash runs COMMAND, which prints OUTPUT, stderr included.
# With $TAP_JOBS, that many run at once, each in a folder of its own. While $skip_reason is set,
# tests are skipped.
expect() {
	count=$((count + 1))
	if [[ ! ${TAP_JOBS:-} ]]; then
		judge "$@"
		return
	fi
	((count <= TAP_JOBS)) || wait -n || true
	judge "$1" "$2" "cd \"\$(mktemp -dp \"\$scratch\")\" || exit; $3" >"$scratch/.$count" &
}

# succeeds NAME COMMAND: what it prints is shown only if it fails.
succeeds() {
	local log=$scratch/.log-$count

	expect "$1" '' "(set -e; $2) &>'$log'
		((\$? == 0)) || { echo failed; tail -n 20 '$log'; }"
}

# finish: fails if any test did.
finish() {
	local number

	if [[ ${TAP_JOBS:-} ]]; then
		wait
		for ((number = 1; number <= count; number++)); do
			cat "$scratch/.$number"
		done
	fi
	echo "1..$count"
	[[ ! -e $scratch/.failed ]]
}

# These are the texts of EMFILE and EIO, in the C library with which the programs were built.
export emfile='Too many open files' eio='Input/output error'
if [[ ${YESDEV_MUSL:-} ]]; then
	emfile='No file descriptors available' eio='I/O error'
fi
