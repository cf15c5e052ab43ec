#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed, from the shell.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PATH

printf 'a\nbb\nc' >"$scratch/lines"
printf '\0\377' >"$scratch/binary"
cd "$scratch"

expect default_line $'y\ny' 'yesfeed --lines 2'
expect line_is_bytes $'%n\xff\n%n\xff' "yesfeed --line $'%n\\xff' --lines 2"
expect empty_line ' 0a 0a' 'yesfeed --line "" --lines 2 | od -An -tx1'
expect no_lines 0 'yesfeed --lines 0 | wc -c'
expect pattern_of_any_bytes ' 00 ff 00' 'yesfeed --pattern-file binary --bytes 3 | od -An -tx1'
expect lines_are_counted_in_the_pattern $'a\nbb\nca' 'yesfeed --pattern-file lines --lines 3'
expect file_output same 'yesfeed --line 123456 --bytes 1M >>out
	yes 123456 | head -c 1M | cmp - out && echo same'
expect long_stream_to_a_command same 'yes 123456 | head -c 3M >out
	yesfeed --line 123456 --bytes 3M -- cmp - out && echo same'

expect reopened_stdin_keeps_the_line n \
	'yesfeed --pipe --line n -- sh -c "read a </dev/stdin; echo \$a"'
expect closed_stdin n 'yesfeed --pipe --line n head -n 1 <&-'
expect status_is_the_commands '0 7 7' 'set -o pipefail; echo $(
	yesfeed true; echo $?
	yesfeed sh -c "exec <&-; sleep 0.1; exit 7"; echo $?
	env --ignore-signal=CHLD yesfeed --lines 1 sh -c "cat >/dev/null; exit 7"; echo $?)'
expect fatal_signal_is_the_commands 143 '{ yesfeed sh -c "kill \$\$"; echo $?; } 2>/dev/null'
expect command_inherits_no_state same 'state() { "$@" grep -E "^Sig(Blk|Ign)" /proc/self/status
	"$@" ls /proc/self/fd; }; [[ $(state env) == $(state yesfeed) ]] && echo same'
expect signals_are_passed_on 9 \
	'yesfeed sh -c "trap \"exit 9\" TERM; kill \$PPID; while read a; do :; done"; echo $?'
expect killing_it_kills_the_command started \
	'{ yesfeed sh -c "echo started; kill -9 \$PPID; sleep 2; echo survived" | cat; } 2>/dev/null'
expect sigpipe_is_passed_on 9 \
	'yesfeed sh -c "trap \"exit 9\" PIPE; kill -PIPE \$PPID; while read a; do :; done"; echo $?'
for option in '' --tty; do
	expect "stops_when_the_command_does$option" $'148\nresumed\n7' 'set -m; exec 2>/dev/null
		yesfeed '$option' sh -c "kill -STOP \$\$; echo resumed >log; exit 7"; echo $?
		fg >/dev/null; status=$?; cat log; echo $status'
done
for size in 13 60000; do
	expect "daemon_gets_whole_lines_of_$size" 1 'mkfifo go'$size'; {
		yesfeed --pipe --line "$(printf %0'$((size - 1))'d 0)" \
			sh -c "exec 3<&0; (read a <go'$size'; cat <&3) & sleep 0.3"
		echo >go'$size'; } | uniq | wc -l'
done
expect pattern_wraps_as_bytes $'y\nny' 'printf "y\nn" | yesfeed --pattern-file - --lines 2'
expect repeated_line \
	$'yesfeed: warning: only the last --line is used; for answers in order, use --answer\nb' \
	'yesfeed --line a --line b --lines 1'

# fails NAME STATUS MESSAGE ARGUMENTS
fails() {
	expect "$1" "yesfeed: $3"$'\n'"$2" "yesfeed $4; echo \$?"
}

hint="give a whole number, with K, M, G or T if you like"
range="the range is 0 to 4611686018427387904"
fails not_found 127 "'./absent': No such file or directory" ./absent
fails not_executable 126 "'./lines': Permission denied" ./lines
for size in '' -1 1.5K 1X 1Kb; do
	fails "bad_size_$size" 125 "bad size '$size' for --bytes: $hint" "--bytes='$size'"
done
for size in 5E 16E 99999999999999999999; do
	fails "huge_size_$size" 125 "bad size '$size' for --bytes: $range" "--bytes $size"
done
fails too_many_lines 125 "bad size '3E' for --lines: a stream has 2^62 bytes at most" '--lines 3E'
fails long_pattern 125 "pattern too long: the limit is 65536 bytes" '--pattern-file /dev/zero'
fails empty_pattern 125 "the pattern in '/dev/null' is empty" '--pattern-file /dev/null'
fails absent_pattern 125 "cannot read 'absent': No such file or directory" '--pattern-file absent'
fails folder_as_pattern 125 "cannot read '.': Is a directory" '--pattern-file .'
fails no_newline 125 "--lines needs a newline in the pattern; use --bytes" \
	'--pattern-file binary --lines 1'
fails two_patterns 125 "give --line or --pattern-file, not both" '--line a --pattern-file lines'
fails two_lengths 125 "give --lines or --bytes, not both" '--lines 1 --bytes 1'
fails error_alone 125 "--error needs --direct, and --bytes or --lines" '--error EIO --direct true'
fails unknown_error 125 "--error does not recognise 'EOI': give a name such as EIO, or a number" \
	'--direct --bytes 1 --error EOI true'
fails passing_error 125 "--error cannot be EINTR, which means 'try again'" \
	'--direct --bytes 1 --error EINTR true'
fails direct_alone 125 "--direct needs a command" --direct
fails full_output 125 "standard output: No space left on device" '>/dev/full'
fails closed_output 125 "standard output: Bad file descriptor" '>&-'
fails output_is_for_reading 125 "standard output: Bad file descriptor" '1< <(echo)'
expect output_that_takes_nothing $'yesfeed: standard output: No space left on device\n125' \
	'strace -o /dev/null -e inject=write,writev:retval=0:when=1 yesfeed >>out; echo $?'

# refused NAME MESSAGE STRACE_OPTIONS: the options end with the calls to refuse.
refused() {
	expect "refused_$1" "yesfeed: $2: Permission denied"$'\n125' \
		"strace -o /dev/null $3:error=EACCES yesfeed -- sleep 9; echo \$?"
}
refused pipe "cannot make a pipe" '-e inject=/^pipe'
refused signalfd "cannot start 'sleep'" '-e inject=/^signalfd'
refused prctl "cannot tie 'sleep' to this process" '-f -e inject=prctl'
refused poll "cannot wait for 'sleep'" '-e inject=/poll'
refused poll_before_the_command_is_tied "cannot wait for 'sleep'" \
	'-f -e inject=prctl:delay_enter=500ms -e inject=/poll'
expect waits_for_a_full_output $'y\ny' 'strace -o /dev/null \
	-e inject=/splice:error=EAGAIN:when=1 yesfeed --buffer 64K --lines 2'
expect unknown_option 125 'yesfeed --nope 2>/dev/null; echo $?'
expect help_and_version $'Usage:\nyesfeed' \
	'for option in --help --version; do yesfeed $option | sed -n "1s/ .*//p"; done'
skip_reason=${YESDEV_NO_MODULE:+it needs the module}

expect sizes '1024 1024 1000 2097152 1073741824 1099511627776 1000000000000' \
	'echo $(for size in 1k 1KiB 1KB 2M 1G 1T 1TB; do
		yesfeed --bytes $size --direct -- sed -n "s/^length:.//p" /proc/self/fdinfo/0
	done)'
expect buffer $'buffer_size:\t65536' \
	'yesfeed --buffer 64K --direct -- grep buffer_size /proc/self/fdinfo/0'
expect direct_stdin_reopens_as_y 'n y' \
	'yesfeed --line n --direct -- sh -c "read a; read b </dev/stdin; echo \$a \$b"'
expect error $'y\ncat: -: Input/output error' 'yesfeed --direct --lines 1 --error EIO cat'
expect direct_with_closed_stdin n 'yesfeed --line n --direct head -n 1 <&-'
expect refused_configuration "yesfeed: cannot open /dev/yes: Permission denied" \
	'strace -o /dev/null -e inject=ioctl:when=2:error=EACCES yesfeed --direct true'
for mount in 'no_module -t tmpfs none /dev' 'other_file -o bind /dev/zero /dev/yes'; do
	expect "${mount%% *}" \
		$'n\nyesfeed: --direct needs /dev/yes: load the module with \'modprobe yesdev\'' \
		"unshare -rm sh -c 'mount ${mount#* }; yesfeed --pipe --line n head -n 1
			yesfeed --direct true'"
done
finish
