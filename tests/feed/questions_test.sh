#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed answers each kind of question in ./prompts.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$PWD/build/feed:$tests:$PATH
: "${TAP_JOBS:=8}"

# hears KIND HEARD OPTIONS: with status 0, and no complaint but of a rule that was not needed.
hears() {
	expect "$1" "0 heard $2" "yesfeed $3 -- prompts ${1%%:*} >log 2>errors
		echo \$? \"\$(tail -n 1 log)\"; grep -v 'did not match any question' errors"
}

# shows KIND OUTPUT OPTIONS: all that it prints, and then its status.
shows() {
	expect "$1" "$2" "yesfeed $3 -- prompts ${1%%:*}; echo \$?"
}

# stops KIND WHY OPTIONS: with status 125, and before the command went on.
stops() {
	expect "$1" "125 yesfeed: $2" "yesfeed $3 -- prompts ${1%%:*} >/dev/null 2>log
		echo \$? \$(grep -o '^yesfeed: .*, so ' log | sed 's/, so \$//') \$(ls went_on 2>&-)"
}

two='--answer first --answer second'
for kind in own_line no_prompt dev_tty calls_stty flushes child_reads_ahead drains timed \
	line_editor polls polls_dev_tty nested_epoll io_uring some_keys; do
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
shows slow_step $'Unpacking... done\nOne? first\n\nheard [first]\n0' "$two"
shows slow_last_step $'One? first\nStatus: done\n\nheard [first]\n0' '--answer first'
shows timed:log $'One? first\nTwo? second\n\nheard [first][second]\n0' "$two"
for kind in password password_late; do
	shows $kind $'Password: \n\nheard 8\n0' '--answer secret'
done

hears repeats_the_answered '[n][y]' '--when docs=n --yes'
hears redraws_the_answered:yes '[y][x]' '--when docs=y --line x'
# However a text that a rule declines was printed, no yes follows it.
for kind in redraws_the_answered subject_far_above one_key_secret clears erases_a_line buried \
	overwritten waits_for_enter; do
	stops $kind "a rule matches the text above this question, but not the question itself" \
		'--when docs=n --when delete=n --line y'
done
for kind in subject_far_above name_ends_in_n one_key_secret clears; do
	hears $kind:ellipsis '[n][n]' '--when "Delete ...=n" --line y'
done
stops asks_again 'this question has already been given a different answer' '--when Delete=n --line y'
stops waits_for_enter:no 'a rule says no, but this prompt continues after any answer' '--when Enter=n --yes'
hears waits_for_enter:yes '[]' --yes
hears offers '[y][y][y][yes][y]' --yes
for kind in open_question shows_a_default password; do
	stops $kind:yes 'no answer was given for this question' --yes
done
shows no_prompt:yes "
yesfeed: the command is waiting for input, but the screen shows no question, so 'prompts' was killed:
If its prompts are redirected, let them reach the terminal.
To answer without seeing them, add --unprompted.
125" --yes
hears no_prompt:allowed '[y][y]' '--yes --unprompted'
hears offers:no '[n][n][n][no][n]' --no
hears toggle:no '[No]' --no
stops waits_for_enter:declined '--no cannot decline a prompt that continues after any answer' --no
expect stop_lists_the_choices $'125\nThe choices offered:  y N' \
	'yesfeed --when Go=skip prompts offers &>log; echo $?; grep ^The log'
hears counts_down '[c]' '--when Erasing=c'
hears counts_down_asleep interrupted '--keys Erasing=Ctrl-C'
hears pauses '[first]' '--answer first'
hears reversed '[first]' '--answer first'
hears commands '[p][w][n][n]' '--when Command=p --when Command=w --when Command=n'
stops commands:all_used 'all the rules that match this question have been used' \
	'--when Command=n --when Command=w --line y'
hears spells_yes '[yes][Yes][YES]' --yes
hears spells_yes:by_rule '[yes][Yes][YES]' '--when Wipe=y'
hears numbered_question Green '--when tint=Green'
hears numbered_question:in_order Green '--answer Green'
for kind in numbered numbered_question; do
	stops $kind:yes 'no answer was given for this question' --yes
done
hears numbered_hints '[2]' '--when licence=MIT'
hears numbered 'GNU make' '--when "a tool => gnu make"'
hears numbered:by_number item7 '--when tool=7'
hears late_list '[React]' '--when Pick=React'
hears equal_labels '[React]' '--when Pick=React'
for line in y word; do
	stops password:$line 'a repeated line is never typed at a password prompt' \
		"--tty --line $line"
done
hears password:empty_line 2 '--tty --line ""'
hears password:from_a_file 8 '--tty --pattern-file <(echo sesame)'
expect wrong_password $'125 3\nthis password has been sent three times' '
	yesfeed --when Password=x prompts refuses_passwords >log 2>errors
	echo $? $(grep -c Wrong log); grep -o "this.*times" errors'
expect console '0 heard [n]xterm-256color' 'TERM=linux yesfeed --when One=n prompts console >log
	echo $? "$(tail -n 1 log)"'
expect stop_restores_the_terminal "125 $(printf '\e[?1049l\e[m\e(B\017\e[?25h')" '
	yesfeed --strict prompts takes_the_screen >log 2>errors; echo $? "$(sed s/.*2004h// log)"'
hears asks_in_one_place '[n][n]' '--when Erase=n'
hears has_a_default '[/srv/x][a b]' '--answer /srv/x --answer "a b"'
hears redraws_its_line '[dddé demo]' '--answer "dddé demo"'
hears wraps '[a long answer that wraps twice over]' '--answer "a long answer that wraps twice over"'
hears line_editor:wraps "[$(printf %0450d 7)][second]" '--answer "$(printf %0450d 7)" --answer second'
hears asks_where_it_is '3;3[first]' '--answer first'
hears listens_while_it_works '[first]' '--answer first'
hears through_tee "$(printf '[n[y%.0s' {1..20})" '--when "Keep 1=n" --yes'
hears computes_meanwhile '[first][second]' "$two"
hears polls_and_sleeps '[n]' '--answer n'
hears to_the_end 2 '--keys "Notes=a b Ctrl-D Ctrl-D"'
for kind in spins spins_and_polls; do
	hears $kind '[n]' '--when One=n'
done
expect hurries $'0\n100\nheard [first]' 'yesfeed --answer first prompts hurries >log; echo $?
	grep -c "^Step done.$" log; tail -n 1 log'
shows accepts_a_password $'Password: \nPassword accepted.\nHost: h\n\nheard [h]\n0' \
	'--when Password=sesame --answer h'
hears tells_of_passwords '[ada]' '--when Password=sesame --when User=ada'
stops tells_of_passwords:in_doubt \
	'the matching rule may contain a secret, which this prompt would display' \
	'--when "Password ...=sesame" --answer ada'

hears list:whole_label_first '[React]' '--when framework=React'
hears list:start_of_a_label '[React Native]' '--when "framework=react native"'
hears list:default '[Vue]' '--answer ""'
hears list:keys '[Preact]' '--keys "framework=Down Down Down Up Enter"'
hears toggle '[No]' '--when Erase=n'
hears toggle:yes '[Yes]' --tty
stops list:no_such_choice 'the answer is not one of these choices' '--when framework=Sol'
stops list:yes 'no answer was given for this question' --tty
stops list:two_choices 'the answer matches more than one of these choices' '--when framework=Solid'
stops buttons 'the screen does not show which choice is selected' '--when Erase=n'
stops check_list 'this is a check list, which needs --keys' '--when Extras=lint'
stops ignores_keys 'the answer had no effect, and Enter would take a default' '--when Erase=n'
stops defaults_on_a_key 'no answer was given for this question' --strict
stops circle 'this question has been repeated at least 100 times' '--tty --line y'

# ended WHY QUESTION RULE: prints what yesfeed says when it ends the command.
ended() {
	printf "\nyesfeed: %s, so 'prompts' was killed:\n%s\nSuggested rule:  %s\n125" "$@"
}

none='no answer was given for this question'
for kind in plain timed; do
	shows $kind:none_left $'One? first\nTwo? '"$(ended "$none" 'Two?' "--when 'Two? => ANSWER'")" \
		'--answer first'
done
shows plain:rules_imply_no_yes $'One? n\nTwo? '"$(ended \
	'no rule matches, and neither --yes nor --no was given' 'Two?' \
	"--when 'Two? => ANSWER'")" '--when One=n'
expect menu "$(ended 'this question has been repeated at least 100 times' \
	$'No such choice.\nChoose 1 or 2:' "--when 'Choose 1 or 2: => ANSWER'")"$'\n101' \
	'yesfeed --tty --line y prompts menu >log; echo $?; grep -c "No such" log'
# Each of these stops, and the rule that it prints then settles the question.
for test in 'clears [n][n] --when Delete=n --yes' 'long 3 --when On=a --when ne=b' \
	'clears [n][n] --when Delete=n --when Sure=y' 'list [Vue] --when Pick=Solid --when Preact=a'; do
	read -r kind heard options <<<"$test"
	expect "suggested_rule_settles_$kind${options##*[ =]}" "heard $heard" '
		rule=$(yesfeed '"$options prompts $kind"' 2>&1 | sed -n "s/^Suggested rule://p")
		[[ $rule != *framework* ]] || rule=${rule/ANSWER/Vue}
		eval "yesfeed '"$options"' ${rule/ANSWER/n} prompts '"$kind"'" 2>errors | tail -n 1'
done
# The subjects are alpha, beta, gamma and delta.
for test in 'n [y][n][y][y] --when beta=n --yes' 'y [n][y][n][n] --when beta=y --no' \
	'n [y][n][y][y] --when beta=n --when Proceed=y' \
	'n [y][n][y][y] --when beta=n --when "Found ... Proceed=y"'; do
	read -r answer heard options <<<"$test"
	name=suggested_rule_lasts_with_${options// /_}
	options=$options expect "$name" "0 heard $heard" '
		rule=$(eval "yesfeed $options prompts uninstalls" 2>&1 | sed -n "s/^Suggested rule://p")
		eval "yesfeed $options ${rule/ANSWER/'"$answer"'} prompts uninstalls" >log
		echo $? "$(tail -n 1 log)"'
done
for test in 'odd_text [ANSWER]' 'password 8' 'list [React]' 'counts [y][y][y]'; do
	expect "suggested_rule_answers_${test%% *}" "heard ${test#* }" 'SECRET=sesame
		rule=$(yesfeed --strict prompts '"${test%% *}"' 2>&1 | sed -n "s/^Suggested rule://p")
		[[ $rule != *framework* ]] || rule=${rule/ANSWER/React}
		[[ $rule != *Revert* ]] || rule=${rule/ANSWER/y}
		eval "yesfeed $rule prompts '"${test%% *}"'" | tail -n 1'
done
expect suggested_rule_keeps_an_asterisk_literal '0 a.key' 'touch "*.key" a.key
	rule=$(yesfeed --strict -- rm -i "*.key" 2>&1 | sed -n "s/^Suggested rule://p")
	eval "yesfeed ${rule/ANSWER/y} --no -- rm -i *.key" >.log; echo $? "$(ls)"'
shows hangs "Step 1

yesfeed: nothing was printed for 5 seconds, so 'prompts' was killed:
Step 1
125" '--timeout 5'
expect no_trap_lets_it_go_on $'125\nlog' \
	'yesfeed --answer a prompts traps &>log; echo $?; sleep 0.2; ls; grep trapped log'
expect reader_in_another_session_ends '125' 'mkfifo done
	yesfeed --strict sh -c "setsid sh -c \"exec 3>done; printf Erase?; read a; echo on >&3\"; :" &>log &
	cat done; wait $!; echo $?'
# The command is a script, whose child ignores signals and is about to ask.
for signal in TERM HUP KILL; do
	expect "child_ends_with_$signal" gone 'mkfifo ready
		echo "trap \"\" HUP TERM; exec 3>ready; sleep 1; read a; echo went on >&3" >child
		yesfeed --strict sh -c "sh child; :" &>log &
		disown; { kill -STOP $!; kill -'$signal' $!; kill -CONT $! 2>&-; cat; } <ready; echo gone'
done
# A mount hides the reader as hidepid does. The terminal still shows it, so it is no relay.
unshare -rm true 2>/dev/null || skip_reason='it needs a user namespace'
expect reader_that_proc_hides $'Name: ada\nheard ada' '
	echo "mount -t tmpfs none /proc/\$\$ && read -p \"Name: \" name && echo heard \$name" >script
	unshare -rm yesfeed --answer ada bash script'
finish
