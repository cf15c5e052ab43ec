# shellcheck shell=bash
# DKMS's settings, as DKMS itself finds them.

# dkms_setting NAME [DEFAULT]: prints it.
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
