#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed answers real prompt libraries, judged by what they wrote. tests/long/toolkits.py runs this.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
PATH=$PWD/userspace:$PWD/build/feed:$PWD/tests/feed:$TOOLKITS:$PATH
export RECORDINGS=$scratch/recordings
mkdir "$RECORDINGS"
[[ ! ${RECORD:-} ]] || PATH=$PWD/build/recorder:$PATH
: "${TAP_JOBS:=4}"
export LC_ALL=C.UTF-8 TERM=xterm PYTHONPATH=$TOOLKITS/python
export frameworks='Vue Preact React-Native Solid Lit Qwik Ember Alpine Svelte React Angular'

ln -s "$TOOLKITS/node_modules" "$scratch"
cat >"$scratch/inquirer.mjs" <<'END'
import * as ask from '@inquirer/prompts';
import fs from 'fs';
fs.writeFileSync('got', [
	await ask.input({ message: 'Project name', default: 'my-app' }),
	await ask.confirm({ message: 'Install docs?' }),
	await ask.confirm({ message: 'Wipe?', default: false }),
	await ask.password({ message: 'Password' }),
	await ask.select({ message: 'Pick a framework', choices: process.argv.slice(2) }),
].join(' '));
END
cat >"$scratch/clack.mjs" <<'END'
import * as ask from '@clack/prompts';
import fs from 'fs';
const heard = [
	await ask.text({ message: 'Project name', initialValue: 'my-app' }),
	await ask.confirm({ message: 'Install docs?' }),
	await ask.confirm({ message: 'Wipe?', initialValue: false }),
	await ask.password({ message: 'Password' }),
];
const spinner = ask.spinner();
spinner.start('Fetching the docs');
await new Promise(done => setTimeout(done, 2000));
spinner.stop('Fetched');
heard.push(await ask.select({ message: 'Pick a framework', maxItems: 6,
	options: process.argv.slice(2).map(value => ({ value, hint: 'a hint' })) }));
fs.writeFileSync('got', heard.join(' '));
END
export questionary='import questionary as ask, sys
print(ask.text("Project name", default="my-app").ask(), ask.confirm("Install docs?").ask(),
      ask.confirm("Wipe?", default=False).ask(), ask.password("Password").ask(),
      ask.select("Pick a framework", sys.argv[1:]).ask(), file=open("got", "w"))'

for command in 'inquirer node $scratch/inquirer.mjs' 'clack node $scratch/clack.mjs' \
	'questionary python3 -c "$questionary"' 'survey survey'; do
	name=${command%% *} command="${command#* } \$frameworks"
	expect "$name" '0 demo app false true sesame React' 'yesfeed --when "name=demo app" \
		--when "Install docs=n" --when Password=sesame --when framework=React --yes -- '"$command"' >log
		echo $? $(sed "s/True/true/; s/False/false/" got); grep -o sesame log'
	expect "${name}_has_no_such_choice" '125 log' 'yesfeed --when framework=Elm --line "" -- '"$command"' &>log
		echo $? $(ls)'
done
expect inquirer_check_list $'125\nb' 'cat >"$scratch/$$.mjs" <<-"END"
		import { checkbox } from "@inquirer/prompts";
		import fs from "fs";
		fs.writeFileSync("got", String(await checkbox({ message: "Extras", choices: ["a", "b"] })));
	END
	rm -f got; yesfeed --when Extras=b node "$scratch/$$.mjs" &>log; echo $?
	yesfeed --keys "Extras=Down Space Enter" node "$scratch/$$.mjs" >log; cat got'

for box in whiptail dialog; do
	# in_box NAME HEARD OPTIONS BOX: its status, and what it wrote.
	in_box() {
		expect "${box}_$1" "$2" "rm -f got; yesfeed $3 -- bash -c '$box $4 2>heard
			echo \$? \$(<heard) >got' &>log || echo \$?; cat got 2>&-"
	}
	in_box no 1 '--when "Erase the database=n"' '--yesno "Erase the database?" 8 18'
	in_box yes 0 --tty '--defaultno --yesno "Erase the database?" 8 40'
	in_box message 0 --tty '--msgbox Hello 8 40'
	in_box text '0 /srv/a/path/that/is/longer' '--when Folder=/srv/a/path/that/is/longer' \
		'--inputbox Folder 9 20 /opt/app'
	in_box password '0 sesame' '--when Password=sesame' \
		'--passwordbox "Password, please. It is not shown." 10 24'
	menu='--menu Framework 12 40 3 $(printf "%s\n" $frameworks | cat -n)'
	in_box menu '0 10' '--when Framework=React' "$menu"
	in_box first_in_menu '0 1' '--when Framework=Vue' "$menu"
	in_box menu_by_tag '0 5' '--when Framework=5' "$menu"
	in_box menu_cancelled 1 '--when Framework=Cancel' "$menu"
	in_box menu_without_a_guess 125 --tty "$menu"
	in_box check_list 125 '--when Extras=b' '--checklist Extras 12 40 3 a A off b B off'
	in_box ticked '0 b' '--keys "Extras=Down Space Enter"' \
		'--separate-output --checklist Extras 12 40 3 a A off b B off'
done
expect one_dialog_after_another '1 0 1' 'rm -f got; yesfeed --when Erase=n --yes bash -c "
	for text in Erase Keep Erase; do whiptail --yesno \$text? 8 40; echo \$? >>got; done" >log
	echo $(<got)'

expect readline_with_a_default /srv/x 'yesfeed --answer /srv/x python3 -c "import readline
readline.set_startup_hook(lambda: readline.insert_text(\"/opt/app\"))
print(input(\"Folder: \"), file=open(\"got\", \"w\"))" >log; cat got'
# chooses NAME HEARD OPTIONS COMMAND: yesfeed's status, and what COMMAND wrote.
chooses() {
	expect "$1" "$2" "rm -f got; yesfeed $3 -- bash -c '$4 >got' &>log; echo \$? \$(<got)"
}
chooses gum_input '0 Ada Lovelace' '--when "Name=Ada Lovelace"' 'gum input --header Name'
chooses gum_password '0 sesame' --when=Password=sesame 'gum input --password --header Password'
chooses gum_choose '0 React' --when=Choose=React 'gum choose $frameworks'
chooses gum_filter '0 Svelte' --answer=Svelte 'gum filter $frameworks'
chooses gum_confirm '0 1' --when=Erase=n '{ gum confirm Erase? >&2; echo $?; }'
chooses fzf '0 Svelte' --answer=Svelte 'printf "%s\n" $frameworks | fzf'
expect commitizen '0 feat(cli): add a flag' 'rm -rf .git; git init -q; git config user.name a
	git config user.email a@localhost; : >file; git add file
	yesfeed --when "type of change=feat" --when "the scope=cli" --when "short and=add a flag" \
		--when BREAKING=n --line "" -- python3 -m commitizen commit >log
	echo $? $(git log --format=%s)'
expect commitizen_in_node '0 feat: add a flag' 'rm -rf .git; git init -q; git config user.name a
	git config user.email a@localhost; ln -sf "$TOOLKITS/node_modules" .
	echo "{\"path\": \"cz-conventional-changelog\"}" >.czrc; git add .czrc
	yesfeed --when "type of change=feat" --when "short,=add a flag" --line "" -- \
		node_modules/.bin/cz >log
	echo $? $(git log --format=%s)'
expect copier '0 demo False True' 'rm -rf made; mkdir -p t; echo "{{name}} {{docs}} {{ci}}" >t/a.jinja
	echo "{name: {help: Project name, default: my-app}, docs: {type: bool, help: Add docs}," \
		"ci: {type: bool, help: Add tests, default: false}}" >t/copier.yml
	yesfeed --when name=demo --when docs=n --yes -- python3 -m copier copy t made >log
	echo $? $(<made/a)'
expect debconf_suggests_its_question "--when 'Purge the data? => ANSWER'" '
	printf "%s\n" "Template: t/a" "Type: boolean" "Description: Purge the data?" " Why." >t.templates
	printf "%s\n" "#!/bin/sh" ". /usr/share/debconf/confmodule" "db_input critical t/a" db_go >t.config
	chmod +x t.config; printf "Config: c\nTemplates: t\n" >rc
	printf "\nName: %s\nDriver: File\nFilename: $PWD/%s.dat\n" c c t t >>rc
	DEBCONF_SYSTEMRC=rc DEBIAN_FRONTEND=dialog yesfeed --strict ./t.config 2>&1 >log |
		grep -o -- "--when.*"'
expect cookiecutter '0 demo-BSD' 'mkdir -p "t/{{cookiecutter.name}}-{{cookiecutter.licence}}"
	echo "{\"name\": \"a\", \"licence\": [\"MIT\", \"BSD\"]}" >t/cookiecutter.json
	HOME=$PWD yesfeed --when name=demo --when licence=BSD python3 -m cookiecutter -f t >log
	echo $? demo-*'
expect pinentry '0 words' 'export GNUPGHOME=$(mktemp -d); echo words >plain; rm -f plain.gpg
	echo "pinentry-program $(type -P pinentry-curses)" >$GNUPGHOME/gpg-agent.conf
	yesfeed --when "Passphrase=a long one, 42" gpg -c plain >log
	echo $? $(gpg -qd --batch --passphrase "a long one, 42" plain.gpg)
	gpgconf --kill all; rm -rf $GNUPGHOME'

# The rest would teach a replay nothing.
PATH=$PWD/userspace:$PATH
expect a_stop_in_dialog_restores_the_terminal '0 1 0 125' 'tmux="tmux -S socket$$ -f /dev/null"
	rm -f status
	$tmux new -d "yesfeed --strict dialog --yesno Erase? 8 40; echo \$? >status; read a"
	until [[ -s status ]]; do sleep 0.1; done
	echo $($tmux display -p "#{alternate_on} #{cursor_flag} #{keypad_flag}") $(<status)
	$tmux kill-server'
for term in linux tmux-256color; do
	expect "dialog_in_$term" '0 b' "TERM=$term"' yesfeed --keys "Pick=End Enter" bash -c "
		dialog --menu Pick 12 40 3 a A b B 2>got" >log; echo $? $(<got)'
done
expect nothing_is_queued_behind_sudo '0 n' 'yesfeed --when Erase=n --yes bash -c "
	sudo -n sh -c \"printf \\\"Checking disks: \\\"; sleep 5; echo done\"
	read -p Erase? a; echo \$a >got" >log; echo $? $(<got)'
expect ffmpeg_is_left_alone first 'yesfeed --answer first bash -c "
	ffmpeg -re -f lavfi -i anullsrc -t 4 -f null - && read -p Name? a && echo \$a >got" >log
	cat got'
expect under_qemu_user 'heard [n][y][y]' \
	'qemu-x86_64 "$(type -P yesfeed)" --when One=n --yes prompts plain | tail -n 1'
expect ctrl_c_under_qemu_user 9 'rm -f ready; mkfifo ready; set -m
	qemu-x86_64 "$(type -P yesfeed)" --tty sh -c "trap \"exit 9\" INT; echo >ready; sleep 170" >log &
	set +m; read <ready; kill -INT $!; wait $!; echo $?'
expect under_gvisor $'heard [n][y][y]\nheard [No]' 'for kind in plain toggle; do
	runsc --rootless --network=none --ignore-cgroups do "$(type -P yesfeed)" --line y \
		--when One=n --when Erase=n "$(type -P prompts)" $kind </dev/null 2>errors | tail -n 1; done'

# What tmux and xterm differ in is left out: backspace in the first column, and inserting a row
# outside those that scroll.
export scribble='BEGIN {
	srand(seed)
	split("A B C D E F G H J K L M P X @ S T d", finals)
	split("\r|\n|\r\n|\033[5G\b|\0337|\0338|\033M|\033[7m|\033[m|\033[r|\033]0;a title\a|" \
	      "\033[2;9r\033[9H\n\n\033[3H\033[L\033[2H\033M\033[r", others, "|")
	for (i = 0; i < 400; i++) {
		kind = rand()
		if (kind < 0.4)
			printf "%s\033[%dG", substr("the quick brown fox jumps over it", 1, rand() * 34), 1 + rand() * 9
		else if (kind < 0.7)
			printf "\033[%d%s", rand() * 2, finals[1 + int(rand() * 18)]
		else
			printf "%s", others[1 + int(rand() * 12)]
	}
	printf "\033[r\033[900H漢字 é e\314\201\033[9Gx\033[?1049hgone\033[?1049l end"
}'
expect screen_agrees_with_tmux '' 'for seed in 1 2 3 4 5; do
		awk -v seed=$seed "$scribble" >bytes
		tmux="tmux -S socket$seed -f /dev/null"
		$tmux new -d -x 30 -y 1000 "stty -opost; cat bytes; read a"
		until $tmux capture-pane -p >theirs && grep -q "x end" theirs; do sleep 0.1; done
		$tmux kill-server
		ASAN_OPTIONS=detect_leaks=0 render 30 <bytes | sed "s/ *$//" | diff theirs -
	done'
finish
[[ ! ${RECORD:-} ]] || cp -t tests/feed/recordings "$RECORDINGS"/{clack,cookiecutter,pinentry} \
	"$RECORDINGS"/{inquirer,inquirer_check_list,questionary,readline_with_a_default,survey} \
	"$RECORDINGS"/{gum_{input,password,choose,confirm},whiptail_{no,menu,text}} \
	"$RECORDINGS"/dialog_{no,first_in_menu,menu_cancelled,password,check_list}
