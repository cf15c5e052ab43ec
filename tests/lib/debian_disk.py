# SPDX-License-Identifier: GPL-2.0-only
"""A guest's disk with a real Debian and DKMS on it, for the tests of installation.

Debian's cloud kernels have their disk's drivers built in, so QEMU boots them with no initramfs.
"""

from pathlib import Path

from yesvm import process
from yesvm.debian import open_archive, sources_list
from yesvm.files import remove, short_hash
from yesvm.messages import say
from yesvm.qemu import Guest, escape_commas

PACKAGES = (
    *("busybox", "dkms", "gcc", "git", "libc6-dev", "netbase", "pahole", "passwd", "sudo"),
    *("linux-image-cloud-amd64", "linux-headers-cloud-amd64", "systemd-sysv", "tiny-initramfs"),
)
BOOKWORM_PACKAGES = ("clang", "lld", "musl-tools", "dracut-core", "pacman-package-manager", "rpm")
HOOKS = (
    'chroot "$1" useradd --create-home user',
    'echo "user ALL=NOPASSWD: ALL" >"$1/etc/sudoers.d/user"',
    'echo "127.0.0.1 localhost" >"$1/etc/hosts"',
    'echo localhost >"$1/etc/hostname"',
    "download /vmlinuz first-kernel",
)


def fetch_upgrades(host, folder):
    """Fetches a second kernel and a newer DKMS, which the tests add to Debian 12."""
    with open_archive(host, "bookworm", "amd64") as archive:
        kernel = ["linux-image-6.12-cloud-amd64", "linux-headers-6.12-cloud-amd64"]
        packages = archive.with_dependencies(*kernel, matching=r"linux-[a-z]*-6\.12\.")
        archive.download(packages, folder / "second")
    image_package = next(folder.glob("second/linux-image-*.deb"))
    process.run_pipeline(
        ["dpkg-deb", "--fsys-tarfile", image_package],
        ["tar", "-x", "--wildcards", "--transform=s/.*/second-kernel/", "./boot/vmlinuz-*"],
        cwd=folder,
    )
    with open_archive(host, "trixie", "amd64") as archive:
        archive.download(["dkms"], folder / "dkms")


def provide_disk(host, suite):
    """Returns the folder in the cache that has the disk, and its kernels."""

    def fill(folder):
        say(f"Making a disk of Debian {suite}")
        packages = PACKAGES + BOOKWORM_PACKAGES if suite == "bookworm" else PACKAGES
        options = ["--variant=apt", "--format=ext2", f"--include={' '.join(packages)}"]
        options += [f"--customize-hook={hook}" for hook in HOOKS]
        (folder / "sources.list").write_text(sources_list(host, suite))
        process.run_quietly(["mmdebstrap", *options, suite, "disk", "sources.list"], cwd=folder)
        process.run_quietly(["resize2fs", "-f", "disk", "4G"], cwd=folder)
        if suite == "bookworm":
            fetch_upgrades(host, folder)

    host.need("mmdebstrap", "genext2fs", "debugfs", "resize2fs")
    # A change to this file makes another disk.
    return host.cached(f"disks/{suite}-{short_hash(Path(__file__).read_text())}", fill)


def copy_disk(disks, payload, folder):
    """Makes folder/disk, whose guest finds the payload in /payload.

    A second disk would not do, since Linux 6.12 names disks in whatever order it finds them.
    """
    process.run(["cp", "--sparse=always", disks / "disk", folder / "disk"])
    process.run(
        ["tar", "-C", payload, "--owner=0", "--group=0", "-cf", folder / "payload.tar", "."]
    )
    process.run_quietly(
        ["debugfs", "-w", "-R", "write payload.tar payload.tar", "disk"], cwd=folder
    )
    remove(folder / "payload.tar")


def guest_on_disk(name, image, folder, command):
    script = f"mkdir /payload 2>/dev/null && tar -C /payload -xf /payload.tar; {command}"
    drive = f"id=root,if=none,format=raw,cache=unsafe,file={escape_commas(folder)}/disk"
    return Guest(
        name=name,
        architecture="amd64",
        image=image,
        folder=folder,
        kernel_arguments=(
            "root=/dev/nvme0n1 rootfstype=ext4 rw",
            f"systemd.run=\"/bin/sh -c '{script}'\"",
        ),
        qemu_options=("-drive", drive, "-device", "nvme,serial=yesdev,drive=root"),
    )
