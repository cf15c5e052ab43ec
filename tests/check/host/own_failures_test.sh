#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# When a system call of yescheck itself fails, it names the step and exits with 125. It must not
# blame the relay, and must not pass it either.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
PATH=$PWD/userspace:$PWD/build/check:$PATH
: "${TAP_JOBS:=4}"

# fails NAME CALLS MESSAGE ARGUMENTS [STRACE_OPTIONS]: CALLS fail with EIO, but not in the relay.
# Several threads may print the message, so only the first copy is compared.
fails() {
	local front=$((19000 + $$ % 12 * 80 + 2 * count))

	expect "$1" "yescheck: $3: Input/output error"$'\n125' "front=$front back=$((front + 1))
		proxy=\"--connect \$front --listen \$back faulty_proxy none \$front \$back\"
		echo y >file
		strace -f -b execve -o calls ${5:-} -e 'inject=$2:error=EIO' yescheck $4 2>log
		status=\$?; grep -m 1 ^yescheck: log | sed -E 's/ [0-9]+:/ N:/'; echo \$status"
}

read_error='--trials=read-error cat'
fails memory_file memfd_create 'cannot make a file in memory' "$read_error"
fails size_of_a_memory_file /^ftruncate 'cannot resize a file in memory' "$read_error"
fails full_device /^open 'cannot open /dev/full' '--trials=write-error cat' '-P /dev/full'
fails null_device /^open 'cannot open /dev/null' '--trials=binary cat' '-P /dev/null'
fails socket_pair socketpair 'cannot make a socket' '--trials=interrupted cat'
fails socket_timeout setsockopt "cannot set a socket's timeout" '--trials=interrupted cat'
fails subreaper prctl:when=2 "cannot adopt the orphans of 'cat'" '--bytes 1K cat'
fails wait_for_a_trial wait4:when=1 'cannot run a trial' '--trials=binary cat >/dev/null'
fails thread /^clone3 'cannot start a thread' '--bytes 1K cat'
fails wait_for_the_output /^poll 'cannot wait for the stream' '--bytes 1K cat'
fails read_of_the_output splice 'cannot read the stream' '--bytes 1K cat'

fails wait_for_the_input /^poll 'cannot wait for standard input' '<file'
fails eviction /^fadvise 'cannot evict standard input from the page cache' '<file'
fails flags_of_the_input /^fcntl 'standard input' '<file' '-P "$PWD/file"'
fails direct_io /^fcntl:when=2 'cannot use direct I/O on standard input' '<file' '-P "$PWD/file"'
fails restoring_the_flags /^fcntl:when=3 'standard input' '<file' '-P "$PWD/file"'
fails offset_of_the_input /lseek 'standard input' '<file' '-P "$PWD/file"'
fails restoring_the_offset /lseek:when=2 'standard input' '<file' '-P "$PWD/file"'
fails emit write 'standard output' '--emit --seed 1 --bytes 1K >file' '-P "$PWD/file"'
fails pipe_of_a_tap pipe2 'cannot make a pipe' '--tap <file'
fails wait_of_a_tap /^poll 'cannot wait for the stream' '--tap <file'

fails socket socket 'cannot make a socket' '$proxy'
fails socket_option setsockopt 'cannot set an option of a socket' '$proxy'
fails listener listen 'cannot listen at N' '$proxy'
fails server accept 'cannot accept a connection at N' '$proxy'
fails wait_for_a_connection /^poll 'cannot wait for a connection' '--bytes 1K $proxy'
fails half_close shutdown 'cannot shut down a connection' '--bytes 1K $proxy'

fails own_memory /^open 'cannot open /proc/self/mem' "$read_error" '-P /proc/self/mem'
fails file_size_limit /rlimit "cannot limit the size of the command's output" '--trials=full-disk cat'
fails tee_of_a_tap tee 'cannot pass the stream on' '--tap <file'
fails report_of_a_trial write 'standard output' '--trials=binary cat >file' '-P "$PWD/file"'
fails signals_of_a_run /sigaction 'cannot catch a signal' '--bytes 1K cat'
fails signals_of_a_proxy /sigaction 'cannot ignore SIGPIPE' '--bytes 1K $proxy'
fails signals_of_the_trials /sigaction 'cannot restore the default action of SIGCHLD' '--trials cat'
fails signals_of_the_input /sigaction 'cannot catch SIGINT' '<file'
fails signals_of_a_tap /sigaction 'cannot read the action of signal N' '--tap <file'

# yescheck can do without these calls, so their refusal changes no verdict.
expect refused_splice '2 B intact' \
	'echo y | strace -o calls -e inject=splice:error=EINVAL yescheck | cut -d, -f1'
expect no_network 'stopped              passed' \
	'strace -f -b execve -o calls -e inject=socket:error=EAFNOSUPPORT yescheck --trials=stopped cat 2>log'
finish
