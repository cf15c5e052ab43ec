# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# TAP for the shell tests, which run at the top of the tree. Sets $tests, their own folder,
# and $scratch. The functions keep their score in $count and $failures.

tests=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
cd "$tests" || exit
# An installed collection is its own top.
[[ -d userspace ]] || cd .. || exit
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export scratch
count=0 failures=0
echo "TAP version 13"

# expect NAME OUTPUT COMMAND: bash runs COMMAND, which prints OUTPUT, stderr included.
expect() {
	local seen

	seen=$(timeout "${EXPECT_SECONDS:-180}" bash -c "$3" 2>&1) || true
	count=$((count + 1))
	if [[ $seen == "$2" ]]; then
		echo "ok $count $1"
	else
		printf 'ran: %s\nwanted: %s\ngot: %s\n' "$3" "$2" "${seen:0:2000}" | sed 's/^/# /'
		echo "not ok $count $1"
		failures=$((failures + 1))
	fi
}

# succeeds NAME COMMAND: what it prints is shown only if it fails.
succeeds() {
	# shellcheck disable=SC2016
	expect "$1" '' "(set -e; $2)"' &>"$scratch/last"
		(($? == 0)) || { echo failed; tail -n 20 "$scratch/last"; }'
}

# finish: fails if any test did.
finish() {
	echo "1..$count"
	((failures == 0))
}
