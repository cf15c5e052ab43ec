# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# A Linux tree in git, which the tests edit. They share it, and so they share one build.

unpack_tree() {
	mkdir linux
	tar -xf "$cache/source/linux.tar.xz" -C linux --strip-components=1
	git -C linux init -q
	git -C linux -c core.compression=0 add -Af
	git -C linux -c gc.auto=0 commit -qm base
	git -C linux tag base
}

# provide_tree: sets $linux, and takes it back to how it was unpacked. It is ours until we exit.
provide_tree() {
	export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost}
	need git patch
	cached source unpack_linux_source
	cached trees/git unpack_tree
	linux=$cache/trees/git/linux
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
