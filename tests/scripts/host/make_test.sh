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
expect second_run_repeats_what_failed_or_changed '2 13 2 1 0 1 0 0 0 2 0 13 0 1' 'git init -q .
	mkdir -p scripts/vm tests/{long,yes}; cp "$top"/{Makefile,version.mk,dkms.conf} .
	cp "$top/tests/steps.mk" tests; touch tests/long/under-load
	echo "echo >>ran; echo \# build/yes/\${GUEST_NAME}_test; [ \$GUEST_NAME != 6.1 -o -e mended ]" |
		tee scripts/vm/test tests/long/{musl,questions} >log
	chmod +x scripts/vm/test tests/long/*
	echo $(for file in log log mended log tests/long/questions tests/yes/i386_test.c{,}; do
		touch $file; : >ran; make test-kernels &>log; echo $? $(wc -l <ran); done)'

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

# reads_fragment NAME TEXT OUTPUT: KERNEL_CONFIG has the TEXT.
reads_fragment() {
	text=$2 expect "fragment_$1" "$3" 'printf "$text" >my; KERNEL_CONFIG=my bash -ec "
		. \$top/scripts/vm/guest.sh; read_fragment" 2>&1 | grep .'
}
reads_fragment from_windows '\xef\xbb\xbfCONFIG_A=y \r\n\r\n  CONFIG_B=m' $'CONFIG_A=y\nCONFIG_B=m'
reads_fragment in_utf16 '\xff\xfeC\0O\0' "bash: 'my' is not plain text; save it as UTF-8"
reads_fragment with_a_typo 'KASAN=y' "bash: 'my' has a line that is not CONFIG_NAME=VALUE: KASAN=y"
expect bad_kernel_tree_is_named "paths: '/none' is not a Linux source tree" \
	'KERNEL= KERNEL_TREE=/none "$top/scripts/paths"'
expect bad_side_is_named "compare: 'nope' is no kernel's name or folder, and no revision of this project" \
	'"$top/scripts/compare" 6.12 nope 2>&1 | tail -n 1'
expect distclean_knows_each_thing_that_is_cached 'mine' 'mkdir -p cache/{apt,mine}
	for name in $(grep -rhoP "^\s*cached \"?\K[a-z/]+" "$top"/{scripts,tests}) kernels/; do
		mkdir -p cache/$name; touch cache/$name.lock
	done; YESDEV_CACHE=cache "$top/scripts/clear-cache"; ls cache'
for case in '0 ' '100 chatter'; do
	expect "apt_is_heard_only_if_it_fails_${case% *}" "${case#* }" '
		printf "#!/bin/sh\necho chatter; exit '"${case% *}"'\n" >apt-get
		printf "#!/bin/sh\nexec \"\$@\"\n" >sudo; chmod +x apt-get sudo
		PATH=$PWD:$PATH YESDEV_INSTALL=yes "$top/scripts/need" absent 2>&1 | grep -v "^==>"'
done

# boots NAME TRIES CONSOLE: a stand-in for QEMU prints CONSOLE, and sends no status.
cat >"$scratch/qemu-system-x86_64" <<'END'
#!/bin/sh
echo try >>tries
printf "$console" >console.log
END
chmod +x "$scratch/qemu-system-x86_64"
boots() {
	console=$3 expect "$1" "$2 $(($2 - 1)) 1" 'PATH=$scratch:$PATH bash -ec "
		. \$top/scripts/vm/guest.sh; work=. arch=amd64 kernel=any; boot image \"\"" 2>log
		echo $(wc -l <tries) $(grep -c "booting again" log) $(grep -c "guest died" log)'
}
int3='Oops: int3: 0000 [#1] PREEMPT SMP\r\nCPU: 1 UID: 0 PID: 1 Comm: swapper/0'
boots qemus_race_gets_one_more_try 2 "$int3 Not tainted 6.12\\r\\n"
boots race_after_our_module_is_a_failure 1 "$int3 Tainted: G OE 6.12\\r\\n"
boots other_oops_is_a_failure 1 "${int3/int3/invalid opcode} Not tainted 6.12\\r\\n"
finish
