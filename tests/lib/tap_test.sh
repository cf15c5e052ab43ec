#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The harness fails what it should, and a hang above all.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
export tests
: "${TAP_JOBS:=4}"

# judged NAME VERDICT SECONDS TEST: the one TEST of a script of its own, with that limit.
judged() {
	local status=1

	[[ $2 != ok ]] || status=0
	for jobs in '' 2; do
		planted=$4 expect "$1${jobs:+_in_parallel}" "$2 1 planted"$'\n1..1\n'$status \
			"TAP_JOBS=$jobs EXPECT_SECONDS=$3"' bash -ec ". \$tests/tap.sh >/dev/null
			$planted; finish" 2>/dev/null; echo $?'
	done
}

judged right_output ok 170 'expect planted a "echo a; exit 124"'
judged exported_function ok 170 'f() { echo a; }; export -f f; expect planted a f'
expect skipped_test_says_so 'ok 1 planted # SKIP why' 'bash -ec ". \$tests/tap.sh >/dev/null
	TAP_JOBS= skip_reason=why expect planted a false"'
judged wrong_output 'not ok' 170 'expect planted a "echo b"'
judged success ok 170 'succeeds planted "echo noise"'
judged failure 'not ok' 170 'succeeds planted "false; true"'
judged silent_hang 'not ok' 1 'succeeds planted "sleep 999; false"'
judged hang_after_the_right_output 'not ok' 1 'expect planted a "echo a; sleep 999"'
judged hang_that_ignores_signals 'not ok' 1 'expect planted "" "trap \"\" TERM; sleep 999"'
judged child_that_keeps_the_output 'not ok' 1 'expect planted "" "sleep 999 &"'
finish
