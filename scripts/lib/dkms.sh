# shellcheck shell=bash
# What the installing scripts ask of this machine.

# in_chroot: then the running kernel is another system's. Only root can tell.
in_chroot() {
	((EUID == 0)) && [[ ! / -ef /proc/1/root ]]
}

# dkms_setting NAME [DEFAULT]: prints it, as DKMS itself finds it.
dkms_setting() (
	set +eu
	unset "$1"
	for file in /etc/dkms/framework.conf /etc/dkms/framework.conf.d/*.conf; do
		# shellcheck source=/dev/null
		[[ ! -r $file ]] || . "$file" >/dev/null
	done
	echo "${!1:-$2}"
)

# dkms_certificate: prints the path of the one for the key with which DKMS signs.
dkms_certificate() {
	local system

	# shellcheck source=/dev/null
	system=$(. /etc/os-release && [[ $ID == ubuntu ]] && echo ubuntu || echo "${ID_LIKE:-}")
	if [[ $system == ubuntu* && ! $(dkms_setting mok_signing_key) ]]; then
		echo /var/lib/shim-signed/mok/MOK.der
	else
		dkms_setting mok_certificate /var/lib/dkms/mok.pub
	fi
}

# is_installed MODULE/VERSION KERNEL: DKMS alone cannot tell, since it leaves a newer module of our
# name in place, and may still say "installed".
is_installed() {
	[[ $(dkms status "$1" -k "$2") == *installed* &&
		$(modinfo -k "$2" -F version yesdev) == "${1#*/}" ]]
}

# install_for MODULE/VERSION KERNEL...: on Fedora each call to DKMS rebuilds every initramfs, so
# there is one. But that ends at the first kernel that fails, and then each gets its own.
install_for() {
	local module=$1 kernel options=()
	shift

	for kernel; do
		options+=(-k "$kernel")
	done
	dkms install "$module" "${options[@]}" || for kernel; do
		dkms install "$module" -k "$kernel" || true
	done
	for kernel; do
		is_installed "$module" "$kernel" ||
			echo "yesdev: warning: Linux $kernel will not have $module." >&2
	done
}

# buildable_kernels: prints those that have headers, and are new enough. Reads dkms.conf's variables.
buildable_kernels() {
	local folder

	for folder in /lib/modules/*/build/include/.; do
		folder=${folder%/build/include/.}
		[[ ! ${folder##*/} =~ $BUILD_EXCLUSIVE_KERNEL ]] || echo "${folder##*/}"
	done
}

# blame_compiler KERNEL: dies if it was built by a newer compiler, whose options ours may not know.
blame_compiler() {
	local name theirs ours

	for name in gcc clang; do
		theirs=$(sed -n "s/^#define CONFIG_${name^^}_VERSION \([0-9]*\)[0-9]\{4\}$/\1/p" \
			"/lib/modules/$1/build/include/generated/autoconf.h" 2>/dev/null) || true
		ours=$("$name-$theirs" -dumpversion 2>/dev/null || "$name" -dumpversion 2>/dev/null) || true
		((${theirs:-0} <= 10#0${ours%%.*})) ||
			die "Linux $1 was built by $name $theirs, and this machine has ${ours:-none}." \
				"Install $name $theirs as the default $name, or boot an older kernel, and try again."
	done
}
