# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Fetch the benchmark's peers, at pinned versions.

# Rows on two CPUs swing widely, so rounds are added until a change of 10% shows.
rounds=(--repeats 7 --precision 10)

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

fetch_uutils_readers() {
	local name

	for name in cat head tee wc; do
		cargo install uu_$name --version 0.12.0 --root prefix --target-dir target
		cp prefix/bin/$name uu-$name
	done
	rm -r prefix target
}

# It needs its own C library, so it gets a folder, which name_peers passes over.
fetch_pv() {
	use_suite trixie "$(dpkg --print-architecture)"
	mkdir pv
	cd pv || return
	# shellcheck disable=SC2046
	unpack $(with_dependencies pv)
	mv usr/bin/pv program
	cp -L usr/lib/*/{ld-linux*,lib[cm].so.6} .
	rm -r usr bin sbin lib lib64 etc
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nexec "${0%%/*}"/ld-linux* --library-path "${0%%/*}" %s\n' \
		'"${0%/*}/program" "$@"' >run
	chmod +x run
}

fetch_proxies() {
	use_suite "$host_suite" "$(dpkg --print-architecture)"
	# shellcheck disable=SC2046
	unpack $(with_dependencies haproxy libnginx-mod-stream nginx redir)
}

# provide_proxies FOLDER: they are only unpacked, since installing them would start them. Sets
# $GUEST_LIBRARIES.
provide_proxies() {
	local from=$cache/userlands/proxies/usr

	need go=golang-go socat
	cached userlands/proxies fetch_proxies
	mkdir -p "$1"
	cp "$from"/{sbin/{haproxy,nginx},bin/redir,lib/nginx/modules/ngx_stream_module.so} "$1"
	CGO_ENABLED=0 go build -o "$1/go-proxy" "$top/examples/proxy.go"
	GUEST_LIBRARIES=$from/lib
}

# provide_peer TOOL NAME: fetch it into the cache, or say why it is left out.
provide_peer() {
	local why

	if [[ -e $cache/peers/$2/.complete ]]; then
		return
	elif [[ ${YESDEV_INSTALL:-} == no ]]; then
		why="YESDEV_INSTALL is 'no'"
	elif [[ $1 == apt-get && ! $host_suite ]]; then
		why="This host is not Debian"
	elif ! type -P "$1" >/dev/null; then
		why="This host has no $1"
	else
		# As the left side of ||, it would run on past a failure.
		cached "peers/$2" "fetch_$2" &
		! wait $! || return 0
		why="$1 failed"
	fi
	say "$why, so the peer $2 is left out"
}

# provide_peers FOLDER: link them all there, each under the name that yesbench knows.
provide_peers() {
	provide_peer apt-get gnu_9_1
	provide_peer micromamba gnu_9_11
	provide_peer cargo uutils
	provide_peer cargo uutils_readers
	provide_peer apt-get pv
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
		[[ ! -f $file ]] || peer_options+=(--peer "${file##*/}=$2/${file##*/}")
	done
	[[ ! -d $1/pv ]] || peer_options+=(--pv "$2/pv/run")
}
