#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the device with common programs as its readers: cat, dd, pv, head, shells and fio.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh

# The expected output is three times the size of the cache, and comes from the system's own yes.
yes | head -c 3145728 >"$scratch/y" || true
same='head -c 3145728 | cmp - "$scratch/y" && echo same'

expect gnu_cat same "cat /dev/yes | $same"
expect busybox_cat same "busybox cat /dev/yes 2>/dev/null | $same"
expect pv same "pv -q /dev/yes | $same"
expect dd_with_odd_blocks same "dd if=/dev/yes bs=4099 status=none | $same"
expect dd_skips ' 0a 79 0a' 'dd if=/dev/yes bs=3 skip=1 count=1 status=none | od -An -tx1'
expect head_lines $'y\ny\ny' 'head -n 3 /dev/yes'
# These programs read ahead by an even number of bytes, and seek back. So a seek that is ignored
# changes the output only if they start at an odd position.
expect heads_share_a_file $'y\ny\ny' '{ head -c 1; head -n 1; head -n 2; } </dev/yes'
for shell in bash dash; do
	expect "${shell}_read" y-yy \
		"$shell -c 'head -c 1; read a; read b; read c; echo \$a-\$b\$c' </dev/yes"
done
expect installer_through_cat Installed. 'cat /dev/yes | sh examples/installer | tail -n 1'
expect installer_keeps_its_status 0 \
	'set -o pipefail; sh examples/installer </dev/yes >/dev/null; echo $?'
expect installer_through_yes Installed. 'userspace/yes | sh examples/installer | tail -n 1'
expect fio_engines $'sync 0 32768\nvsync 0 32768\nsplice 0 32768\nio_uring 0 32768' \
	'fio --readonly --minimal examples/yes.fio | cut -d";" -f3,5,6 | tr ";" " "'
finish
