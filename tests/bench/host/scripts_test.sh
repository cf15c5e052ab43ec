#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The benchmark's scripts, and yesbench on a machine that refuses things.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
export top=$PWD quick='--repeats 1 --window 10' TAP_JOBS=2
PATH=$PWD/userspace:$PATH

expect current_results_chart 'headline.png sweeps.png' \
	'cp "$top"/docs/charts/*.json .; "$top/scripts/draw-charts" .; echo *.png'

expect questions_and_a_relay_are_timed 'yesfeed expect yescheck to-null to-pipe' \
	'yesbench $quick --rows questions,relay --json out &>log
	jq -r ".rows[].results[] | select(.median > 0).producer" out | xargs'
expect other_programs_are_timed 'yesfeed-bytes limit-copy yesfeed-bytes checked unchecked' \
	'yesbench $quick --rows copy-2,exact-1,relay-dd-2 --json ours \
		--only yesfeed-bytes,limit-copy,checked,unchecked &>log
	jq -r ".rows[].results[] | select(.median > 0).producer" ours | xargs'
finish
