#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed --tty: which answer it gives, and how it runs the command.
# shellcheck disable=SC2016,SC1111,SC1112
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
PATH=$(dirname "$0"):$(dirname "$0")/../lib:$PATH . tap.sh
PATH=$PWD/userspace:$tests:$PATH
: "${TAP_JOBS:=4}"

# picks NAME HEARD OPTIONS [KIND]: unless KIND says otherwise, it asks One, Two and Three.
picks() {
	expect "$1" "0 heard $2" "yesfeed $3 -- prompts ${4:-plain} >log 2>errors
		echo \$? \"\$(tail -n 1 log)\"; grep -v 'did not match any question' errors"
}

# refuses NAME WHY OPTIONS [KIND]
refuses() {
	expect "$1" "125 $2" "yesfeed $3 -- prompts ${4:-plain} >log 2>errors
		echo \$? \$(sed -n 's/^yesfeed: \(.*\), so .*/\1/p' errors)"
}

expect no_that_fitted_part_of_a_word_still_guards_its_own 125 'yesfeed --when a.txt=n --when b.key=n --yes bash -c "
	read -p \"Erase data.txt? \"; echo Next: a.txt; read -p \"Erase b.key? \"; read -p \"Go on? \"
	" &>log; echo $?'
# at_menu NAME RESULT ANSWER [PROMPT]: RESULT is the status, and what was read or is offered.
at_menu() {
	expect "$1" "$2" "yesfeed --when 'edition=$3' -- bash -c 'echo Choose an edition:
		echo \"1) Minimal 2) Standard 3) Full\"
		read -p \"${4:-Enter a number [1-3]}: \"; echo got \$REPLY' &>log
		echo \$? \$(sed -n 's/^got //p; s/^The choices offered://p' log)"
}

for answer in Standrd 7 -1 a '1 7'; do
	at_menu "menu_refuses_${answer/ /_}" '125 1) Minimal 2) Standard 3) Full' "$answer"
done
at_menu menu_takes_a_label '0 2' Standard
at_menu menu_takes_several_numbers '0 1,2-3' 1,2-3
at_menu menu_takes_what_its_prompt_offers '0 q' q 'A number, or q to quit'
at_menu menu_takes_a_value_that_it_asks_for '0 /opt' /opt 'A number, or a path'
picks tty_alone_means_yes '[y][y][y]' --tty
picks no_gets_a_terminal '[No]' '--line No' silent_on_a_pipe
picks no_in_a_file_gets_a_terminal '[y]' '--pattern-file <(printf "\357\273\277y\r\nn\r\n")' \
	silent_on_a_pipe
for line in '' q 'y '; do
	picks "line_${line/ /_}_gets_a_terminal" "[${line% }]" "--line '$line'" silent_on_a_pipe
done
for line in y YES; do
	picks "line_${line}_gets_a_pipe" '' "--line $line" silent_on_a_pipe
done
expect data_is_not_typed "125 1" \
	'yesfeed --line 123 head -n 1 2>errors; echo $? $(grep -c "add --pipe" errors)'
picks no_declines_the_rest '[n][y][n]' '--when Two=y --no'
picks defaults '[][a][]' '--when Two=a --defaults'
for option in --pipe '--bytes 9' '--buffer 64K'; do
	picks "no_with_${option% *}" '' "--line n $option" silent_on_a_pipe
done
expect stop_tells_of_the_pipe 'A line other than y or yes gives the command a terminal. For a pipe, add --pipe.' \
	'yesfeed --line n --lines 1 cat 2>&1 | tail -n 1'
picks arrow '[=][y][y]' '--when "One? => =" --yes'
picks text_with_an_equals_sign '[n]' '--when "(x)=1 => n"' odd_text
picks other_case_answers '[a][n][y]' '--when ONE=a --when two=n --yes'
picks other_case_no_wins '[a][n][a]' '--when two=n --line a'
refuses other_case_and_another_answer 'a rule matches this question only if letter case is ignored' \
	'--when two=b --line a'
above="a rule matches the text above this question, but not the question itself"
refuses yes_from_above "$above" '--when Delete=y --line n' clears
picks yes_from_above_and_below '[y][y]' '--when Delete=y --yes' clears
picks ellipsis '[x][x]' '--when "One ... Name=x"' far_above
picks line '[%n é][%n é][%n é]' '--tty --line "%n é"'
picks rule_then_y '[y][a=b][y]' '--when Two=a=b --yes'
picks rules_use_up_nothing '[a][r][b]' '--answer a --answer b --when Two=r'
picks line_follows_the_answers '[a][z][z]' '--answer a --line z'
picks longer_text_wins '[c][y][y]' '--optional --when On=a --when One=c --when ne=b --yes'
refuses rules_at_odds 'two rules match this question and give different answers' '--when Go=a --when y/N=' offers
refuses part_of_a_word "a rule matches only part of a word or a name in this question" '--when On=a --yes'
for rule in 'One = n' 'One =n' 'One= n' 'One=>n'; do
	picks "blanks_in_${rule// /_}" '[n][y][y]' "--when '$rule' --yes"
done
picks value_keeps_its_blanks '[ a ][y]' '--when "One= a " --yes' child_reads_ahead
picks any_apostrophe '[n]' '--when "it’s=n" --line y' odd_text
reworded="the question has a rule's name or words, but writes them differently"
refuses text_in_the_users_quotes "$reworded" \
	"--when '\"Two\"=n' --yes"
picks dot_is_plain_text '[y][y][y]' '--optional --when "O.e=n" --line y'
picks wildcard '[y][n][n]' '--when "T*=n" --line y'
picks echo_is_no_question '[Three][y][c]' '--when One=Three --when Three=c --yes'
refuses value_from_above "$above" '--when One=a --line z' far_above
picks ellipsis_at_the_end '[a][a]' '--when "One ...=a" --line z' far_above
picks lines_lifts_the_limit 450 '--tty --lines 150' many
picks long_list_lifts_the_limit 642 '--tty --pattern-file <(seq 150)' many
expect changing_answers_meet_the_limit 125 \
	'yesfeed --tty --pattern-file <(seq 3 4) prompts menu &>log; echo $?'
picks longest_answer 4097 '--answer "$(printf %04095d 0)"' long
expect lines_ends_it $'yesfeed: the number of answers has reached the limit set by --lines\nThree?\n125' \
	'{ yesfeed --tty --lines 2 prompts plain >log; echo $?; } 2>&1 | sed "1d; s/, so.*//"'
expect question_after_much_output n 'yesfeed --when Last=n bash -c "printf %300000s
	read -p Last? a; echo \$a >got" >log; cat got'

for file in 'lf a\n\nb\n' 'crlf a\r\n\r\nb\r\n' 'cr a\r\rb\r' 'mixed a\r\n\nb\n' \
	'no_final_newline a\n\nb' 'utf8_mark \357\273\277a\n\nb\n'; do
	picks "file_${file%% *}" '[a][][b]' "--tty --pattern-file - < <(printf '${file#* }')"
done
picks file_repeats '[a][b][a]' '--tty --pattern-file <(printf "a\nb")'

# says NAME MESSAGE STATUS FILE OPTIONS: printf makes standard input from FILE.
says() {
	expect "$1" "yesfeed: $2"$'\n'"$3" "printf '$4' | yesfeed $5; echo \$?"
}

file='--tty --pattern-file - true'
says trailing_space "warning: line 2 of '-' ends in a space, which is typed" 0 'a\nb \n' "$file"
says blank_last_line "warning: '-' ends in a blank line, which is typed as Enter" 0 'a\n\n' "$file"
says utf16 "'-' is in UTF-16 or UTF-32: save it as UTF-8" 125 '\377\376y\0' "$file"
says mark_alone "the pattern in '-' is empty" 125 '\357\273\277' "$file"
control='contains the control character'
says null "answer 2 of --pattern-file $control ^@, which cannot be typed" 125 'a\n\0' "$file"
says control "answer 1 of --when $control ^C, which cannot be typed" 125 '' "--when $'a=\3' true"
says too_long "answer 1 of --answer is too long: a terminal's line holds 4095 bytes" 125 '' \
	'--answer "$(printf %4096s x)" true'
for rule in text =answer; do
	says "rule_$rule" '--when takes TEXT=ANSWER, where TEXT is part of the question' 125 '' \
		"--when $rule true"
done
says no_command '--tty, --yes, --no, --answer and --when need a command' 125 '' '--answer a'
says bad_timeout "invalid time '5s' for --timeout: give seconds, such as 30 or 0.5" 125 '' \
	'--timeout 5s true'
says no_in_utf16 "'-' is in UTF-16 or UTF-32: save it as UTF-8
A line other than y or yes gives the command a terminal. For a pipe, add --pipe." 125 '\377\376n\0' \
	'--pattern-file - true'
says bytes '--pipe, --bytes, --buffer and --direct cannot be combined with --tty, --yes, --no, --answer or --when' \
	125 '' '--tty --bytes 1 true'
says not_found "'./absent': No such file or directory" 127 '' '--tty ./absent >/dev/null'
says full_output 'standard output: No space left on device' 125 '' '--tty echo >/dev/full'
says closed_output 'standard output: Bad file descriptor' 125 '' '--tty echo >&-'

says no_such_key "--keys: there is no key named 'Dwn'; --help lists the names" 125 '' \
	'--keys "a=Up Dwn" true'
says no_keys "--keys takes TEXT=KEYS, such as 'Extras=Down Space Enter'" 125 '' '--keys a= true'
says rule_without_an_arrow "line 3 of '-' does not have the form TEXT => ANSWER" 125 '# a\n\nb = secret' \
	'--rules - true'
says rules_in_latin1 "'-' is not valid UTF-8: convert it to UTF-8" 125 '\351t\351 => n' '--rules - true'
says no_rules "'-' has no rules" 125 '# none\n' '--rules - true'
says left_over "'true' asked for 0 of the 1 answers given with --answer" 125 '' \
	'--strict --answer a true'
unused="warning: the rule 'Uno' did not match any question"
says unused_rule "$unused" 0 '' '--when Uno=n --when Two=n --no prompts plain >log'
says unused_rule_when_strict "$unused
yesfeed: --strict requires every rule to match a question" 125 '' '--strict --when Uno=n true'
unmatched="yesfeed: 'prompts' may have done what the rule 'Uno' was meant to prevent.
If that rule may go unused, put --optional before it."
says longer_word_does_not_use_a_rule "${unused//Uno/On}"$'\n'"${unmatched//Uno/On}" 125 '' \
	'--when On=d --when One=n --yes prompts plain >log'
for options in 'Uno=n --yes' 'Uno=d --defaults' 'Uno=no --when Two=y --no'; do
	says "unused_decline_${options##* }" "$unused"$'\n'"$unmatched" 125 '' \
		"--when $options prompts plain >log"
done
says unused_choice "$unused"$'\n'"$unmatched" 125 '' '--when Uno=Preact --defaults prompts list >log'
says unused_decline_and_a_default "$unused"$'\n'"$unmatched" 125 '' \
	'--when Uno=n --defaults prompts shows_a_default >log'
says unused_decline_and_a_chosen_value "$unused" 0 '' \
	'--when Uno=n --answer /srv prompts shows_a_default >log'
expect rule_in_doubt_is_not_called_unused '125 0' \
	'yesfeed --when Delete=n --yes prompts clears &>log; echo $? $(grep -c warning log)'
expect misspelt_value_fails_only_when_strict '0 125 0' '
	status() { yesfeed --defaults "$@" -- sh -c "printf \"Port [80]: \"; read a" &>log; echo $?; }
	echo $(status --when Prot=9090; status --strict --when Prot=9090
		status --strict --when Port=9090)'
says unused_value "$unused" 0 '' '--when Uno=/opt --yes prompts plain >log'
says optional_is_for_later_rules "$unused"$'\n'"$unmatched" 125 'Dos => n' \
	'--when Uno=n --optional --rules - --yes prompts plain >log'
picks optional_when_strict '[y][y][y]' '--strict --yes --optional --when Uno=n'
says optional_comes_first '--optional applies to the rules after it, and there are none' 125 '' \
	'--when Uno=n --optional true'
says yes_and_no 'give --yes or --no, not both' 125 '' '--yes --no true'
says defaults_and_a_line '--defaults cannot be combined with --line or --pattern-file' 125 '' \
	'--defaults --line a true'
regex='A rule is plain text, with * for part of a name and ... for any text.'
regex+=' Put a backslash before a sign that the prompt really shows.'
for text in '.*\.key' 'rm.*key' ^keep .key$ 'a.key|b.key' 'sd[a-c]' 'a?.key' '**/key' '{a,b}.key'; do
	says "regex_$text" "'$text' looks like a regex, and would never match."$'\n'"$regex" 125 '' \
		"--when '$text=n' true"
done
refuses regex_in_a_file 'a rule that declines looks like a regex, and has not matched' \
	'--rules <(echo "Two|Three => n") --yes'
picks regex_in_a_file_opens '[n][n][n]' '--rules <(echo "Two|Three => n") --no'
for answer in '"n"' '“no”' 'n.' '"d"'; do
	says "decorated_$answer" "the answer for 'a' has quotes or punctuation, which would be typed: \
write ${answer//[^a-z]} alone" 125 "a => $answer" '--rules - true'
done
says comment "the answer for 'a' has a comment, which would be typed: write n alone" 125 \
	'a => n # never' '--rules - true'
picks no_decoration '[.q][C#][-1]' '--when One=.q --when Two=C# --when Three=-1'
for joint in '\n' ''; do
	picks "joined_rules_${#joint}" '[n][n][y]' \
		"--yes --rules <(printf '\357\273\277One => n$joint\357\273\277Two => n')"
done
picks joined_answers '[a][b][a]' '--tty --pattern-file <(printf "a\n\357\273\277b\n")'
says script_on_a_pipe "warning: standard input is not passed on to 'sh'. To run a script from a pipe:
  yesfeed --yes -- sh -c \"\$(curl URL)\"" 0 'exit' '--answer exit sh >log'
picks rule_runs_into_the_prompt '[n][x]' '--when "8 9 Name=x" --when "10 11 Name=n"' far_above

for file in 'lf # c\n\nOne? => a=>b\nTwo => \n' 'crlf # c\r\n\r\nOne? => a=>b\r\nTwo =>\r\n' \
	'cr # c\rOne? => a=>b\rTwo =>' 'utf8_mark \357\273\277One? => a=>b\nTwo=>' \
	'blanks \t# c\n \n One?\t=>\302\240a=>b \nTwo  =>  '; do
	picks "rules_${file%% *}" '[a=>b][][y]' "--yes --rules <(printf '${file#* }')"
done
expect trace "yesfeed: question 1:
  | Password:
  the rule 'Pass' gives a secret
yesfeed: question 2:
  | Password accepted.
  | Host:
  --answer gives 'h'" 'yesfeed --trace --when Pass=sesame --answer h \
	prompts accepts_a_password 2>&1 >log | sed "s/ $//"'
expect queries_are_not_passed_on 0 \
	'yesfeed --tty yesfeed --tty prompts asks_where_it_is | grep -c 6n'

expect output_is_whole same 'head -c 300000 /dev/urandom >in
	yesfeed --tty cat in | { sleep 0.5; cmp - in; } && echo same'
expect errors_join_the_output $'a\nb\nc' 'yesfeed --tty sh -c "echo a; echo b >&2; echo c" 2>&-'
expect terminal_gets_carriage_returns ' 61 0d 0a' \
	'yesfeed --tty yesfeed --tty echo a | od -An -tx1'
expect each_answer_has_an_echo $'a\nb\n\nheard [a][b]' \
	'yesfeed --answer a --answer b prompts no_prompt'
expect closed_input_and_errors 'heard [y][y][y]' 'yesfeed --tty prompts plain <&- 2>&- | tail -n 1'
expect pagers_are_told $'-FX -e xterm-256color\nmine' 'env -u LESS -u MORE -u TERM yesfeed --tty \
	sh -c "echo \$LESS \$MORE \$TERM"; LESS=mine yesfeed --tty sh -c "echo \$LESS"'
expect status '7 143' '{ echo $(yesfeed --tty sh -c "exit 7"; echo $?
	yesfeed --tty sh -c "kill \$\$"; echo $?); } 2>/dev/null'
expect reader_that_leaves_ends_it 141 'yesfeed --tty yes | head -n 1 >log; echo ${PIPESTATUS[0]}'
expect command_inherits_no_state same 'state() { "$@" grep -E "^Sig(Blk|Ign)" /proc/self/status
	"$@" ls -1 --color=never /proc/self/fd; }
	[[ $(state env) == $(state yesfeed --tty) ]] && echo same'
expect daemon_lives_on_and_holds_nothing_up $'0\nalive' 'mkfifo go back
	yesfeed --tty sh -c "(read a <go; echo alive >back) &"; echo $?; echo >go; cat back'
expect daemon_that_prints_holds_nothing_up 0 'set -o pipefail
	yesfeed --tty sh -c "yes $(printf %099d 0) & sleep 0.2" | while read -r; do :; done; echo $?'
expect signals_are_passed_on 9 'mkfifo ready
	yesfeed --tty sh -c "trap \"exit 9\" TERM; echo >ready; while :; do sleep 0.1; done" >log &
	read <ready; kill $!; wait $!; echo $?'
expect signal_ends_it_behind_a_stalled_reader 143 'mkfifo out; exec 3<>out
	yesfeed --tty yes >out & read <out; sleep 0.5; kill $!; wait $!; echo $?'
expect killing_it_kills_the_command started 'mkfifo ready
	yesfeed --tty sh -c "trap \"\" HUP; exec >ready; echo started; sleep 3 >&-; echo survived" &
	disown; { read; echo $REPLY; kill -9 $!; cat; } <ready'
# An outer yesfeed is the keyboard, of a terminal whose interrupt key is q.
expect ctrl_c_reaches_the_command $'caught\n9' 'cat >inner <<-"END"
		trap "echo caught; exit 9" INT; echo >ready; while :; do sleep 0.1; done
	END
	cat >outer <<-"END"
		trap : INT; mkfifo ready; (read a <ready; stty intr q; read a) </dev/tty &
		yesfeed --tty sh inner >log; echo $? >>log
	END
	yesfeed --answer q sh outer >/dev/null; cat log'
# CPU time would depend on the machine. Each look at the command takes some reads, and a spin never sleeps.
expect silence_burns_no_cpu $'few reads\nsleeping' '
	yesfeed --tty sh -c "printf Working...; sleep 99" >log &
	reads() { sed -n "s/^syscr: //p" /proc/$!/io; }
	sleep 2; before=$(reads); sleep 2; (($(reads) - before < 300)) && echo few reads
	for _ in {1..20}; do grep -o sleeping /proc/$!/status && break; done; kill $!'
finish
