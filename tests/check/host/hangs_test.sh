#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yescheck ends a relay that has hung, and waits for one that has not. Each takes some 15 seconds.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
PATH=$PWD/userspace:$PATH
: "${TAP_JOBS:=8}"

# reports NAME REPORT STATUS SCRIPT [CHECK]: checks the report on a relay that is a bash script.
# The share and the speed are not compared. CHECK is a command to run afterwards.
reports() {
	script=$4 expect "$1" "$2"$'\n'"$3" '{ yescheck --bytes 64M bash -c "$script"; echo $?; } |
		sed "s/intact, .*/intact/"; '"${5:-}"
}

ended='the command was ended, because'
never='every byte arrived, but the output never ended'
reports stops_reading "$ended it stopped reading
ended early: 67108764 bytes missing at offset 100" 1 'head -c 100; exec sleep 170'
reports closes_its_input "$ended its output stopped
ended early: 67108854 bytes missing at offset 10" 1 'head -c 10; exec sleep 170 <&-'
reports never_ends_and_has_a_child "$never" 1 'cat; sleep 170 & echo $! >pid; wait' \
	'ls -d /proc/$(<pid) 2>/dev/null'
reports spins_at_the_end "$never" 1 'cat; while :; do read a; done'
reports never_exits "$ended it never exited" 1 'cat; exec sleep 170 >&-'
reports computes '64.0 MiB intact' 0 'cat >held; while ((SECONDS < 18)); do :; done; cat held'
expect inherited_child_outlives_a_hang "$never"$'\nalive' '(sleep 170 & echo $! >pid
	exec yescheck --bytes 1K sh -c "cat; exec sleep 170"); kill $(<pid) && echo alive'
# Its own threads start late too, as they do on a busy machine.
expect slow_start_is_not_counted true 'strace -f -b execve -o /dev/null -e inject=/^clone:delay_enter=200000 \
	yescheck --json sh -c "sleep 9; exec cat" | jq ".intact and .seconds > 0.9 and .seconds < 9"'
finish
