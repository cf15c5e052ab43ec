#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yescheck --tap passes any stream on, and finds the stage that copies.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PATH
: "${TAP_JOBS:=4}"

# keeps NAME COMMAND: the command must copy the file "in" to "out" unchanged.
keeps() {
	expect "keeps_every_byte_$1" 'tap: 977 KiB' "yescheck --emit --seed 1 --bytes 1000003 >in
		{ $2; } 2>log; cmp in out; cut -d, -f1 log"
}
keeps between_pipes 'cat in | yescheck --tap | cat >out'
keeps between_files 'yescheck --tap <in >out'
keeps when_appending 'cat in | yescheck --tap >>out'
keeps when_a_call_would_block 'cat in | strace -o calls -e inject=tee,splice:error=EAGAIN:when=3+2 \
	yescheck --tap | cat >out'
expect empty_input_and_a_name $'%s: 0 B\n0' '{ : | yescheck --tap=%s; echo $?; } 2>&1 | cut -d, -f1'
expect reports_when_its_reader_leaves '141 1' 'yes | yescheck --tap 2>log | head -c 1 >/dev/null
	echo ${PIPESTATUS[1]} $(grep -c ^tap: log)'
expect reports_when_it_is_ended '143 1' 'mkfifo in out; exec 3<>in; echo y >&3
	yescheck --tap <in >out 2>log 3>&- & exec 4<out; read -r <&4
	kill $!; exec 3>&-; wait $!; echo $? $(grep -c ^tap: log)'
expect full_output $'yescheck: cannot pass the stream on: No space left on device\n125' \
	'{ echo y | yescheck --tap >/dev/full; echo $?; } 2>&1 | tail -n 2'
expect ignored_sigpipe_stays_ignored 125 'yes 2>log | env --ignore-signal=PIPE yescheck --tap 2>log |
	head -c 1 >/dev/null; echo ${PIPESTATUS[1]}'
expect closed_input $'yescheck: standard input: Bad file descriptor\n125' 'yescheck --tap <&-; echo $?'
expect goes_with_nothing_else 'yescheck: --tap cannot be used with --json' 'yescheck --tap --json'

# fails_with NAME CALL ERROR REPORT [WHEN]: the call fails, on the device only.
fails_with() {
	expect "$1" "$4" ": | strace -o calls -P /dev/yes -e inject=$2:error=$3:when=${5:-1} \
		yescheck --tap; echo \$?"
}
no_share='tap: 0 B, share by reference unknown'
fails_with missing_device /^open ENOENT "$no_share: the module is not loaded"$'\n0'
fails_with forbidden_device /^open EACCES "$no_share: cannot open /dev/yes: Permission denied"$'\n0'
fails_with no_descriptor_for_the_device /^open EMFILE \
	"yescheck: cannot open /dev/yes: $emfile"$'\n125'

skip_reason=${YESDEV_NO_MODULE:+it needs the module}
expect finds_the_stage_that_copies $'a: 1.00 MiB, 100% by reference from /dev/yes
b: 1.00 MiB, 100% by reference from /dev/yes
c: 1.00 MiB, 0% by reference from /dev/yes' 'yescheck --bytes 1M sh -c "yescheck --tap=a | pv -q |
	yescheck --tap=b | pv -qC | yescheck --tap=c" 2>&1 >/dev/null | sort'
fails_with module_without_a_sink ioctl ENOTTY "$no_share: the module is too old"$'\n0' 2
fails_with forbidden_sink ioctl EPERM \
	"$no_share: cannot open the sink of /dev/yes: Operation not permitted"$'\n0' 2
fails_with no_descriptor_for_the_sink ioctl EMFILE \
	"yescheck: cannot open the sink of /dev/yes: $emfile"$'\n125' 2
expect copies_nothing_itself '100% by reference' \
	'yescheck --bytes 1M yescheck --tap 2>&- | grep -o "100% by reference"'

unknown='share by reference unknown'
warning='this tap copied the stream, so ignore the shares of later taps'
# The self-test makes the first two calls of splice(), and the first of tee().
for calls in 1 2 3+ 1+; do
	expect "blames_no_stage_when_splice_${calls/+/_and_later}_is_refused" \
		"a: 64.0 KiB, $unknown: splice() was refused
b: 64.0 KiB, 100% by reference from /dev/yes" "yesfeed --bytes 64K |
		strace -o calls -e inject=splice:error=EPERM:when=$calls yescheck --tap=a 2>a |
		yescheck --tap=b 2>b >/dev/null; cat a b"
done
expect gives_no_share_if_its_self_test_fails \
	"tap: 64.0 KiB, $unknown: a system call of the self-test failed" 'yesfeed --bytes 64K |
	strace -o calls -e inject=tee:error=ENOMEM:when=1 yescheck --tap >/dev/null'
# The page never reaches the sink, whose count is then the same as after a tee() that copies.
expect gives_no_share_unless_its_test_page_arrives_by_reference \
	"tap: 64.0 KiB, $unknown: this kernel's tee() copies" 'yesfeed --bytes 64K |
	strace -o calls -e inject=splice:retval=$(getconf PAGESIZE):when=2 yescheck --tap >/dev/null'
expect warns_later_taps_when_it_copies_its_input "$unknown: splice() was refused; $warning" \
	'strace -o calls -e inject=splice:error=EINVAL:when=3 yescheck --tap </dev/yes 2>log |
	head -c 1 >/dev/null; cut -d" " -f4- log'
expect warns_later_taps_when_it_copies_its_output \
	"tap: 64.0 KiB, 100% by reference from /dev/yes; $warning" \
	'yesfeed --bytes 64K | yescheck --tap >>out'
finish
