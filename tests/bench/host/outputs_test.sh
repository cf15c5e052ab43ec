#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesbench sets up each unusual output as it says. This runs on the host: strace is slow to emulate.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
PATH=$PWD/userspace:$PATH
export quick='--repeats 1 --window 10' ours=$PWD/userspace/yes
cd "$scratch"

# One row stands for those that differ from it only in a size or in their CPUs.
export outputs=tcp-sndbuf-64K-1,tcp-rcvbuf-16K-1,socket-sndbuf-16K-1,datagram-1,packet-pipe-1
outputs+=,one-page-fixed-1,terminal-1,append-1,copy-40K-1,head-64K-1
expect unusual_outputs_are_timed 10 'strace -f -o trace -e trace=setsockopt,socketpair,fcntl,prctl \
	yesbench $quick --rows $outputs --only p --peer p="$ours" --json unusual >log 2>&1
	jq "[.rows[].results[] | select(.median > 0)] | length" unusual'

# was_set_up NAME COUNT PATTERN: so many system calls match. Each row ran once to be checked, and
# once to be timed.
was_set_up() {
	expect "$1_is_set_up" "$2" "grep -c '$3' trace"
}
was_set_up tcp_send_buffer 2 'SO_SNDBUF, \[65536\]'
was_set_up tcp_receive_buffer 2 'SO_RCVBUF, \[16384\]'
was_set_up unix_send_buffer 2 'SO_SNDBUF, \[16384\]'
was_set_up datagram_socket 2 SOCK_SEQPACKET
was_set_up packet_mode 2 'F_SETFL, .*O_DIRECT'
was_set_up append_mode 2 'F_SETFL, .*O_APPEND'
# The third filter is the one with which yesbench learns whether the row can run.
was_set_up pipe_limit 3 SECCOMP_MODE_FILTER
finish
