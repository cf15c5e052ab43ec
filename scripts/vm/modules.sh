# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Bring the kernel's own modules into a guest. Nothing here loads one on the host.

# wanted_modules: prints those of $MODULES, which must exist, and of $optional_modules.
wanted_modules() {
	local names="${MODULES:-} ${optional_modules:-}"

	# kTLS asks for its cipher only when it is used, so no dependency names that.
	[[ " $names " != *" tls "* ]] || names+=" cryptomgr aes_generic gcm ctr ghash"
	xargs <<<"$names"
}

# kernel_release: prints that of $headers.
kernel_release() {
	cut -d'"' -f2 "$headers/include/generated/utsrelease.h"
}

# unpack_modules RELEASE: into the working directory. Reads $suite and $arch.
unpack_modules() {
	local names

	say "Fetching the modules of Linux $1"
	use_suite "$suite" "$arch"
	names=$(with_dependencies "linux-image-$1" | grep -E '^linux-(base|binary|image|modules)-[0-9]') ||
		die "Debian no longer has Linux $1" "Run 'make distclean', to get a newer one."
	# shellcheck disable=SC2086
	with_modules=1 unpack $names
	depmod -b . "$1"
}

# add_modules FOLDER: fills it with files that load in the order of their names. Reads
# $module_root, below which is lib/modules; for Debian's kernels it is fetched here.
add_modules() {
	local release name files file added=' ' count=100

	rm -rf "$1"
	mkdir "$1"
	[[ $(wanted_modules) ]] || return 0
	need depmod=kmod
	release=$(kernel_release)
	[[ $module_root != "$cache"/modules/* ]] ||
		cached "${module_root#"$cache"/}" unpack_modules "$release"
	for name in $(wanted_modules); do
		if ! files=$(modprobe --show-depends -C /dev/null -d "$module_root" -S "$release" \
			-- "$name" 2>/dev/null); then
			[[ " ${MODULES:-} " != *" $name "* ]] ||
				die "Linux $release has no module '$name'"
			continue
		fi
		while read -r file; do
			[[ $added != *" $file "* ]] || continue
			added+="$file " name=${file##*/}
			case $file in
			*.zst) zstd -dc "$file" ;;
			*.gz) gzip -dc "$file" ;;
			*) xz -dcf "$file" ;;
			esac >"$1/$((count++))-${name%.ko*}.ko"
		done < <(awk '$1 == "insmod" { print $2 }' <<<"$files")
	done
}
