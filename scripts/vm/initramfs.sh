# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Gather a guest's files in $work/root.

# add_libraries FILE: what it links, since ldd cannot read a foreign program. Reads $userland,
# $work, and $GUEST_LIBRARIES, a folder of more.
add_libraries() {
	local name folder multiarch=x86_64 folders

	[[ ! $userland ]] || multiarch='*'
	folders=$(readelf -d "$1" | sed -n 's/.*R\(UN\)\?PATH.*\[\(.*\)\]/\2/p' |
		tr : '\n' | sed -nE "s|^/|$userland/|p; s|^\\$\\{?ORIGIN\\}?|${1%/*}|p")
	[[ $1 != "$work"/root/* ]] || folders+=" ${1%/*}"
	for folder in /usr/lib{/"$multiarch"-linux-{musl,gnu},64,}; do
		folders+=" $userland$folder"
	done
	[[ ! ${GUEST_LIBRARIES:-} ]] || folders+=" $GUEST_LIBRARIES $GUEST_LIBRARIES/$multiarch-linux-gnu"
	for name in $(readelf -dl "$1" |
		sed -n 's/.*\(NEEDED.*\[\|interpreter: .*\/\)\(.*\)\]/\2/p'); do
		[[ ! -e $work/root/usr/lib/$name && ! -L $work/root/usr/lib/$name ]] || continue
		for folder in $folders; do
			[[ -e $folder/$name ]] || continue
			# One that the user brought may have changed by the next run, so it is not copied.
			if [[ $folder == "$work"/root/* ]]; then
				ln -s "${folder#"$work"/root}/$name" "$work/root/usr/lib"
			else
				cp -L "$folder/$name" "$work/root/usr/lib"
			fi
			add_libraries "$folder/$name"
			continue 2
		done
		die "cannot find $name, which $1 needs" "Put it beside the program, or in GUEST_LIBRARIES."
	done
}

# add_program NAME: reads $userland and $work.
add_program() {
	local file=$userland/usr/bin/$1

	[[ -e $file ]] || file=/bin/$1
	cp -L "$file" "$work/root/usr/bin"
	add_libraries "$file"
}

# gather_userland NAME...: these change seldom, and take seconds to gather. Reads $work.
gather_userland() {
	local root=$work/root name

	[[ ! -e $root/.programs || $(<"$root/.programs") != "$* ${GUEST_LIBRARIES:-}" ]] || return 0
	rm -rf "$root"
	mkdir -p "$root"/{usr/{bin,lib},dev,proc,sys,tmp,out,etc/modprobe.d}
	ln -s usr/bin "$root/bin"
	ln -s usr/lib "$root/lib"
	ln -s usr/lib "$root/lib64"
	ln -s lib "$root/usr/lib64"
	ln -s dash "$root/usr/bin/sh"
	# yesfeed asks this locale which characters are letters.
	[[ ! -d /usr/lib/locale/C.utf8 ]] || cp -r --parents /usr/lib/locale/C.utf8 "$root"
	for name; do
		add_program "$name"
	done
	echo "$* ${GUEST_LIBRARIES:-}" >"$root/.programs"
}

# pack COMMAND...: write the initramfs of a guest that runs COMMAND in /yesdev. Reads $work,
# $GUEST_PROGRAMS, and the folders $GUEST_PEERS and $GUEST_FILES, which become /peers and /root.
pack() {
	local root=$work/root file

	# busybox's timeout would leave the children of a test that hangs alive.
	# shellcheck disable=SC2086
	gather_userland bash busybox cat dash dd env head timeout yes ${GUEST_PROGRAMS:-}
	rsync -a --delete --exclude='*.o' "$work/tree/" "$root/yesdev"
	rm -rf "$root"/{peers,root}
	find "$root/usr/lib" -type l -delete
	add_modules "$root/modules"
	[[ ! ${GUEST_FILES:-} ]] || cp -r "$GUEST_FILES" "$root/root"
	[[ ! ${GUEST_PEERS:-} ]] || cp -rL "$GUEST_PEERS" "$root/peers"
	while read -r file; do
		[[ $(head -c4 "$file" | tr -d '\0') != $'\x7fELF' ]] || add_libraries "$file"
	done < <(find "$root"/{yesdev/{userspace,build},peers,root} -path '*/peers/pv' -prune -o -type f \
		-executable -print 2>/dev/null)
	cp "$vm/init" "$root"
	printf '%q ' "$@" >"$root/command"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs"
	[[ ! ${tree_lock:-} ]] || release_tree
}
