#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yescheck reports on a plain run of a relay and on standard input, and rejects bad options.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PWD/build/check:$PWD/build:$tests:$PATH
: "${TAP_JOBS:=4}"

# reports NAME REPORT STATUS COMMAND: the command prints REPORT, and exits with STATUS. The speed
# and the wrong bytes are not compared, and neither is the share unless REPORT has one.
reports() {
	local share='s/, (share|[<>0-9]+% by).*//'

	[[ $2 != *%* && $2 != *unknown* ]] || share=
	expect "$1" "$2"$'\n'"$3" "{ $4; echo \$?; } | sed -E '/^expected /d; s/, [0-9.]+ .?i?B.s\$//; $share'"
}

check_1m='yescheck --bytes 1M'
# The bytes must arrive together, and printf writes each line by itself.
expect wrong_bytes_are_shown 'expected "y\ny\n", received "n\n\xff\x22"' \
	'printf "y\nn\n\377\"" >file; cat file | yescheck | tail -n 1'
reports another_writers_pages '1.00 MiB intact, share by reference unknown' 0 \
	'yes | head -c 1M >file; pv -q file | yescheck'

reports intact '1.00 MiB intact' 0 "$check_1m cat"
reports nothing '0 B intact' 0 'yescheck --bytes 0 cat'
reports stream_ends_with_a_line '999 B intact' 0 'yescheck --bytes 999 grep ""'
reports relay_that_holds_everything '1.00 MiB intact' 0 "$check_1m sh -c 'cat >held; cat held'"
reports relay_that_leaves_a_daemon '1.00 MiB intact' 0 "$check_1m sh -c 'cat; sleep 5 2>&- &'"
reports ended_early 'ended early: 1048566 bytes missing at offset 10' 1 "$check_1m head -c 10"
reports ran_on 'ran on: 2 bytes too many at offset 1048576' 1 "$check_1m sh -c 'cat; echo x'"
reports endless_output $'the command was ended, because its output did not end
wrong bytes at offset 0' 1 "$check_1m yes -- - 2>/dev/null"
reports two_faults_are_not_named 'wrong bytes at offset 0; 1000 bytes arrived, of 1048576' 1 \
	"$check_1m sh -c 'tail -c +101 | head -c 1000' 2>/dev/null"
reports faults_that_cancel_are_not_named 'wrong bytes at offset 0; 999 bytes arrived, of 999' 1 \
	'yescheck --bytes 999 sh -c "cat >all; tail -c +101 all; tail -c 100 all"'
reports failure_is_never_intact 'the command failed: exit status 3' 1 "$check_1m sh -c 'cat; exit 3'"
reports killed_command 'the command failed: Killed' 1 "$check_1m sh -c 'cat; kill -9 \$\$'"
reports not_found 'the command failed: exit status 127' 127 "$check_1m ./absent 2>/dev/null"
reports not_executable 'the command failed: exit status 126' 126 "$check_1m / 2>/dev/null"
reports own_pattern_for_a_command '8 B intact' 0 'yescheck --bytes 8 --line abc grep abc'
expect default_length_ends_and_is_whole_periods true \
	'yescheck --json cat | jq ".intact and .received > 0 and .received % 65521 == 0"'
expect relay_that_takes_nothing_is_not_intact 1 'yescheck true >log; echo $?'
expect inherited_signal_mask_changes_nothing 'running' 'env --block-signal=URG \
	yescheck --bytes 1K sh -c "cat; sleep 170 2>&- & echo \$! >pid" >log; kill $(<pid) && echo running'
expect json "$(printf '%s' '{"version":1,"intact":false,"fault":"lost","offset":0,"size":100,' \
	'"expected":999,"received":899,"by_reference":null,"copied":null,"status":0,' \
	'"ended_because":null,"seconds":true,"bytes_per_second":true}')" \
	'yescheck --json --bytes 999 tail -c +101 | jq -c "(.seconds, .bytes_per_second) |= . > 0"'
for size in 1 7 5000 16384; do
	expect "chunks_of_$size" 'short' 'yescheck --bytes $((20 * '$size')) --chunk '$size' \
		strace -o calls -e read dd bs=1M status=none >log &&
		awk "/^read\(0/ && \$NF > '$size' { exit 1 }" calls && echo short'
done
expect memory_is_flat flat 'peak() { yescheck --bytes $1 sh -c "cat; grep VmHWM /proc/\$PPID/status >&2" \
	2>&1 >log | tr -cd 0-9; }; (($(peak 64M) < $(peak 1M) + 512)) && echo flat'

reports input '1.00 MiB intact' 0 'yesfeed --bytes 1M | yescheck'
reports endless_input '1.00 MiB intact' 0 'yes | yescheck --bytes 1M'
reports input_of_any_bytes '4 B intact, share by reference unknown' 0 \
	'printf "\0\377" >pattern; printf "\0\377\0\377" | yescheck --pattern-file pattern'
reports input_from_a_file '4 B intact, share by reference unknown' 0 \
	'printf "y\ny\n" >file; yescheck <file'
reports wrong_input 'wrong bytes at offset 4' 1 '{ echo y; echo y; yes n; } | yescheck'
reports short_input 'ended early: 2 bytes missing at offset 2' 1 'echo y | yescheck --bytes 4'
mid_line='The input ends in the middle of a line. If it should, give --bytes'
reports input_ends_inside_a_line "ended early: 1 byte missing at offset 5
$mid_line 5." 1 'yes | head -c 5 | yescheck'
reports input_may_end_inside_a_line_at_its_length '5 B intact' 0 'yes | head -c 5 | yescheck --bytes 5'
reports file_ends_inside_a_pattern "ended early: 2 bytes missing at offset 4
$mid_line 4." 1 'printf abc >pattern; printf abca >file; yescheck --pattern-file pattern <file'
reports input_ends_after_a_line_of_the_pattern '6 B intact' 0 \
	'printf "a\nb\n" >pattern; printf "a\nb\na\n" | yescheck --pattern-file pattern'
reports empty_input 'ended early: 2 bytes missing at offset 0' 1 'yescheck </dev/null'
reports ctrl_c_ends_the_input '3 B intact' 0 'mkfifo in; exec 3<>in; printf "y\ny" >&3; yescheck <in &
	while read -t 0 <&3; do sleep 0.1; done; sleep 0.5; kill -INT $!; wait $!'
expect signal_ends_the_wait_for_a_daemon 1 'yescheck sh -c "
	(sleep 0.5; kill \$PPID; while sleep 0.1; do echo; done) &" >log; echo $?'
reports waits_for_a_non_blocking_input '2 B intact' 0 \
	'echo y | strace -o calls -P /proc/self/fd/0 -e inject=read,splice:error=EAGAIN:when=1 \
		yescheck 2>/dev/null'

# fails NAME MESSAGE ARGUMENTS: yescheck prints that error, and exits with 125.
fails() {
	expect "$1" "yescheck: $2"$'\n125' "yescheck $3; echo \$?"
}
fails chunk_alone '--chunk needs a command' '--chunk 1'
fails trials_alone '--trials needs a command, or --connect' --trials
fails skip_alone '--skip needs --trials, or --connect' '--skip idle cat'
fails listen_alone '--listen needs --connect' '--listen 1'
fails tap_with_a_command \
	'--tap cannot be used with a command; to name the tap, write --tap=NAME' '--tap cat'
fails verify_alone '--emit and --verify need --bytes' --verify
fails emit_with_a_command '--emit and --verify cannot be used with a command' '--emit --bytes 1 cat'
fails trials_with_a_length '--trials cannot be used with --bytes' '--trials --bytes 1 cat'
fails no_chunk "bad size '0' for --chunk: the range is 1 to 1073741824" '--chunk 0 cat'
fails closed_input 'standard input: Bad file descriptor' '<&-'
fails folder_as_input 'standard input: Is a directory' '</'
fails closed_output 'standard output: Bad file descriptor' 'cat >&-'
fails full_output 'standard output: No space left on device' '--bytes 1 cat >/dev/full'
# The dynamic loader needs descriptor 3, which kselftest's runner leaves open.
expect lack_of_descriptors_is_no_verdict '0 125' 'for limit in {4..20}; do
	(exec 3>&-; ulimit -Sn $limit; exec yescheck --bytes 1M cat) &>log
	status=$?; ((status == 0)) || grep -q "$emfile" log || cat log
	echo $status; done | sort -u | xargs'
reports commands_own_125_is_a_verdict 'the command failed: exit status 125' 1 "$check_1m sh -c 'exit 125'"
expect help_and_version $'Usage:\nyescheck' \
	'for option in --help --version; do yescheck $option | sed -n "1s/ .*//p"; done'
# socket-relay sleeps in splice() with a pipe locked, whenever its socket is full or empty.
for kind in unix tcp; do
	expect "relay_that_holds_a_lock_$kind" 'true true true' \
		"echo \$(for _ in 1 2 3; do yescheck --json socket-relay $kind | jq .intact; done)"
done
skip_reason=${YESDEV_NO_MODULE:+it needs the module}

for relay in 'pv -q' 'socket-relay unix' 'socket-relay tcp'; do
	reports "${relay// /_}" '1.00 MiB intact, 100% by reference, 0% copied' 0 "$check_1m $relay"
done
reports copying_relay '1.00 MiB intact, 0% by reference, 100% copied' 0 "$check_1m pv -q -C"
reports relay_that_copies_a_part '1.00 MiB intact, 75% by reference, 25% copied' 0 \
	"$check_1m sh -c 'dd bs=256K count=1 iflag=fullblock status=none; pv -q'"
reports own_copy_is_not_the_relays '1.00 MiB intact, share by reference unknown' 0 \
	"strace -f -b execve -o calls -P /dev/yes -e inject=splice:error=ENOMEM $check_1m pv -q 2>log"
# tap_option_test.sh shows that the same self-test also detects a tee() that succeeds but copies.
broken_tee='strace -f -b execve -o calls -e inject=tee:error=ENOMEM'
reports low_share_needs_a_sound_tee '1.00 MiB intact, share by reference unknown' 0 \
	"$broken_tee $check_1m pv -q -C 2>log"
reports full_share_needs_no_self_test '1.00 MiB intact, 100% by reference, 0% copied' 0 \
	"$broken_tee $check_1m pv -q 2>log"
reports our_yes '1.00 GiB intact, >99% by reference, the rest unknown' 0 'yes | yescheck --bytes 1G'
reports no_module '1.00 MiB intact, share by reference unknown' 0 \
	"unshare -rm sh -c 'mount -t tmpfs none /dev; $check_1m pv -q'"
finish
