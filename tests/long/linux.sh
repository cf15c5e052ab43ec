# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# A Linux tree in git, which the tests edit. They share it, and so they share one build.

# unpack_tree ARCHIVE: into the working directory.
unpack_tree() {
	mkdir linux
	tar -xf "$1" -C linux --strip-components=1
	git -C linux init -q
	git -C linux -c core.compression=0 add -Af
	git -C linux -c gc.auto=0 commit -qm base
	git -C linux tag base
}

# unpack_default_tree: the source from which the other guests are built.
unpack_default_tree() {
	cached source unpack_linux_source
	unpack_tree "$cache/source/linux.tar.xz"
}

# provide_tree [NAME FUNCTION]: sets $linux, and takes it back to how it was unpacked. It is ours
# until we exit. A test that needs another version names it, and a function that unpacks it.
# shellcheck disable=SC2120
provide_tree() {
	local name=${1:-git} unpack=${2:-unpack_default_tree}

	export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost}
	need git patch
	cached "trees/$name" "$unpack"
	linux=$cache/trees/$name/linux
	exec {lock}>"$linux.lock"
	flock "$lock"
	git -C "$linux" bisect reset &>/dev/null || true
	git -C "$linux" checkout -qf --detach base
	git -C "$linux" clean -fdxq
}

# edit FILE FUNCTION COMMAND: sed changes that function in $linux, or the test ends.
edit() {
	local before

	before=$(<"$linux/$1")
	sed -i "/^\([a-z].*[ *]\)\?$2(/,/^}/ { $3
		}" "$linux/$1"
	[[ $before != "$(<"$linux/$1")" ]] || die "'$3' changes nothing in $2"
}
