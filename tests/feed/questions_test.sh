#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed answers each kind of question in ./prompts.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
PATH=$PWD/userspace:$PWD/build/feed:$tests:$PATH
: "${TAP_JOBS:=8}"

# hears KIND HEARD OPTIONS
hears() {
	expect "$1" "heard $2" "yesfeed $3 -- prompts ${1%%:*} | tail -n 1"
}

# shows KIND OUTPUT OPTIONS: all that it prints, and then its status. The echo is left out: on a
# busy machine any answer may be typed, which has one, or offered, which has none.
shows() {
	expect "$1" "$2" "{ yesfeed $3 -- prompts ${1%%:*}; echo \$?; } 2>&1 |
		sed 's/^One? first$/One? /; s/^Two? second$/Two? /'"
}

two='--answer first --answer second'
for kind in own_line no_prompt dev_tty calls_stty flushes child_reads_ahead drains timed \
	line_editor polls some_keys; do
	hears $kind '[first][second]' "$two"
done
for kind in needs_terminal silent_on_a_pipe timed_late; do
	hears $kind '[y]' --tty
done
for kind in key_then_line key_then_work timed_key; do
	hears $kind '[f][second]' "$two"
done
hears passes_keys_on '[][first]' '--answer first'
hears passes_a_question_on '[a][b]' '--answer a --when Two=b'
hears two_keys '[f][s][third]' "$two --answer third"
hears key_then_line:enter '[][second]' '--answer "" --answer second'
hears drains_for_a_second '[first][second]' "$two"
for kind in coloured two_writes; do
	hears $kind '[n]' '--when Two=wrong --when One?=n'
done
hears steps_of_any_length '[n][n][n][n][n]' '--when One=n'
shows slow_step $'Unpacking... done\nOne? \n\nheard [first]\n0' "$two"
shows slow_last_step $'One? \nStatus: done\n\nheard [first]\n0' '--answer first'
shows timed:log $'One? \nTwo? \n\nheard [first][second]\n0' "$two"
for kind in password password_late; do
	shows $kind $'Password: \n\nheard 8\n0' '--answer secret'
done

# ended WHY QUESTION: prints what yesfeed says when it ends the command.
ended() {
	printf "\nyesfeed: %s, so 'prompts' was ended:\n%s\n125" "$@"
}

none='no answer is left for this question'
shows plain:none_left $'One? \nTwo? '"$(ended "$none" 'Two? ')" '--answer first'
shows timed:none_left $'One? \nTwo? '"$(ended "$none" 'Two? ')" '--answer first'
expect menu "$(ended 'this question came back after 100 answers or more' \
	$'No such choice.\nChoose 1 or 2: ')"$'\n101' \
	'yesfeed --tty prompts menu >log; echo $?; grep -c "No such" log'
expect no_trap_lets_it_go_on $'125\nlog' \
	'yesfeed --answer a prompts traps &>log; echo $?; sleep 0.2; ls; grep trapped log'
finish
