#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The make targets and their scripts, where they need neither root nor a guest.
# shellcheck disable=SC2016
set -euo pipefail
# shellcheck source=tests/lib/tap.sh
. "$(dirname "$0")/../../lib/tap.sh"
export top=$PWD TAP_JOBS=2
unset MAKEFLAGS MAKELEVEL

expect tilde_in_destdir_is_home $'etc usr\n7\n0' 'export HOME=$PWD; cd "$top"
	make -s install-source install-at-boot "DESTDIR=~/x"; echo $(ls ~/x)
	ls ~/x/usr/src/yesdev-* | wc -l; make -s uninstall "DESTDIR=~/x"; find ~/x -type f | wc -l'
expect space_in_the_path_is_named $'has a space\nhas a space' 'mkdir "a b"; cd "a b"
	cp -r "$top"/{Makefile,version.mk,dkms.conf,scripts} .
	for goal in module demo; do make $goal 2>&1 | grep -o "has a space"; done'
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
