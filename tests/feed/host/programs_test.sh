#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# yesfeed answers real programs. scripts/test-host and tests/long/questions provide them.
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
expect mke2fs_asks_only_on_a_terminal 'kept erased' 'truncate -s 1M disk; mke2fs -q disk
	fate() { cp disk before; yesfeed "$@" --line n -- mke2fs disk &>log
		cmp -s disk before && echo kept || echo erased; }
	echo $(fate; fate --pipe)'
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
# It takes seconds to start under emulation.
skip_reason=${YESDEV_MODULE:+the guest has no node or iconv}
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
