# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# For the scripts that run on the host. Sets $top, $vm, $cache and $host_suite, which any
# function may read. Each function's comment names the other variables that it reads and sets.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
vm=$top/scripts/vm
cache=$(realpath -m "${YESDEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/yesdev}")
# The commits against which the tests check upgrades, the oldest first.
releases=(f749dcc deea118)
# Empty off Debian.
host_suite=$(
	# shellcheck source=/dev/null
	. /etc/os-release
	[[ $ID != debian ]] || echo "$VERSION_CODENAME"
)
# Debian keeps some tools that any user may run off an ordinary user's PATH.
PATH+=:/usr/sbin:/sbin

# shellcheck source=scripts/lib/messages.sh
. "$top/scripts/lib/messages.sh"

# need TOOL[=PACKAGE]...: as scripts/need.
need() {
	"$top/scripts/need" "$@"
}

# need_for_host_tests: what builds the tests that need no module, and the programs that they try.
need_for_host_tests() {
	need gcc ar=binutils /usr/include/stdio.h=libc6-dev jq pv socat strace xz=xz-utils \
		expect gnuplot=gnuplot-nox less mke2fs=e2fsprogs node=nodejs python3 \
		ssh-keygen=openssh-client cryptsetup=cryptsetup-bin fdisk git nano unzip zip \
		7z=p7zip-full fsck.fat=dosfstools sqlite3
}

# cached NAME FUNCTION [ARG]...: unless $cache/NAME is complete, have FUNCTION
# fill it, as its working directory. An interrupted attempt starts afresh.
cached() {
	local folder=$cache/$1
	shift
	mkdir -p "${folder%/*}"
	(
		flock 9
		[[ ! -e $folder/.complete ]] || exit 0
		rm -rf "$folder"
		mkdir "$folder"
		cd "$folder" || exit
		"$@" >&2 9>&-
		touch "$folder/.complete"
	) 9>"$folder.lock"
}
