#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed answers real programs. scripts/test-host and tests/long/questions.py provide them.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
PATH=$PWD/userspace:$PATH
: "${TAP_JOBS:=4}"
export LC_ALL=C

expect rm b 'touch a b c; yesfeed --when "file '"'b'"'=n" --yes rm -i a b c >/dev/null; ls'
expect rm_reports_what_it_removed $'0\nb.key' 'touch a.tmp b.key
	yesfeed --when .tmp=y --line n -- rm -iv a.tmp b.key >/dev/null; echo $?; ls'
expect rm_spares_one $'0\nb.key' 'touch a.tmp b.key c.tmp
	yesfeed --when .key=n --yes -- rm -iv a.tmp b.key c.tmp >/dev/null; echo $?; ls'
expect gzip_spares_one '0 2' 'touch a keep.txt; echo | tee a.gz >keep.txt.gz
	yesfeed --when keep.txt=n --when overwrite=y -- gzip a keep.txt >log
	echo $(test ! -e a; echo $?) $(ls keep* | wc -l)'
expect unzip_has_another_word '125 new' 'echo old >a; zip -q x.zip a; echo new >a
	yesfeed --when Overwrite=n -- unzip x.zip &>log; echo $? $(<a)'
expect cryptsetup_has_another_case '0 0' 'truncate -s 20M disk
	yesfeed --when "Are you sure=YES" --rules <(echo "Passphrase => open sesame") -- \
		cryptsetup luksFormat --pbkdf pbkdf2 --pbkdf-force-iterations 1000 disk >log
	echo $? $(printf "open sesame" | cryptsetup open --test-passphrase disk; echo $?)'
expect fdisk_takes_rules_in_order '0 1' 'truncate -s 9M disk
	yesfeed --when "Command (=n" --when "Command (=w" --line "" -- fdisk disk >log
	echo $? $(fdisk -l disk | grep -c ^disk1)'
expect ssh_keygen_gets_no_yes '125 log' 'HOME=$PWD yesfeed --tty -- ssh-keygen &>log; echo $? $(ls)'
expect editor_stops_it $'125\nthis looks like an editor' 'echo Name: >file
	yesfeed --answer a -- nano file >log 2>errors; echo $?; grep -o "this.*editor" errors'
expect cp $'old\nnew' 'echo new >a; echo old >b
	yesfeed --answer n cp -i a b >log; cat b; yesfeed --tty cp -i a b >log; cat b'
expect mke2fs_asks_only_on_a_terminal 'kept kept kept kept erased' 'truncate -s 1M disk; mke2fs -q disk
	fate() { cp disk before; yesfeed "$@" -- mke2fs disk &>log
		cmp -s disk before && echo kept || echo erased; }
	echo $(fate --line n; fate --line ""; fate --line q; fate --defaults; fate --pipe --line n)'
expect rm_with_hidden_prompts '125 keep other' 'touch keep other
	yesfeed --when keep=n --yes -- sh -c "rm -i keep other 2>>.log" &>.errors; echo $? $(ls)'
expect rm_escapes_a_name '0 café.conf' 'touch a café.conf
	yesfeed --when café.conf=n --yes -- rm -i a café.conf >.log; echo $? *'
expect rm_spares_a_wildcard '0 a.key b.key' 'touch a.key a.tmp b.key
	yesfeed --when "*.key=n" --yes -- rm -i * >.log; echo $? $(ls)'
expect rm_spares_a_longer_name '0 copy of a.conf' 'touch a.conf "copy of a.conf"
	yesfeed --when a.conf=y --no -- rm -i * >.log; echo $? $(ls)'

# leaves NAME 'STATUS FILE...' FILES ARGUMENTS: creates FILES, runs yesfeed, and lists those intact.
leaves() {
	expect "$1" "$2" "mkdir -p d/e/d; for file in $3; do echo \"\$file\" >\"\$file\"; done
		yesfeed $4 &>.log; echo \$? \$(for file in $3; do
			grep -sxF \"\$file\" \"\$file\"; done)"
}

# copies NAME RULE OPTION KEPT KEPT_AFTERWARDS: the rule stops cp. The suggested rule then works,
# with the same answer, both beside that rule and in its place. A newer cp exits with 1 after a no.
copies() {
	local stop="125 $4 writes them differently"

	expect "$1" "$stop"$'\n'"0 $5"$'\n'"0 $5" "rule=${2@Q} option=$3"'
		mkdir src dst; touch src/{a,c,d}.txt
		copy() {
			echo old | tee dst/{a,c,d}.txt >log
			yesfeed "$@" "$option" -- cp -i src/* dst/ &>log
			status=$?; ((status != 1)) || status=0
			echo $status $(grep -l old dst/* | cut -c 5) $(grep -o "writes them differently" log)
		}
		copy --when "$rule"
		suggested=$(sed -n "s/ANSWER/${rule: -1}/; s/^Suggested rule://p" log)
		eval "copy --when \"\$rule\" $suggested; copy $suggested"'
}

copies quoted_name_lacks_its_folder "'c.txt'=n" --yes 'c d' c
copies quoted_name_for_a_yes_lacks_its_folder "'a.txt'=y" --no 'a c d' 'c d'
copies quoted_wildcard_lacks_its_folder "'c.*'=n" --yes 'c d' c
copies quoted_name_follows_a_word "overwrite 'c.txt'=n" --yes 'c d' c
copies quoted_name_follows_a_gap "overwrite ... 'c.txt'=n" --yes 'c d' c
copies quoted_name_precedes_a_gap "'c.txt' ... overwrite=n" --yes 'c d' c
copies quoted_name_precedes_the_question "'c.txt' ... cp: overwrite 'dst/c.txt'? => n" --yes 'c d' c
copies pieces_are_out_of_order 'c.txt ... overwrite=n' --yes 'c d' c
leaves shorter_rule_does_not_settle_a_quoted_name '125 d/a.txt' d/a.txt \
	"--when \"'a.txt'=n\" --when a.txt=y rm -i d/a.txt"
leaves source_of_a_copy_is_not_named '125 d/e/a' 'd/e/a d/a' "--when \"'d/e/a'=n\" --yes cp -i d/e/a d"

# erases NAME RULE LINES: the rule names text that is that many lines above its question.
erases() {
	expect "$1" $'125\n0 got n' "rule=${2@Q} lines=$3"'
		echo "echo Next: d/c.txt; seq -f line%g $lines; read -p \"Erase? \"; echo got \$REPLY" >ask
		erase() { yesfeed --when "$rule" "$@" --yes -- bash ask &>log; echo $? $(grep ^got log); }
		erase
		eval "erase $(sed -n "s/ANSWER/n/; s/^Suggested rule://p" log)"'
}

for lines in 1 2000; do
	erases "quoted_name_is_${lines}_above" "'c.txt'=n" $lines
	erases "quoted_subject_is_${lines}_above" "'c.txt' ... Erase=n" $lines
	erases "wildcard_is_${lines}_above" '*.txt=n' $lines
done
leaves name_is_a_word_of_the_prompt '125 a file z' 'a file z' '--when file=y --no rm -i a file z'
leaves name_is_remembered_once_removed '125 z' 'file z' '--when file=y --no rm -i file z'
leaves name_is_not_an_argument '125 a file' 'a file' '--when file=y --no sh -c "rm -i a file"'
leaves name_is_in_a_folder '125 d/a d/file' 'd/a d/file' '--when file=y --no sh -c "rm -i d/a"'
leaves name_is_learnt_from_a_prompt '125 z' 'd/file z' '--when file=y --no sh -c "rm -i d/file z"'
leaves other_name_is_odd '125 a b file' '"a  b" file' '--when file=y --no rm -i "a  b" file'
leaves name_is_in_a_longer_path '125 d/a.txt' 'a.txt d/a.txt' \
	'--when a.txt=y --no rm -i a.txt d/a.txt'
leaves longer_path_comes_first '125 a.txt d/a.txt' 'a.txt d/a.txt' \
	'--when a.txt=y --when descend=y --no rm -ri d a.txt'
leaves same_file_by_another_path '0 b' 'a.txt b' '--when a.txt=y --no rm -i ./a.txt ./b'
leaves folder_covers_its_files '0 b' 'd/a b' '--when d=y --no rm -ri d b'
leaves quoted_names_are_exact '0 z d/a.txt' 'file z a.txt d/a.txt' \
	"--when \"'file'=y\" --when \"'a.txt'=y\" --no rm -i file z a.txt d/a.txt"
leaves word_of_the_prompt_covers_all 0 'a d/a' '--when remove=y --no rm -i a d/a'
leaves name_covers_its_copy '0 a.conf b d/b' 'a.conf b d/a.conf d/b' \
	'--when a.conf=y --no sh -c "cp -i a.conf b d/; true"'
leaves name_does_not_cover_another_copy '125 a.conf d/a.conf d/e/d/a.conf' \
	'a.conf d/a.conf d/e/d/a.conf' '--when a.conf=y --no cp -i --parents d/a.conf d/e'

expect ssh_keygen ssh-ed25519 'yesfeed --answer "$PWD/key" --when passphrase=sesame77 \
	ssh-keygen -t ed25519 -a 1 >log; grep sesame log
	ssh-keygen -y -P sesame77 -f key | cut -d" " -f1'
expect python $'Name: \nPassword: \nAda 6' 'yesfeed --answer Ada --answer secret python3 -c "
import getpass
print(input(\"Name: \"), len(getpass.getpass()))" | sed "1s/Ada//"'
# shows_licence PAGER
shows_licence() {
	expect "licence_in_$1" $'900\naccept' 'seq 900 >licence
		env -u LESS -u MORE -u TERM yesfeed --answer accept bash -c "'"$1"' licence
			read -p Well? a; echo \$a >got" | grep -o 900; cat got'
}

shows_licence more
shows_licence less
for pager in more less; do
	expect "long_licence_in_$pager" $'2500\naccept' 'seq 2500 >licence
		env -u LESS -u MORE -u TERM yesfeed --answer accept bash -c "LESS= '$pager' licence
			read -p Well? a; echo \$a >got" | grep -o 2500 | uniq; cat got'
done
expect script_asks_on_its_own_line $'0\nfirst second' 'yesfeed --answer first --answer second \
	script -qc "echo Name?; read a; echo Give another; read b; echo \$a \$b >got" /dev/null >log
	echo $?; cat got'
expect script_hides_a_line sesame 'yesfeed --answer sesame script -qc "stty -echo; printf Word:
	head -n 1 >got" /dev/null >log; cat got; grep sesame log'
expect script_passes_keys_on $'0\nfirst' 'yesfeed --answer first script -qc "printf Well?
	head -n 1 >got; echo Working; sleep 2" /dev/null >log; echo $?; cat got'
# In a guest alone. APT's whole world is the test's folder, and its dpkg only takes notes.
[[ ${YESDEV_MODULE:-} ]] || skip_reason='it changes the machine'
expect apt_get $'1 0\n0 1' 'mkdir -p etc/apt var/{cache,lib,log}/apt
	printf "%s\n" "Package: toy" "Status: install ok installed" "Version: 1" \
		"Architecture: all" >status
	echo "amd64 x86_64 amd64 64 little" >cputable
	echo "base-gnu-linux-<cpu> <cpu>" >tupletable
	printf "#!/bin/sh\necho \$* >>$PWD/notes\n" >dpkg; chmod +x dpkg; : >notes
	printf "Dir%s \"$PWD/%s\";\n" "" "" ::State::status status ::Bin::dpkg dpkg \
		::dpkg::cputable cputable ::dpkg::tupletable tupletable >config
	for answer in n y; do
		APT_CONFIG=config yesfeed --when "continue?=$answer" apt-get remove toy >log
		echo $? $(grep -c "remove toy" notes)
	done'
skip_reason=${YESDEV_MODULE:+the guest lacks this program}
export repository='git init -q; git config user.name a; git config user.email a@localhost
	seq 99 | tee a.txt keep.txt >old.txt; git add .; git commit -qm 1'
# restores NAME WANTED OPTIONS: each file has two hunks. It prints the status and what is left.
restores() {
	expect "git_restore_$1" "$2" 'eval "$repository"; sed -i "1s/^/x/; 99s/^/x/" *.txt
		yesfeed '"$3"' -- git restore -p &>.log; echo $? $(grep -c x keep.txt old.txt)
		grep -o "when .*keep.txt.*" .log'
}
suggested="keep.txt ... Discard this hunk from worktree => ANSWER'"
restores with_yes $'125 keep.txt:2 old.txt:2\n'"when '$suggested" '--when keep.txt=n --yes'
restores with_a_rule $'125 keep.txt:2 old.txt:2\n'"when 'diff --git a/keep.txt b/$suggested" \
	'--when keep.txt=d --when Discard=y'
restores with_another_word '125 keep.txt:2 old.txt:2' '--when Discard=abort'
restores second_hunk '125 keep.txt:2 old.txt:2' '--when "keep.txt ... Discard=n" --yes'
restores all_but_one '0 keep.txt:2 old.txt:0' '--when "diff --git ... Discard => a" \
	--when "diff --git a/keep.txt ... Discard => d"'
expect git_clean_has_its_menu_on_one_line $'0 a\n0' 'git init -q .; touch a
	yesfeed --when "What now=quit" -- git clean -i >.git/log; echo $? $(ls)
	yesfeed --when "What now=clean" -- git clean -i >.git/log; echo $? $(ls)'
expect git_checkout_spares_a_longer_name '0 main.cpp' 'eval "$repository"
	touch main.c main.cpp; git add .; echo x | tee main.c >main.cpp
	yesfeed --when "diff --git a/main.c ... Discard => a" --no -- git checkout -p &>.log
	echo $? $(grep -l x main.*)'
expect git_checkout_escapes_a_name '0 café.conf' 'eval "$repository"
	touch café.conf z.conf; git add .; echo x | tee café.conf >z.conf
	yesfeed --when "diff --git ... Discard => a" --when "diff --git a/café.conf ... Discard => d" \
		-- git checkout -p &>.log; echo $? $(grep -l x *.conf)'
expect git_difftool_takes_no_other_word $'125\nThe choices offered:  Y n' 'eval "$repository"
	echo x >a.txt; yesfeed --when Launch=skip -- git difftool -x "touch launched" &>.log
	echo $? $(ls launched 2>&-); grep ^The .log'
expect git_am_prints_the_subject_again '0 Add feature' 'eval "$repository"
	for subject in "Add feature" Other; do
		touch "$subject"; git add .; git commit -qm "$subject"
	done
	git format-patch -q -2; git reset -q --hard HEAD~2
	yesfeed --when "Add feature ... Apply? => y" --line n -- git am -i *.patch &>.log
	echo $? $(git log -1 --format=%s)'
expect xargs_spares_one keep 'touch a keep; yesfeed --when keep=n --yes -- sh -c "ls | xargs -pn1 rm" \
	>/dev/null; ls'
expect git_mergetool_lists_every_file '125 a.txt keep.txt old.txt' 'eval "$repository"
	git switch -qc other; git rm -q *.txt; git commit -qm 2; git switch -q -
	sed -i 1d *.txt; git commit -qam 3; git merge other >.log
	yesfeed --when old.txt=d --line m -- git mergetool --tool=vimdiff &>.log; echo $? $(ls {a,keep,old}.txt)'
expect 7z_gets_the_key_of_a_word $'125 new\n0 new' 'echo old >keep.txt; zip -q x.zip keep.txt
	echo new >keep.txt
	yesfeed --when keep.txt=no --yes -- 7z x x.zip &>log; echo $? $(<keep.txt)
	yesfeed --when "keep.txt ...=no" --yes -- 7z x x.zip &>log; echo $? $(<keep.txt)'
expect sqlite3_runs_each_rule_once '125 1' 'yesfeed --when "sqlite>=create table t(a);" \
	--when "sqlite>=insert into t values(1);" -- sqlite3 db &>log
	echo $? $(sqlite3 db "select count(*) from t")'
expect fsck_fat_takes_one_key 0 'truncate -s 4M disk; mkfs.fat disk >log
	printf "\1" | dd of=disk bs=1 seek=37 conv=notrunc status=none
	yesfeed --when "Dirty bit=Remove" --answer "Write changes" -- fsck.fat disk >log
	fsck.fat -n disk >log; echo $?'
expect cfdisk_takes_a_size 10M 'truncate -s 40M disk; yesfeed --answer gpt --answer New \
	--when "Partition size=10M" --answer Write --when "you sure=y" --answer Quit -- cfdisk disk >log
	fdisk -l disk | grep ^disk1 | grep -o 10M'
expect node 'first second' 'yesfeed --when One=first --answer second \
	node -e "
	const lines = require(\"readline\").createInterface(process.stdin, process.stdout);
	lines.question(\"One? \", a => lines.question(\"Two? \", b => {
		lines.close(); console.log(a, b) }))" | tail -n 1'
expect node_works_with_readline_open first 'yesfeed --answer first \
	node -e "
	const lines = require(\"readline\").createInterface(process.stdin, process.stdout);
	process.stdout.write(\"Step 1 of 2\");
	setTimeout(() => lines.question(\"Name? \", a => { lines.close(); console.log(a) }), 2500)" |
	tail -n 1'
expect rules_in_utf16 'heard [é][y][y]' 'printf "One => é\r\n" | iconv -f UTF-8 -t UTF-16 >rules
	yesfeed --yes --rules rules '"$PWD"'/tests/feed/prompts plain | tail -n 1'
finish
