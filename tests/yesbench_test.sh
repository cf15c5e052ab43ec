#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesbench measures what it says it does. No test here depends on a speed.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/tap.sh"
PATH=$PWD/userspace:$PATH
export quick='--repeats 1 --window 10' ours=$PWD/userspace/yes

cp "$tests/results-v1.json" "$scratch/released.json"
cd "$scratch"
printf '#!/bin/sh\nexec "$ours" n\n' >wrong
printf '#!/bin/sh\necho y\n' >short
chmod +x wrong short

expect bad_peers_fail_the_run $'yesbench: a producer failed, or gave wrong bytes\n1 wrong short' \
	'yesbench $quick --rows file --peer wrong=./wrong --peer short=./short --json bad >log 2>&1
	status=$?; tail -n 1 log
	echo $status $(jq -r ".rows[].results[] | select(.failed).producer" bad)'
expect wrong_bytes_are_named 1 'grep -c "wrong: wrong bytes in the .* after byte 0" log'
expect missing_peers_come_with_advice 2 'grep -cE "missing: (micromamba|cargo) " log'
expect no_target_without_both_rivals 0 'grep -cE "(uutils|gnu-9.11) .*(met|MISSED)$" log'

expect every_output_runs 0 'yesbench $quick --peer gnu-9.11="$ours" --peer uutils="$ours" \
	--peer "a \"b\" %s=$ours" --json good \
	--rows "pv-sized,first-line,direct,line-13,buffer-size/copy/65536,pipelines/copy/2" >log 2>&1
	echo $?'
expect targets_are_judged 4 'grep -cE " (met|MISSED)$" log'
expect names_stay_text '%s' 'jq -r ".producers[].name" good | sed -n "s/^a \"b\" //p"'
expect ratios_follow_from_the_samples true 'jq ".rows[] | select(.name == \"direct\").results |
	(.[0].samples[0] / .[2].samples[0] / .[0].ratio - 1 | fabs) < 0.001" good'
expect json_keeps_every_released_key '1 []' 'keys="[paths | map(strings) | join(\".\")] | unique"
	jq -rs "[.[1].version, (map($keys) | .[0] - .[1] | tojson)] | join(\" \")" released.json good'
expect only_the_named_producers_run '/dev/yes memcpy' \
	'yesbench $quick --rows direct,pv --only memcpy,/dev/yes --json few >log 2>&1
	echo $(jq -r ".rows[].results[].producer" few)'

# refuses NAME OPTIONS MESSAGE
refuses() {
	expect "refuses_$1" "yesbench: $3"$'\n1' "yesbench $2; echo \$?"
}
refuses row '--rows direct,nope' "no row matches 'nope'; --list shows them all"
refuses producer '--only yesdev,nope' "no producer is named 'nope'"
refuses peer '--peer name' "--peer takes NAME=PATH, not 'name'"
refuses absent_peer '--peer a=/none' "cannot run peer 'a': /none: No such file or directory"
refuses repeats '--repeats 0' "bad size '0' for --repeats: the range is 1 to 400"
refuses json '--json /none/out' "cannot write '/none/out': No such file or directory"
finish
