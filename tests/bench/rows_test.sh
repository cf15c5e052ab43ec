#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesbench measures what it says it does. No test here depends on a speed.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PATH
export quick='--repeats 1 --window 10' ours=$PWD/userspace/yes

cp "$tests/released/guest.json" "$scratch/released.json"
cd "$scratch"
printf '#!/bin/sh\nexec "$ours" n\n' >wrong
printf '#!/bin/sh\necho y\n' >short
printf '#!/bin/sh\nwhile echo y; do :; done\n' >slow
chmod +x wrong short slow

expect bad_peer_fails_the_run_with_sigchld_ignored 'yesbench: a producer failed, or gave wrong bytes' \
	'(trap "" CHLD; exec yesbench $quick --rows copy-1 --only wrong --peer wrong=./wrong) 2>&1 | tail -n 1'

expect bad_peers_fail_the_run $'yesbench: a producer failed, or gave wrong bytes\n1 wrong short' \
	'yesbench $quick --rows file --peer wrong=./wrong --peer short=./short --json bad >log 2>&1
	status=$?; tail -n 1 log
	echo $status $(jq -r ".rows[].results[] | select(.failed).producer" bad)'
expect wrong_bytes_are_named 1 'grep -c "wrong: wrong data in the .* bytes at offset 0" log'
expect missing_peers_come_with_advice 2 'grep -cE "missing: (micromamba|cargo) " log'

expect every_output_runs 0 'yesbench $quick --peer gnu-9.11="$ours" --peer uutils="$ours" \
	--peer "a \"b\" %s=$ours" --json good \
	--rows "pv-sized,first-line,direct,line-13,buffer-size/copy/65536,pipelines/copy/2" >log 2>&1
	echo $?'
expect precision_adds_rounds true 'yesbench $quick --rows direct --precision 100 --json sure &>log
	jq "all(.rows[0].results[]; .samples | length >= 6)" sure'
expect names_stay_text '%s' 'jq -r ".producers[].name" good | sed -n "s/^a \"b\" //p"'
expect ratios_follow_from_the_samples true 'jq ".rows[] | select(.name == \"direct\").results |
	(.[0].samples[0] / .[2].samples[0] / .[0].ratio - 1 | fabs) < 0.001" good'
expect json_keeps_every_released_key '1 []' 'keys="[paths | map(strings) | join(\".\")] | unique"
	jq -rs "[.[1].version, (map($keys) | .[0] - .[1] | tojson)] | join(\" \")" released.json good'
expect full_output $'yesbench: write error: No space left on device\n1' \
	'yesbench $quick --rows direct 2>&1 >/dev/full; echo $?'
expect only_the_named_producers_run '/dev/yes memcpy' \
	'yesbench $quick --rows direct,pv --only memcpy,/dev/yes --json few >log 2>&1
	echo $(jq -r ".rows[].results[].producer" few)'

printf '#!/bin/sh\n"$ours"\nexit\n' >wrapper
printf '#!/bin/sh\nexit 127\n' >broken
chmod +x wrapper broken
expect wrapper_has_cpu_time_on_every_row 'true true' 'yesbench $quick --window 50 --only w \
	--peer w=./wrapper --rows discard-1,verify-2 --json w >log 2>&1
	echo $(jq ".rows[].results[0].cpu_ms > 0.001" w)'
expect peer_that_cannot_run_is_named_once '0 1' 'yesbench $quick --peer b=./broken \
	--only b,yesdev --rows "copy-?" >log 2>&1; echo $? $(grep -c "^ *b .*missing" log)'
for call in vmsplice unshare; do
	expect "refused_${call}_is_named_once" '0 1' 'strace -f -o /dev/null -e trace='$call' \
		-e inject='$call':error=EPERM yesbench $quick --only yesdev,yesdev-alone,vmsplice \
		--rows discard-1 >log 2>&1; echo $? $(grep -c missing: log)'
done
expect real_readers_have_limits_and_a_mean 'true true true 2' 'yesbench $quick --json real \
	--rows "real-dd-4K-1,real-cat-1,tcp" --only yesdev,p,limit-zero --peer p="$ours" >log 2>&1
	echo $(jq "(.rows[:2][].results[0].of_limit, .rows[2].results[0].median | . > 0),
		.means[0].rows" real)'

# These stand in for uutils' readers. Each of these rows counts its bytes in a different way.
printf '#!/bin/sh\nexec busybox wc "$@"\n' >counter
chmod +x counter
expect splicing_readers_have_a_mean '9 3' 'yesbench $quick --json spliced --peer p="$ours" \
	--peer uu-cat="$(type -P cat)" --peer uu-wc=./counter --only yesdev,/dev/yes,p \
	--rows splice-uu-cat-1,splice-uu-wc-c-1,splice-pv-1 >log 2>&1
	echo $(jq "([.rows[].results[] | select(.median > 0)] | length), .splicing_means[0].rows" \
		spliced)'
expect two_speeds_of_one_engine_are_noise '1 fastyes and yesfeed differ in speed' \
	'yesbench $quick --peer yesfeed-bytes=./slow --only yesdev,yesfeed-bytes \
		--rows discard-1 --json noisy >log 2>&1
	echo $(grep -c NOISY log) $(jq -r ".rows[0].noisy" noisy)'

printf '#!/bin/sh\nwhile "$ours" | head -c 1048576; do sleep 0.5; done\n' >bursts
chmod +x bursts
expect no_sample_is_empty 'true true true true' 'yesbench $quick --only b --peer b=./bursts \
	--rows copy-1,real-cat-1,pv,file --json b >log 2>&1
	echo $(jq ".rows[].results[0].samples[0] > 0" b)'

expect unusual_outputs_are_checked '3 1' 'yesbench $quick --rows datagram-1,terminal-1,head-64K-1 \
	--only wrong,short --peer wrong=./wrong --peer short=./short >log 2>&1
	echo $(grep -c "wrong: wrong data" log) $(grep -c "short: .* ended before byte 65536" log)'

# scaled FACTOR: the released results, with ten samples each that are so many times as fast.
scaled() {
	jq ".rows |= .[:1] | .rows[].results |= .[:2] |
		.rows[].results[].samples = [range(10) | (100 + . / 2) * $1]" released.json >"$1.json"
}
for factor in 0 1 1.02 0.8 1.25; do
	scaled $factor
done
for case in '1.02 0 0 2' '0.8 0 2 0' '0 0 2 0' '1.25 2 0 0'; do
	read -r factor faster slower same <<<"$case"
	expect "change_by_$factor" \
		"Of 2: $faster faster, $slower slower, $same within the noise, 0 with too few samples." \
		"yesbench --compare 1.json $factor.json | tail -n 1"
done
expect change_has_its_size 2 'yesbench --compare 1.json 0.8.json | grep -c " -20.0%  *-2.* to  *-1"'
cp "$tests/released/sweeps.json" sweeps.json
expect released_results_compare 2 'for file in released sweeps; do
	yesbench --compare $file.json $file.json 2>&1; done | grep -c ": 0 faster, 0 slower"'
jq '.machine.cpu = "other"' 1.json >other.json
expect other_machine_is_named 'WARNING: the two machines differ, in: cpu' \
	'yesbench --compare 1.json other.json | grep WARNING'
expect too_few_samples_are_no_verdict $'yesbench: too few samples to compare: measure with --repeats 5 or more\n1' \
	'yesbench --compare good good 2>&1 >/dev/null; echo $?'
head -c 999 released.json >cut.json
yescheck --json --bytes 1 cat >foreign.json
jq '.version = 2' 1.json >newer.json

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
refuses cut_file '--compare 1.json cut.json' "'cut.json' is not valid JSON, or is truncated"
refuses foreign_file '--compare foreign.json 1.json' \
	"'foreign.json' is JSON, but was not saved by yesbench --json"
refuses newer_file '--compare 1.json newer.json' \
	"'newer.json' is from a newer yesbench, of yesdev 0.1.0"
jq '.rows += .rows' 1.json >twice.json
refuses row_twice '--compare twice.json twice.json' "'twice.json' has '$(jq -r .rows[0].name 1.json)' twice"
expect small_files_take_little_memory 0 '(ulimit -v 30000; yesbench --compare 1.json 1.json >log); echo $?'
expect neighbours_are_set_up 'true true true' 'yesbench $quick --rows "beside-*" --json beside &>log
	echo $(jq ".rows[] | .skipped != null or .results[0].median > 0" beside)'
refuses one_file '--compare 1.json' '--compare takes two files, and no other options'
finish
