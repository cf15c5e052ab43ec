# SPDX-License-Identifier: GPL-2.0-only
"""prove.py ROUTE: takes a guest's Debian through the whole life of one kind of installation.

The guest gets a git repository with the tags "old" and "new". Both are this tree, and "new" has
the higher version. ./stage and ./checks run in the guest.
"""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from debian_disk import copy_disk, guest_on_disk, provide_disk
from long_runs import GIT, RELEASES, edit
from yesvm import TOP, process
from yesvm.debian import open_archive
from yesvm.entry import run_script
from yesvm.files import empty_folder, remove
from yesvm.initramfs import GUEST_TOOLS
from yesvm.messages import Failure
from yesvm.qemu import boot
from yesvm.settings import KernelSettings
from yesvm.testing import machine_for_tests
from yesvm.workspace import open_workspace


@dataclass(frozen=True)
class Route:
    # Each boot has an image beside the disk, or "clang", and then the arguments for ./stage.
    boots: tuple[tuple[str, str], ...]
    # What the host builds from the tags "old" and "new". Each of the releases is built as "old" is.
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    releases: tuple[str, ...] = ()
    # A folder from beside the disk that the guest also gets.
    extra: str = ""
    # The disk has no openssl, so DKMS signs nothing until a test installs that package.
    with_openssl: bool = False
    suite: str = "bookworm"
    kernel: str = "6.12"  # a name in scripts/vm/kernels; only "clang" is ever booted


def three_boots(method):
    return (
        ("first-kernel", f"{method} first"),
        ("first-kernel", f"{method} second"),
        ("second-kernel", f"{method} third"),
    )


def one_boot(arguments):
    return (("first-kernel", arguments),)


ROUTES = {
    "git": Route(
        three_boots("git"), old=("programs",), new=("programs",), extra="second", with_openssl=True
    ),
    "deb": Route(three_boots("deb"), old=("deb",), new=("deb",), extra="second", with_openssl=True),
    "rpm": Route(
        one_boot("rpm with_rpm"),
        old=("rpm",),
        new=("rpm",),
        releases=RELEASES[-1:],
        with_openssl=True,
    ),
    "pacman": Route(one_boot("pacman with_pacman"), old=("pacman",), releases=RELEASES[-1:]),
    "clang": Route((("clang", "git clang"),), old=("programs",), kernel="clang"),
    "odd": Route(one_boot("git odd"), extra="dkms"),
    "released": Route(one_boot("git released"), old=("deb", "programs"), releases=RELEASES),
    "image": Route(one_boot("git image"), new=("programs",)),
    "trixie": Route(one_boot("git trixie"), new=("programs",), suite="trixie"),
}


def compile_programs(tree, archive):
    """A guest would take minutes for this."""
    process.run(["git", "clean", "-fdxq"], cwd=tree)
    process.run(["make", "-s", "-j2", "-C", "userspace", "CFLAGS=-O0"], cwd=tree)
    process.run_pipeline(
        ["git", "ls-files", "--others", "userspace"],
        ["tar", "-cf", archive, "--files-from=-"],
        cwd=tree,
    )


def package_for_pacman(host, tree, folder):
    host.need("makepkg", "pacman", "fakeroot", "bsdtar", "zstd")
    with tempfile.TemporaryDirectory() as copy:
        process.run_pipeline(["git", "archive", "HEAD"], ["tar", "-x", "-C", copy], cwd=tree)
        command = ["env", "MAKEFLAGS=-j2", f"HOME={copy}", "makepkg", "--nodeps"]
        # makepkg refuses to run as root.
        if os.geteuid() == 0:
            process.run(["chown", "-R", "nobody", copy])
            command = ["runuser", "-u", "nobody", "--", *command]
        process.run_quietly(command, cwd=Path(copy) / "packaging")
        folder.mkdir()
        for package in Path(copy).glob("packaging/*.pkg.tar*"):
            shutil.copy(package, folder)


def publish(host, payload, tag, products):
    """Tags the commit that is checked out, and builds from it what the route installs."""
    tree = payload / "tree"
    process.run(["git", "tag", tag], cwd=tree)
    for product in products:
        if product == "programs":
            compile_programs(tree, payload / f"{tag}.tar")
        elif product == "pacman":
            package_for_pacman(host, tree, payload / tag)
        else:
            process.run_quietly(["make", "-s", "-j2", product], cwd=tree)
            (tree / "build" / product).rename(payload / tag)


def commit_with_higher_version(tree, message):
    edit(tree / "dkms.conf", r's/^\(PACKAGE_VERSION=".*\)"/\1.1"/')
    process.run(["git", "add", "--all"], cwd=tree)
    process.run([*GIT, "commit", "--quiet", f"--message={message}"], cwd=tree)


def make_repository(host, route, payload):
    tree = payload / "tree"
    process.run(["git", "init", "--quiet", "--initial-branch=main"], cwd=tree)
    # Between releases, the tree has the last one's version, which would be no upgrade.
    commit_with_higher_version(tree, "old")
    publish(host, payload, "old", route.old)

    for commit in route.releases:
        process.run(["git", "fetch", "--quiet", TOP, "HEAD"], cwd=tree)
        process.run(["git", "checkout", "--quiet", commit], cwd=tree)
        version = re.search('PACKAGE_VERSION="(.*)"', (tree / "dkms.conf").read_text())[1]
        publish(host, payload, f"v{version}", route.old)

    process.run(["git", "checkout", "--quiet", "main"], cwd=tree)
    commit_with_higher_version(tree, "new")
    publish(host, payload, "new", route.new)


def main(host, settings, arguments):
    if len(arguments) != 1 or arguments[0] not in ROUTES:
        raise Failure(f"give one of: {' '.join(ROUTES)}")
    route = ROUTES[arguments[0]]
    settings = replace(settings, kernel=KernelSettings(name=route.kernel))
    name = f"install-{arguments[0]}"
    with open_workspace(host, settings, name=name, tools=[*GUEST_TOOLS, "git"]) as workspace:
        payload = empty_folder(workspace.folder / "payload")
        shutil.copytree(workspace.tree, payload / "tree", symlinks=True)

    disks = provide_disk(host, route.suite)
    make_repository(host, route, payload)
    if route.extra:
        shutil.copytree(disks / route.extra, payload / route.extra)
    if route.with_openssl:
        with open_archive(host, route.suite, "amd64") as archive:
            archive.download(["openssl"], payload / "openssl")
    if route.kernel == "clang":
        shutil.copytree(workspace.kernel.headers, payload / "headers", symlinks=True)
    copy_disk(disks, payload, workspace.folder)

    # Loading modules patches the kernel; scripts/yesvm/qemu.py says why that needs one CPU.
    machine = replace(machine_for_tests(settings, time_limit=3000), cpus=1)
    for kernel, stage in route.boots:
        image = workspace.kernel.image if kernel == "clang" else disks / kernel
        command = f"/payload/tree/tests/install/stage {stage}"
        status = boot(host, guest_on_disk(kernel, image, workspace.folder, command), machine)
        if status != 0:
            return status
    remove(workspace.folder / "disk", payload)
    return 0


run_script(main)
