#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The make targets and their scripts, where they need neither root nor a guest.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
export top=$PWD TAP_JOBS=2
unset MAKEFLAGS MAKELEVEL

expect tilde_in_destdir_is_home $'etc usr\n8\n0' 'export HOME=$PWD; cd "$top"
	make -s install-source install-at-boot "DESTDIR=~/x"; echo $(ls ~/x)
	ls ~/x/usr/src/yesdev-* | wc -l; make -s uninstall "DESTDIR=~/x"; find ~/x -type f | wc -l'
expect space_in_the_path_is_named $'has a space\nhas a space' 'mkdir "a b"; cd "a b"
	cp -r "$top"/{Makefile,version.mk,dkms.conf,scripts} .
	for goal in module demo; do make $goal 2>&1 | grep -o "has a space"; done'
expect install_leaves_the_clone_alone $'24\n0' 'mkdir clone
	cp -r "$top"/{Makefile,Kbuild,version.mk,dkms.conf,yesdev*.[ch],docs,scripts} clone
	cp -a "$top/userspace" clone; rm clone/userspace/{yes,shim/main.o}; find clone >before
	(umask 077; make -s -C clone install DESTDIR=$PWD/stage); find clone | diff before -
	find stage ! -type d | wc -l; find stage -mindepth 1 ! -perm -044 | wc -l'
expect clone_with_autocrlf_has_no_crlf '' 'git init -q .; cp -r "$top"/{.gitattributes,scripts} .
	git add .; rm -r scripts; git -c core.autocrlf=true checkout -q .; grep -rl "$(printf "\r")" scripts'
# Each pair is make's status, and how many steps ran. The step for Linux 6.1 fails until "mended".
expect second_run_repeats_what_failed_or_changed '2 13 2 1 0 1 0 0 0 3 0 13 0 3 0 0' 'git init -q .
	mkdir -p scripts/vm tests/{long,feed,bench/host}; cp "$top"/{Makefile,version.mk,dkms.conf} .
	cp "$top"/tests/{steps.mk,suites,run} tests; touch tests/long/under-load
	for test in $(tests/run --sources --all --questions); do mkdir -p ${test%/*}; touch $test; done
	echo "echo >>ran; [ \$GUEST_NAME != 6.1 -o -e mended ]" | tee scripts/{python,vm/test} >log
	echo "echo no" >scripts/need; chmod +x scripts/{need,python,vm/test}
	echo $(for file in log log mended log tests/long/under-load tests/bench/host/outputs_test.sh \
		tests/feed/answers_test.sh tests/bench/host/outputs_test.sh; do
		touch $file; : >ran; make test-kernels &>log; echo $? $(wc -l <ran); done)'
expect each_test_has_a_row_in_the_table_of_suites '' 'cd "$top"
	diff <(grep -o "^tests/\S*" tests/suites | sort) \
		<(find tests -name "*_test.c" -o -name "*_test.sh" | sort)'
expect unknown_suite_is_named "run: tests/suites has no suite 'hots'" '"$top/tests/run" --hots'

# completes WORDS REPLY: the words are as bash splits them, and the last is being typed.
completes() {
	words=$1 expect "completes_${1// /_}" "$2" 'PATH=$top/userspace:$PATH
		. "$top/userspace/completion.bash"; read -ra COMP_WORDS <<<"$words"
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_yesdev "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"'
}
completes 'yesfeed --ti' --timeout
completes 'yescheck --trials = slow,cl' slow,closed-reader
completes 'yescheck --skip ha' half-close
completes 'yesbench --rows discard' 'discard-1 discard-2'
completes 'yescheck -- yesfee' yesfeed
completes 'yescheck -- cat --t' ''
expect completed_folder_gets_a_slash './folder/x' 'mkdir folder; PATH=$top/userspace:$PATH
	echo ". $top/userspace/completion.bash; PS1=ready:; yescheck() { echo \$2 >got; exit; }" >rc
	HISTFILE= yesfeed --keys "ready=y e s c h e c k Space - - Space . / f Tab x Enter" -- \
		bash --rcfile rc -i >log; cat got'

expect bad_kernel_tree_is_named "paths: '/none' is not a Linux source tree" \
	'KERNEL= KERNEL_TREE=/none "$top/scripts/paths"'
expect bad_side_is_named "compare: 'nope' is no kernel's name or folder, and no revision of this project" \
	'"$top/scripts/compare" 6.12 nope 2>&1 | tail -n 1'
expect distclean_leaves_what_is_not_ours 'mine' 'mkdir -p cache/{apt,mine,source}
	touch cache/source.lock; YESDEV_CACHE=cache "$top/scripts/python" -m yesvm clear-cache; ls cache'

# This is a copy of scripts/need, for which the tools "absent" and "gone" are missing. Its apt-get
# prints a word and exits with $apt_status.
mkdir -p "$scratch/need/lib"
cp scripts/need "$scratch/need"
cp scripts/lib/messages.sh "$scratch/need/lib"
printf '%s\n' 'absent first' 'gone second' 'sh dash' >"$scratch/need/host-tools"
printf '#!/bin/sh\necho chatter; echo "$*" >>apt.log; exit $apt_status\n' >"$scratch/need/apt-get"
printf '#!/bin/sh\nexec "$@"\n' >"$scratch/need/sudo"
chmod +x "$scratch"/need/{apt-get,sudo}
export need="env PATH=$scratch/need:$PATH $scratch/need/need" apt_status=0
unset YESDEV_INSTALL
grep -qx ID=debian /etc/os-release || skip_reason='only Debian installs tools'
expect apt_is_silent_if_it_succeeds '' '$need absent sh 2>&1 </dev/null | grep -v "^==>"'
expect apt_is_heard_if_it_fails chatter 'apt_status=100 $need absent 2>&1 </dev/null | grep -v "^==>"'
expect tool_that_is_not_in_the_table_is_named "need: 'other' is not in scripts/host-tools" '$need other'
expect refusal_on_a_terminal_installs_nothing $'nothing was installed\nno apt.log' '
	"$top/userspace/yesfeed" --when "Install first=n" -- $need absent | grep -o "nothing was installed"
	[ -e apt.log ] || echo no apt.log'
for answer in yes no; do
	export answer
	expect "steps_get_the_answer_$answer" "$answer" '
		"$top/userspace/yesfeed" --when "first second ... with apt => ${answer::1}" -- \
			sh -c "$need --ask >policy" >log; cat policy'
done
finish
