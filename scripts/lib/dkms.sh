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
