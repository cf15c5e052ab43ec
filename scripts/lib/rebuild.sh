# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Functions that build the module afresh, and then replace what DKMS has installed. The caller must
# have sourced messages.sh and dkms.sh, and set nullglob.
#
# DKMS skips a module that is already built, even if that build no longer loads. It also signs a
# module only while building it. With --force it deletes the old build before it starts the new one.
# So we build in a temporary DKMS tree, the stage, and install only the builds that succeeded there.

# would_lose_signature MODULE/VERSION KERNEL STAGE: succeeds if KERNEL can check signatures and has a
# signed module of that version, but the staged one is unsigned.
would_lose_signature() {
	local module=$1 kernel=$2 stage=$3

	grep -qs 'CONFIG_MODULE_SIG 1' "/lib/modules/$kernel/build/include/generated/autoconf.h" &&
		is_signed -k "$kernel" yesdev &&
		! is_signed "$stage/$module/$kernel"/*/module/yesdev.ko* &&
		is_installed "$module" "$kernel"
}

# stage_build MODULE/VERSION KERNEL STAGE SOURCE_TREE: builds the module in STAGE. If that gives no
# usable module, explains why and fails. The body is a subshell, so that "die" ends only this build.
stage_build() (
	local module=$1 kernel=$2 stage=$3 source_tree=$4

	if ! dkms build "$module" -k "$kernel" --dkmstree "$stage" --sourcetree "$source_tree"; then
		cat "$stage/$module/build/make.log" >&2
		rm -rf "${stage:?}/$module/$kernel"
		check_compiler_version "$kernel"
		die "the module does not build for Linux $kernel." "The build's log is above."
	fi
	if would_lose_signature "$module" "$kernel" "$stage"; then
		rm -rf "${stage:?}/$module/$kernel"
		die "DKMS did not sign the new module for Linux $kernel, so the signed one was kept." \
			"See 'Secure Boot' in yesdev's docs/install.md for the usual causes." \
			"If you want an unsigned module, uninstall yesdev first."
	fi
)

# stage_builds MODULE/VERSION STAGE SOURCE_TREE: builds the module for every kernel that has headers.
# Fails if the build for the target kernel does. A failure for another kernel is only reported.
stage_builds() {
	local module=$1 stage=$2 source_tree=$3 target kernel status=0

	target=$(target_kernel)
	for kernel in $(buildable_kernels); do
		if stage_build "$module" "$kernel" "$stage" "$source_tree"; then
			continue
		fi
		[[ $kernel != "$target" ]] || status=1
	done
	return "$status"
}

# install_staged_builds MODULE/VERSION STAGE: installs each build in STAGE, in place of the one that
# DKMS has for that kernel. Other kernels keep what they have.
install_staged_builds() {
	local module=$1 stage=$2 tree kernel kernels=() all=() outdated=()

	tree=$(dkms_setting dkms_tree /var/lib/dkms)
	for kernel in $(buildable_kernels); do
		[[ -d $stage/$module/$kernel ]] || continue
		kernels+=("$kernel")
		all+=(-k "$kernel")
		[[ ! -d $tree/$module/$kernel ]] || outdated+=(-k "$kernel")
	done

	if ((${#outdated[@]} > 0)); then
		dkms remove "$module" "${outdated[@]}"
	fi
	# DKMS forgets a version when its last build is removed.
	[[ -e $tree/$module/source ]] || dkms add "$module"
	((${#kernels[@]} > 0)) || return 0
	for kernel in "${kernels[@]}"; do
		cp -R "$stage/$module/$kernel" "$tree/$module"
	done

	# On Fedora every call to DKMS rebuilds every initramfs, so try a single call first. That call
	# stops at the first kernel that fails, so then make one call for each kernel.
	if ! dkms install "$module" "${all[@]}"; then
		for kernel in "${kernels[@]}"; do
			dkms install "$module" -k "$kernel" || true
		done
	fi
}

# warn_of_kernels_without VERSION: names each installed kernel that would not load that version.
warn_of_kernels_without() {
	local folder kernel

	for folder in /lib/modules/*/kernel; do
		kernel=$(basename "${folder%/kernel}")
		[[ $(modinfo -k "$kernel" -F version yesdev 2>/dev/null) == "$1" ]] ||
			echo "yesdev: warning: version $1 is not installed for Linux $kernel." >&2
	done
}
