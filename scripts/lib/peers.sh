# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Fetch the benchmark's peers, at pinned versions.

# Each fetch_ function takes nothing, and leaves its programs in the working directory.
fetch_gnu_9_1() {
	use_suite bookworm "$(dpkg --print-architecture)"
	unpack coreutils
	mv bin/cat cat-9.1
	mv bin/yes gnu-9.1
	rm -r usr bin sbin lib lib64
}

fetch_gnu_9_11() {
	micromamba create -y -q -p "$PWD/prefix" -c conda-forge coreutils=9.11
	cp prefix/bin/cat cat-9.11
	cp prefix/bin/yes gnu-9.11
	rm -r prefix
}

fetch_uutils() {
	cargo install uu_yes --version 0.12.0 --root prefix
	cp prefix/bin/yes uutils
	rm -r prefix
}

# provide_peers FOLDER: link them all there, each under the name that yesbench knows.
provide_peers() {
	local entry tool name

	for entry in apt-get=gnu_9_1 micromamba=gnu_9_11 cargo=uutils; do
		tool=${entry%=*} name=${entry#*=}
		if [[ $tool == apt-get && ! $host_suite ]]; then
			say "This host is not Debian, so the peer $name is left out"
		elif [[ -e $cache/peers/$name/.complete ]] || type -P "$tool" >/dev/null; then
			cached "peers/$name" "fetch_$name"
		else
			say "No $tool on this host, so the peer $name is left out"
		fi
	done
	link_cached_peers "$1"
}

# link_cached_peers FOLDER: as provide_peers, but it fetches nothing.
link_cached_peers() {
	local complete

	rm -rf "$1"
	mkdir -p "$1"
	for complete in "$cache"/peers/*/.complete; do
		[[ ! -e $complete ]] || ln -s "${complete%/*}"/* "$1"
	done
}

# name_peers FOLDER SEEN_AT: sets $peer_options, for a yesbench that sees them there.
name_peers() {
	local file

	peer_options=()
	for file in "$1"/*; do
		[[ ! -e $file ]] || peer_options+=(--peer "${file##*/}=$2/${file##*/}")
	done
}
