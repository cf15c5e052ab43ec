# SPDX-License-Identifier: GPL-2.0-only
"""The fourth stage: packing a guest's files into an initramfs."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, process
from yesvm.choose import UserTree
from yesvm.files import empty_folder, remove
from yesvm.libraries import LibraryCollector, is_elf
from yesvm.messages import Failure
from yesvm.modules import add_modules
from yesvm.qemu import Guest
from yesvm.workspace import Workspace

# The host needs these to pack and boot any guest.
GUEST_TOOLS = ("busybox", "cpio", "dash", "qemu-system-x86_64")
# busybox has the rest. Its timeout would leave the children of a test that hangs alive.
BASE_PROGRAMS = ("bash", "busybox", "cat", "dash", "dd", "env", "head", "timeout", "yes")
FOLDERS = ("usr/bin", "usr/lib", "dev", "proc", "sys", "tmp", "out", "etc/modprobe.d")
LINKS = {
    "bin": "usr/bin",
    "lib": "usr/lib",
    "lib64": "usr/lib",
    "usr/lib64": "lib",
    "usr/bin/sh": "dash",
}
# yesfeed asks this locale which characters are letters.
LOCALE = "usr/lib/locale/C.utf8"


@dataclass(frozen=True)
class Contents:
    """What a guest holds, besides the workspace's copy of the project, which is /yesdev."""

    command: Sequence[str]  # runs in /yesdev, and may start with NAME=VALUE
    programs: Sequence[str] = ()  # from the host's /usr/bin
    home: Path | None = None  # becomes /root, in place of GUEST_FILES
    peers: Path | None = None  # becomes /peers
    libraries: Path | None = None  # in place of GUEST_LIBRARIES
    optional_modules: Sequence[str] = ()  # loaded besides MODULES, if the kernel has them


def add_base_system(collector: LibraryCollector, programs: Sequence[str]) -> None:
    """This takes seconds, so it is kept from the last run if the same programs are wanted."""
    root = collector.guest_root
    record = root / ".programs"
    wanted = os.fsencode(f"{' '.join(programs)} {collector.extra_folder}")
    if record.exists() and record.read_bytes() == wanted:
        return

    empty_folder(root)
    for folder in FOLDERS:
        (root / folder).mkdir(parents=True)
    for link, target in LINKS.items():
        (root / link).symlink_to(target)
    if (Path("/") / LOCALE).is_dir():
        shutil.copytree(Path("/") / LOCALE, root / LOCALE)
    for name in programs:
        program = collector.userland.root / "usr/bin" / name
        if not program.exists():
            program = Path("/bin") / name
        shutil.copy(program, root / "usr/bin")
        collector.add_libraries_of(program)
    record.write_bytes(wanted)


def executables_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not path.is_symlink() and path.is_file() and os.access(path, os.X_OK) and is_elf(path)
    ]


def add_our_files(workspace: Workspace, contents: Contents, collector: LibraryCollector) -> None:
    root = collector.guest_root
    process.run(["rsync", "-a", "--delete", "--exclude=*.o", f"{workspace.tree}/", root / "yesdev"])
    remove(root / "peers", root / "root")
    # These links led to libraries that the user brought to the last run.
    remove(*(path for path in (root / "usr/lib").iterdir() if path.is_symlink()))

    home = contents.home or workspace.settings.guest.files
    if home and root.is_relative_to(home.resolve()):
        raise Failure(f"GUEST_FILES, '{home}', holds the guest's own folder", "Name a smaller one.")
    if home:
        shutil.copytree(home, root / "root", symlinks=True)
    if contents.peers:
        shutil.copytree(contents.peers, root / "peers")
    for folder in ("yesdev/userspace", "yesdev/build", "peers", "root"):
        for program in executables_in(root / folder):
            # This peer brings a C library of its own.
            if not program.is_relative_to(root / "peers/pv"):
                collector.add_libraries_of(program)


def keep_image(workspace: Workspace, folder: Path) -> Path:
    """Returns a kernel image that stays the same when the user's tree is built again."""
    kernel = workspace.kernel
    if not isinstance(kernel.choice.origin, UserTree):
        return kernel.image
    if kernel.choice.origin.gdb:
        shutil.copy(kernel.headers / "vmlinux", folder)
    return Path(shutil.copy(kernel.image, folder))


def kernel_arguments_for(workspace: Workspace) -> tuple[str, ...]:
    """The kernel passes these on as variables, from which the tests know what to expect."""
    arguments = []
    if workspace.userland.name == "musl":
        arguments.append("YESDEV_MUSL=1")
    if workspace.kernel.choice.name == "debug":
        arguments.append("YESDEV_DEBUG=1")
    return tuple(arguments)


def pack(workspace: Workspace, contents: Contents, folder: Path | None = None) -> Guest:
    """Several guests of one workspace each need a folder of their own."""
    folder = folder or workspace.folder
    settings = workspace.settings.guest
    root = workspace.folder / "root"
    collector = LibraryCollector(root, workspace.userland, contents.libraries or settings.libraries)
    add_base_system(collector, [*BASE_PROGRAMS, *contents.programs, *settings.programs])
    add_our_files(workspace, contents, collector)

    modules = empty_folder(root / "modules")
    if settings.modules or contents.optional_modules:
        workspace.host.need("depmod")
        add_modules(workspace.kernel, settings.modules, contents.optional_modules, modules)
    shutil.copy(TOP / "scripts/vm/init", root)
    command = shlex.join(["env", *settings.environment, *contents.command])
    (root / "command").write_bytes(os.fsencode(command))

    initramfs = folder / "initramfs"
    cpio = ["cpio", "--quiet", "--create", "--null", "--format=newc", "--owner=0:0"]
    process.run_pipeline(["find", ".", "-print0"], [*cpio, f"--file={initramfs}"], cwd=root)
    return Guest(
        name=workspace.kernel.choice.name,
        architecture=workspace.kernel.choice.architecture,
        image=keep_image(workspace, folder),
        folder=folder,
        kernel_arguments=kernel_arguments_for(workspace),
        qemu_options=("-initrd", str(initramfs)),
    )
