#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yescheck --emit and --verify name what happened to a stored stream.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PATH
: "${TAP_JOBS:=4}"

# put SOURCE FROM TO [COUNT]: copies blocks of 4 KiB into the file.
put() {
	dd if="$1" of=file bs=4K skip="$2" seek="$3" count="${4:-1}" conv=notrunc status=none
}
export -f put

# finds NAME REPORT DAMAGE [OPTIONS]: the file has 1 MiB of seed 2, and "old" the same of seed 1.
finds() {
	expect "$1" "$2"$'\n1' "yescheck --emit --bytes 1M --seed 1 >old
		yescheck --emit --bytes 1M ${4---seed 2} >file; $3
		yescheck --verify --bytes 1M ${4---seed 2} <file; echo \$?"
}

expect emitted_stream_never_changes \
	'c679b333cfb4e720780e845bf30811ce93730f26629b939fd3ed1077c7d287db  -' \
	'yescheck --emit --bytes 1000003 | sha256sum'
expect seeded_stream_never_changes \
	'dee4f7dc0877597806ac5d56bf7f26c7f331fc5264eb95cab9d0ace2d7ed4faa  -' \
	'for seed in 0 1 18446744073709551614; do yescheck --emit --bytes 300007 --seed $seed; done |
		sha256sum'
expect seeded_stream_does_not_compress 1 \
	'echo $(($(yescheck --emit --bytes 1M --seed 0 | gzip | wc -c) > 1048576))'
for options in '' '--seed 7'; do
	expect "intact${options// /_}" $'977 KiB intact\n0' "yescheck --emit --bytes 1000003 $options >file
		{ yescheck --verify --bytes 1000003 $options <file; echo \$?; } | cut -d, -f1"
	finds "loss${options// /_}" 'lost 100 bytes at offset 5000' \
		'{ head -c 5000 file; tail -c +5101 file; } >new; mv new file' "$options"
	finds "repeat${options// /_}" 'repeated 777 bytes at offset 5000' \
		'{ head -c 5000 file; tail -c +4224 file; } >new; mv new file' "$options"
	finds "two_holes${options// /_}" $'4096 bytes at offset 8192 are zeros
8192 bytes at offset 40960 are zeros' 'put /dev/zero 0 2; put /dev/zero 0 10 2' "$options"
	finds "lost_overwrite${options// /_}" '4096 bytes at offset 12288 are from seed 1' \
		'put old 3 3' "$options"
	finds "excess${options// /_}" 'ran on: 66060288 bytes too many at offset 1048576' \
		'truncate -s 64M file' "$options"
done
finds excess_that_is_only_counted 'ran on: 133169152 bytes too many at offset 1048576' \
	'truncate -s 128M file'
finds misdirected_write '4096 bytes at offset 4096 belong at offset 36864' 'put file 9 1'
# Each shift puts the start of a sector elsewhere in ours, or across two.
for case in '16000 40000 24000' '16384 40960 24576' '3000 9001 500' '3000 9211 200' '700 5 70001'; do
	read -r size to from <<<"$case"
	finds "replay_of_${size}_at_$to" "$size bytes at offset $to belong at offset $from" \
		"dd if=file of=file bs=1 count=$size seek=$to skip=$from conv=notrunc status=none"
done
for length in 9M 11M; do
	expect "verify_of_${length}_as_10M" 'The likely cause: --emit had another --bytes' \
		"yescheck --emit --bytes $length | yescheck --verify --bytes 10M | tail -n 1 | cut -d, -f1"
done
expect json_has_the_likely_cause '--emit had another --bytes' 'yescheck --emit --bytes 9K |
	yescheck --verify --bytes 10K --json | jq -r .likely_cause | cut -d, -f1'
finds stale_block_from_elsewhere '4096 bytes at offset 0 are from seed 1, offset 8192' 'put old 2 0'
finds wrong_seed '1048576 bytes at offset 0 are from seed 1' 'cp old file'
finds one_byte 'changed 1 byte from offset 9' \
	'printf "\1" | dd of=file bs=1 seek=9 conv=notrunc status=none' ''
finds hole_in_a_short_file '4096 bytes at offset 0 are zeros; 8192 bytes arrived, of 1048576' \
	'put /dev/zero 0 0; truncate -s 8K file'
finds hole_in_a_long_file '4096 bytes at offset 0 are zeros; 2097152 bytes arrived, of 1048576' \
	'put /dev/zero 0 0; truncate -s 2M file'
finds many_ranges "$(printf '4096 bytes at offset %d are zeros\n' {0..57344..8192})
and 3 more damaged ranges" 'for ((i = 0; i < 22; i += 2)); do put /dev/zero 0 $i; done'
expect json '[1,{"kind":"misplaced","offset":0,"size":4096,"from_seed":5,"from_offset":4096}]' \
	'yescheck --emit --bytes 8K --seed 5 >file; put file 1 0
	yescheck --verify --bytes 8K --seed 5 --json <file | jq -c "[.range_count, .ranges[]]"'
# The first 32 MiB are compared. Even the debug kernel can count one more in the time allowed.
expect excess_in_a_pipe 'ran on: 26214400 bytes too many at offset 8388608' \
	'yescheck --emit --bytes 33M --seed 1 | yescheck --verify --bytes 8M --seed 1'
expect endless_excess 'ran on: at least N bytes too many at offset 0' \
	'yes | yescheck --verify --bytes 0 | sed "s/least [0-9]*/least N/"'
expect plain_run_takes_a_seed 'true true' 'for length in "" --bytes=1000; do
	yescheck --json --seed 3 $length cat | jq .intact; done | xargs'
# tests/long/storage tests these on real block devices.
expect failed_writeback_is_reported "yescheck: standard output: $eio"$'\n125' \
	'strace -o calls -e inject=fsync:error=EIO yescheck --emit --bytes 1M >file; echo $?'
expect read_error_has_a_place 'yescheck: standard input: cannot read the 1048576 bytes at offset '\
"1048576: $eio"$'\n125' 'yescheck --emit --bytes 3M >file
	strace -o calls -P "$PWD/file" -e inject=pread64:error=EIO:when=2 \
		yescheck --verify --bytes 3M <file; echo $?'
expect stream_may_start_anywhere_in_a_file '1.91 MiB intact' \
	'{ echo header; yescheck --emit --bytes 2000003; } >file
	{ read -r; yescheck --verify --bytes 2000003; } <file | cut -d, -f1'
expect input_stays_usable_for_the_next_reader rest \
	'printf "y\ny\nrest\n" >file; { yescheck --bytes 4 >log; read -r line; echo $line; } <file'
expect bad_seed $'yescheck: --seed takes a whole number from 0 to 18446744073709551614, not \'1K\'
125' 'yescheck --emit --bytes 1 --seed 1K; echo $?'
finish
