# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# A disk with a real Debian and DKMS on it. Debian 12's has a second kernel and a newer DKMS to add.

# make_disk SUITE: in the working directory. Cloud kernels have their disk's drivers built in, so QEMU
# boots them with no initramfs.
make_disk() {
	local packages=(busybox dkms gcc git libc6-dev linux-{image,headers}-cloud-amd64 netbase pahole
		passwd sudo systemd-sysv tiny-initramfs)

	[[ $1 != bookworm ]] || packages+=(clang lld musl-tools dracut-core pacman-package-manager rpm)
	say "Making a disk of Debian $1"
	debian_sources "$1" >sources.list
	# shellcheck disable=SC2016
	mmdebstrap --quiet --variant=apt --format=ext2 --include="${packages[*]}" \
		--customize-hook='chroot "$1" useradd --create-home user' \
		--customize-hook='echo "user ALL=NOPASSWD: ALL" >"$1/etc/sudoers.d/user"' \
		--customize-hook='echo "127.0.0.1 localhost" >"$1/etc/hosts"' \
		--customize-hook='echo localhost >"$1/etc/hostname"' \
		--customize-hook='download /vmlinuz first-kernel' \
		"$1" disk sources.list
	resize2fs -f disk 4G
	[[ $1 == bookworm ]] || return 0

	use_suite bookworm amd64
	mkdir second
	# shellcheck disable=SC2046
	(cd second && apt-get "${apt_options[@]}" -q download $(with_dependencies \
		linux-{image,headers}-6.12-cloud-amd64 | grep '^linux-[a-z]*-6\.12\.'))
	dpkg-deb --fsys-tarfile second/linux-image-*.deb |
		tar -xO --wildcards './boot/vmlinuz-*' >second-kernel

	use_suite trixie amd64
	mkdir dkms
	(cd dkms && apt-get "${apt_options[@]}" -q download dkms)
}

# provide_disk SUITE: copy it to $work/disk. Sets $disks, the folder with its kernels.
provide_disk() {
	need mmdebstrap genext2fs {debugfs,resize2fs}=e2fsprogs
	# A change to this file makes another disk.
	disks=$cache/disks/$1-$(sha256sum <"$vm/disk.sh" | cut -c-8)
	cached "disks/${disks##*/}" make_disk "$1"
	cp --sparse=always "$disks/disk" "$work/disk"
}

# add_payload FOLDER: the guest finds it in /payload. A second disk would not do, since
# Linux 6.12 names disks in whatever order it finds them. Reads $work.
add_payload() {
	tar -C "$1" --owner=0 --group=0 -cf "$work/payload.tar" .
	(cd "$work" && debugfs -w -R 'write payload.tar payload.tar' disk >/dev/null)
}

# boot_disk IMAGE COMMAND: reads $work.
boot_disk() {
	local run="mkdir /payload 2>/dev/null && tar -C /payload -xf /payload.tar; $2"

	boot "$1" "root=/dev/nvme0n1 rootfstype=ext4 rw systemd.run=\"/bin/sh -c '$run'\"" \
		-drive "id=root,if=none,format=raw,cache=unsafe,file=${work//,/,,}/disk" \
		-device nvme,serial=yesdev,drive=root
}
