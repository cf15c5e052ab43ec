#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each everyday bug fails the trial that is meant for it, and sound relays pass.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PWD/build/check:$PWD/build:$tests:$PATH
: "${TAP_JOBS:=4}"

# finds BUG TRIAL REPORT: the trial fails a relay with the bug, and passes one without it.
finds() {
	expect "${2// /_}_finds_$1" "$2 passed 0 $2 FAILED: $3 1" "echo \$(for bug in none $1; do
		yescheck --trials='$2' faulty \$bug >log; status=\$?
		sed -E '1!d; s/(FAILED: ${3//N/[0-9]+}).*/\\1/; s/[0-9]+/N/g' log; echo \$status; done)"
}

hid_error='it hid the error'
skip_reason=${YESDEV_NO_MODULE:+it needs the module}
finds splice-error 'splice error' "$hid_error"
# The trials read /proc, so this runs in guests too.
skip_reason=
expect cat_gives_up_only_where_it_has_cause '0 non-blocking output,non-blocking input' \
	'yescheck --trials ${YESDEV_MODULE:+--skip=long} --json cat >log
	echo $? $(jq -r "[.trials[] | select(.outcome == \"gave up\").name] | join(\",\")" log)'
skip_reason=${YESDEV_MODULE:+it needs no module, and is slow to emulate}

finds tail sizes 'ended early: N byte missing'
finds strlen binary 'wrong bytes at offset N'
finds decode pieces 'N bytes at offset N are wrong'
finds undrained slow 'ended early'
finds short-write 'non-blocking output' 'ended early'
finds eagain 'non-blocking input' 'ended early'
finds short-write stopped 'wrong bytes at offset N'
finds eintr interrupted 'ended early'
finds read-error 'read error' "$hid_error"
finds write-error 'write error' "$hid_error"
finds epipe 'closed reader' 'it went on reading'
finds vmsplice held 'wrong bytes at offset N'
finds bom pieces 'lost N bytes at offset N'
finds whole-bom text 'lost N bytes at offset N'
expect long_finds_a_limit 'long FAILED: ended early: 4193320000 bytes missing at offset 104857600' \
	'yescheck --trials=long head -c 100M | head -n 1 | xargs'
# A busy machine may not get that far, and then the verdict must say so.
expect long_finds_an_overflow true 'yescheck --json --trials=long faulty overflow |
	jq ".trials[0] | .outcome == \"failed\" or .reached < 4294967296"'
expect long_stops_in_time 'long passed, as far as N MiB' \
	'yescheck --trials=long pv -q -L 3M | sed "s/[0-9.]\+/N/" | xargs'
for end in 'input empty' 'output full'; do
	expect "spinning_on_${end% *}_is_noted" \
		"${end#* } ${end% *} noted: it spins while its ${end/ / is }, using N% of a CPU" \
		"yescheck --trials=empty-input,full-output faulty spin-${end% *} |
			sed '/passed/d; s/[0-9]\+/N/' | xargs"
done
expect name_without_its_equals_sign \
	'yescheck: write --trials=slow to run that trial, or -- slow to check a command of that name' \
	'yescheck --trials slow -- cat'

# only_outcomes BUG OUTCOMES: every trial that OUTCOMES does not list passes or is skipped.
only_outcomes() {
	expect "only_one_trial_finds_$1" "$2" "yescheck --trials ${2:+--skip=long} faulty $1 |
		sed -nE 's/ +(FAILED|noted|gave up).*/ \\1/p'"
}
only_outcomes none ''
only_outcomes full-disk 'full disk FAILED'
only_outcomes sparse 'zeros FAILED'
only_outcomes idle 'idle FAILED'
only_outcomes delay 'round trips noted'
only_outcomes long-line 'long lines FAILED'

for limit in 4096 65536 1048576; do
	expect "line_over_${limit}_is_named" "[\"failed\",$((limit + 1))]" "LIMIT=$limit \
		yescheck --json --trials=long-lines faulty long-line |
		jq -c '.trials[0] | [.outcome, .line_length]'"
done
expect refusing_a_long_line_is_no_failure \
	$'long lines           gave up, with status 1, at a line of 65537 bytes\n0' \
	'yescheck --trials=long-lines faulty long-line-error; echo $?'
cause='jq -c ".trials[0] | [.line_length, .usual_cause]"'
expect size_limit_is_not_blamed_on_lines \
	'[null,"the size of the stream, since short lines fail in the same way."]' \
	"yescheck --json --trials=long-lines head -c 3M | $cause"
expect line_limit_is_not_blamed_on_holes \
	'[1048447,"a run of zeros is a long line, and one of letters fails too."]' \
	"yescheck --json --trials=zeros faulty long-line | $cause"
expect lack_of_descriptors_is_no_verdict '0 125' 'for limit in {4..20}; do
	(ulimit -Sn $limit; exec yescheck --trials=stopped,read-error,held faulty none) &>log
	status=$?; ((status == 0)) || grep -q "$emfile" log || cat log
	echo $status; done | sort -u | xargs'

expect note_fails_only_a_trial_that_is_named '0 1 noted' 'skip=$(yescheck --list | grep -v round |
	xargs | tr " " ,); yescheck --trials --skip=$skip dd obs=1K >log; a=$?
	yescheck --trials=round-trips --json dd obs=1K >log; echo $a $? $(jq -r .trials[].outcome log)'
expect skip_leaves_a_failure_out $'zeros                skipped: --skip names it\n0' \
	'{ yescheck --trials=binary,zeros --skip=zeros faulty sparse; echo $?; } | tail -n 2'
for command in false true; do
	expect "${command}_passes_no_trial" '1 0' \
		"yescheck --trials=write-error,closed-reader $command >log; echo \$? \$(grep -c passed log)"
done
expect compressor_is_not_blamed_for_reading_ahead 'closed reader        passed' \
	'yescheck --trials=closed-reader sh -c "xz -T1 | xz -d"'
expect reason_comes_before_the_status 'closed reader FAILED: it went on reading, with nowhere to write' \
	'yescheck --trials=closed-reader tee /dev/null | sed "1!d; s/;.*//" | xargs'
expect endless_relay_is_blamed_once '1 1 0' 'yescheck --trials sh -c "cat; sleep 170" >log
	echo $(grep -c FAILED log) $(grep -c "misses the end of its input" log) $(grep -c passed log)'

expect short_write_of_a_page 'stopped FAILED' \
	'SMALL=1 yescheck --trials=stopped faulty short-write | grep -o "^stopped *FAILED" | xargs'
expect crash_is_not_giving_up 'write error FAILED: the command failed: Segmentation fault' \
	'yescheck --trials=write-error sh -c "cat || kill -SEGV \$\$" | head -n 1 | xargs'
expect error_that_was_never_reached 125 \
	'yescheck --trials=read-error sh -c "[ -p /dev/stdin ] && cat" &>log; echo $?'
expect daemon_that_keeps_the_output 'plain FAILED: every byte arrived, but the output never ended' \
	'yescheck --trials=binary sh -c "cat; sleep 170 &" | head -n 1 | xargs'
for relay in dd 'pv -q' 'socket-relay unix'; do
	expect "${relay// /_}_is_sound" 0 "yescheck --trials -- $relay >log; echo \$?; grep FAILED log"
done
expect failure_says_what_was_done 'stopped              FAILED: ended early: 198003 bytes missing at offset 2000
    It was stopped and continued inside a write, which then returns short. The usual cause: a short write is taken for a whole one.' \
	'yescheck --trials=stopped head -c 2000'
expect json '[1,false,"binary","failed","ended early",2000,"string","slow"]' \
	'yescheck --json --trials=slow,binary head -c 2000 | jq -c "[.version, .passed,
		(.trials[0] | .name, .outcome, .fault, .offset, (.usual_cause | type)), .trials[1].name]"'
expect hang_fails_and_leaves_nothing $'plain FAILED: every byte arrived, but the output never ended\ngone' \
	'yescheck --trials=binary sh -c "cat; sleep 170 & echo \$! >pid; wait" | head -n 1 | xargs
	sleep 1; grep -qs "^State:.S" /proc/$(<pid)/status || echo gone'
expect status_where_it_had_no_cause 'binary FAILED: the command failed: exit status 3' \
	'yescheck --trials=binary sh -c "tee all; [ \$(wc -c <all) = 1000 ] || exit 3" | head -n 1 | xargs'
expect trickle_is_ended 'plain FAILED: the command was ended, because its output did not end' \
	'yescheck --trials sh -c "cat; while echo; do sleep 1; done" | sed "1!d; s/;.*//" | xargs'
expect second_list_does_not_hide_the_first \
	'yescheck: --trials can be given only once; separate the names with commas' \
	'yescheck --trials=slow --trials=binary cat'
expect no_such_trial $'yescheck: unknown trial \'slo\'; use --list to see the names\n125' \
	'yescheck --trials=non-blocking-input,slo cat; echo $?'
expect trial_for_proxies_is_skipped 'crowd                skipped: it is for proxies' \
	'yescheck --trials=binary,crowd cat | tail -n 1'
expect relay_that_holds_its_input_cannot_see_its_reader_leave 'it holds its input back' \
	'yescheck --json --trials=binary,closed-reader sh -c "cat >all; cat all; true" | jq -r ".trials[1].why"'
expect json_has_the_share_of_a_cpu true \
	'yescheck --json --trials=empty-input faulty spin-input | jq ".trials[0].cpu_share > 0"'
expect signal_gives_no_verdict $'yescheck: interrupted by a signal\n125' \
	'yescheck --trials=binary sh -c "kill \$PPID; exec sleep 170"; echo $?'
expect not_found 127 'yescheck --trials ./absent &>log; echo $?'
[[ ${YESDEV_NO_MODULE:-} ]] || skip_reason='the module is loaded'
expect nothing_could_run 125 'yescheck --trials=splice-error cat &>log; echo $?'
finish
