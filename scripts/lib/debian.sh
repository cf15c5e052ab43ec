# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# Unpack packages of any Debian suite and architecture, installing nothing.

# host_mirror REGEX: the address from which the host takes a matching suite.
host_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' \
		'Component: main' | awk -v suite="^($1)\$" '$1 ~ suite && !seen++ { print $2 }'
}

# debian_sources SUITE: a sources.list, with the host's own addresses.
debian_sources() {
	local base=${1%-backports} main security
	local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	[[ $host_suite ]] || die "this step takes packages from Debian, and needs a Debian host"
	main=$(host_mirror "$host_suite|(old|un)?stable|testing|sid")
	security=$(host_mirror '.*-security')
	[[ $main ]] || die "apt's sources name no Debian mirror"
	echo "$deb $main $base main"
	[[ $1 == "$base" ]] || echo "$deb $main $1 main"
	# Debian 12 has its 6.12 kernel in the security archive alone.
	[[ $base != bookworm || ! $security ]] || echo "$deb $security $base-security main"
}

# use_suite SUITE ARCH: sets $apt_options, which point apt at a private state. Scripts that run
# at once need different values of $APT_STATE.
use_suite() {
	local state=$cache/apt/$1-$2${APT_STATE:-} sources

	sources=$(debian_sources "$1")
	mkdir -p "$state/lists/partial"
	echo "$sources" >"$state/sources.list"
	: >"$state/status"
	cat >"$state/apt.conf" <<-EOF
		APT::Architecture "$2";
		APT::Architectures { "$2"; };
		APT::Default-Release "$1";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Dir::Cache "$state";
		Dir::State "$state";
		Dir::State::status "$state/status";
		Dir::Etc::SourceList "$state/sources.list";
		Dir::Etc::SourceParts "/dev/null";
		Dir::Etc::PreferencesParts "/dev/null";
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
	EOF
	# Default-Release would rank a suite above its own security updates.
	[[ $1 == *-backports ]] || sed -i /Default-Release/d "$state/apt.conf"
	apt_options=(-c "$state/apt.conf")
	quietly apt-get "${apt_options[@]}" -q update
}

# with_dependencies PACKAGE...: prints all that installing them would bring. Reads $apt_options.
with_dependencies() {
	apt-get "${apt_options[@]}" --simulate --no-install-recommends install "$@" |
		awk '$1 == "Inst" { print $2 }'
}

# unpack PACKAGE...: into the working directory, with /usr merged. Reads $apt_options.
# A kernel's modules are left out, unless $with_modules is set.
unpack() {
	local name unwanted=(--exclude=./usr/share/{doc,locale,man})

	[[ ${with_modules:-} ]] || unwanted+=(--exclude='*.ko' --exclude='*.ko.xz')
	for name in bin sbin lib lib64; do
		mkdir -p "usr/$name"
		ln -sfn "usr/$name" "$name"
	done
	quietly apt-get "${apt_options[@]}" -q download "$@"
	for name in ./*.deb; do
		dpkg-deb --fsys-tarfile "$name" | tar -x --keep-directory-symlink --no-same-owner \
			"${unwanted[@]}"
		rm "$name"
	done
}

# unpack_linux_source: into the working directory.
unpack_linux_source() {
	local package=linux-source

	say "Fetching the kernel's source"
	use_suite "$host_suite" "$(dpkg --print-architecture)"
	[[ $host_suite != bookworm ]] || package+=-6.12
	package=$(with_dependencies "$package" | grep '^linux-source-')
	unpack "$package"
	mv "usr/src/$package.tar.xz" linux.tar.xz
	rm -r usr bin sbin lib lib64
	say "Extracting kselftest and checkpatch"
	tar -xf linux.tar.xz --strip-components=1 --wildcards --no-wildcards-match-slash \
		'*/tools/testing/selftests/'{'kselftest*',lib.mk} \
		'*/scripts/'{checkpatch.pl,spelling.txt,const_structs.checkpatch}
}

# find_linux_source: sets $linux_source, which has kselftest and checkpatch in their usual
# places. Reads $KERNEL_SOURCE.
find_linux_source() {
	linux_source=${KERNEL_SOURCE:-$cache/source}
	if [[ ! ${KERNEL_SOURCE:-} ]]; then
		[[ $host_suite ]] || die "set KERNEL_SOURCE to a Linux source tree, for kselftest"
		cached source unpack_linux_source
	fi
}
