# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Functions that query DKMS and the installed kernels, for the installation scripts. The caller must
# have sourced messages.sh.

# in_chroot: succeeds in a chroot, where the running kernel belongs to another system. Only root can
# inspect /proc/1/root, so this fails for other users.
in_chroot() {
	((EUID == 0)) && [[ ! / -ef /proc/1/root ]]
}

# dkms_setting NAME [DEFAULT]: prints a setting from DKMS's configuration files. The body is a
# subshell, because those files are shell scripts.
dkms_setting() (
	set +eu
	unset "$1"
	for file in /etc/dkms/framework.conf /etc/dkms/framework.conf.d/*.conf; do
		# shellcheck source=/dev/null
		[[ ! -r $file ]] || . "$file" >/dev/null
	done
	echo "${!1:-$2}"
)

# dkms_certificate: prints the path of the certificate for the key with which DKMS signs modules.
dkms_certificate() {
	local system

	# shellcheck source=/dev/null
	system=$(
		if . /etc/os-release && [[ $ID == ubuntu ]]; then
			echo ubuntu
		else
			echo "${ID_LIKE:-}"
		fi
	)
	if [[ $system == ubuntu* && ! $(dkms_setting mok_signing_key) ]]; then
		echo /var/lib/shim-signed/mok/MOK.der
	else
		dkms_setting mok_certificate /var/lib/dkms/mok.pub
	fi
}

# is_installed MODULE/VERSION KERNEL: succeeds if KERNEL would load that version. "dkms status" is
# not enough: DKMS leaves a newer module of the same name in place, and may still say "installed".
is_installed() {
	[[ $(dkms status "$1" -k "$2") == *installed* &&
		$(modinfo -k "$2" -F version yesdev) == "${1#*/}" ]]
}

# is_signed MODINFO_ARGUMENT...: succeeds if that module has a signature, whether trusted or not.
is_signed() {
	[[ $(modinfo -F sig_id "$@" 2>/dev/null) ]]
}

# target_kernel: prints the release of the kernel for which the module must build. That is the
# running kernel, or in a chroot, the newest kernel that has headers there, if there is one.
target_kernel() {
	local folder

	if ! in_chroot; then
		uname -r
		return
	fi
	for folder in /lib/modules/*/build/include/.; do
		basename "${folder%/build/include/.}"
	done | sort -V | tail -n 1
}

# buildable_kernels: prints the release of each kernel that has headers and is new enough. The
# caller must have sourced dkms.conf, for BUILD_EXCLUSIVE_KERNEL.
buildable_kernels() {
	local folder release

	for folder in /lib/modules/*/build/include/.; do
		release=$(basename "${folder%/build/include/.}")
		if [[ $release =~ $BUILD_EXCLUSIVE_KERNEL ]]; then
			echo "$release"
		fi
	done
}

# check_compiler_version KERNEL: dies if KERNEL was built by a newer major version of gcc or clang
# than this machine has. An older compiler may not know the options that kbuild passes to it.
check_compiler_version() {
	local name kernel_major local_version local_major

	for name in gcc clang; do
		# CONFIG_GCC_VERSION is 120200 for gcc 12.2.0. Drop its last four digits.
		kernel_major=$(sed -n "s/^#define CONFIG_${name^^}_VERSION \([0-9]*\)[0-9]\{4\}$/\1/p" \
			"/lib/modules/$1/build/include/generated/autoconf.h" 2>/dev/null) || true
		local_version=$("$name-$kernel_major" -dumpversion 2>/dev/null ||
			"$name" -dumpversion 2>/dev/null) || true
		# A compiler that is missing counts as version 0.
		local_major=${local_version%%.*}
		((${kernel_major:-0} <= ${local_major:-0})) ||
			die "Linux $1 was built by $name $kernel_major, but this machine's $name is ${local_version:-missing}." \
				"Install $name $kernel_major as the default $name, or boot an older kernel. Then try again."
	done
}
