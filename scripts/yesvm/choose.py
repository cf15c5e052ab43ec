# SPDX-License-Identifier: GPL-2.0-only
"""The first stage: deciding from the settings which kernel a guest boots."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, process
from yesvm.messages import Failure
from yesvm.settings import KernelSettings

KERNEL_TABLE = TOP / "scripts/vm/kernels"


@dataclass(frozen=True)
class DebianPackage:
    suite: str
    flavour: str  # what follows linux-image- and linux-headers-


@dataclass(frozen=True)
class DebianSource:
    config: str  # the name of a file in scripts/vm/config


@dataclass(frozen=True)
class UserTree:
    folder: Path
    commit: str  # or empty, for the files as they are
    config: Path | None
    kasan: bool
    gdb: bool
    may_lack_options: bool = False


@dataclass(frozen=True)
class UserImage:
    """Whatever is None is taken from the kernel that the host is running."""

    image: Path | None
    headers: Path | None


@dataclass(frozen=True)
class KernelChoice:
    name: str
    origin: DebianPackage | DebianSource | UserTree | UserImage
    architecture: str = "amd64"
    userland: str = "amd64"  # the programs' architecture, or "musl"


def read_kernel_table() -> dict[str, KernelChoice]:
    choices = {}
    for line in KERNEL_TABLE.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        name, suite, package, architecture, userland = line.split()
        if suite == "source":
            choices[name] = KernelChoice(name, DebianSource(package), architecture, userland)
        else:
            origin = DebianPackage(suite, package)
            choices[name] = KernelChoice(name, origin, architecture, userland)
    return choices


def kernel_names() -> list[str]:
    return ["own", "stock", *read_kernel_table()]


def find_commit(repository: Path, revision: str) -> str | None:
    options = ["--quiet", "--verify", "--end-of-options"]
    return process.output_if_successful(
        ["git", "-C", repository, "rev-parse", *options, f"{revision}^{{commit}}"]
    )


def split_revision(text: str) -> tuple[str, str | None]:
    """Splits FOLDER@REVISION. Both may hold an @, so the longest folder that exists wins."""
    whole = os.path.expanduser(text)
    folder = whole
    while not os.path.isdir(folder) and "@" in folder[1:]:
        folder = folder.rpartition("@")[0]
    if folder == whole:
        return folder, None
    return folder, whole[len(folder) + 1 :]


def choose_tree(settings: KernelSettings) -> KernelChoice:
    if settings.name or settings.image:
        raise Failure("give only one of KERNEL, KERNEL_IMAGE and KERNEL_TREE")
    typed_folder, revision = split_revision(settings.tree)
    folder = Path(typed_folder).resolve()
    if not (folder / "Kconfig").is_file() or not (folder / "arch/x86").is_dir():
        raise Failure(f"'{typed_folder}' is not a Linux source tree")

    commit = "" if revision is None else find_commit(folder, revision)
    if commit is None:
        raise Failure(f"'{typed_folder}' has no revision '{revision}'")
    name = "tree-" + re.sub("[^a-zA-Z0-9._-]", "-", folder.name)
    tree = UserTree(
        folder, commit, settings.config, settings.kasan, settings.gdb, settings.may_lack_options
    )
    return KernelChoice(name, tree)


def default_name(settings: KernelSettings, host_suite: str) -> str:
    if settings.image or not host_suite:
        return "own"
    if host_suite == "bookworm":
        return "6.12"
    return "stock"


def choose_kernel(settings: KernelSettings, host_suite: str) -> KernelChoice:
    if platform.machine() != "x86_64":
        raise Failure("the guests need an x86-64 host")
    if settings.tree:
        return choose_tree(settings)
    if settings.config or settings.kasan or settings.gdb:
        raise Failure("KERNEL_CONFIG, KASAN and GDB need KERNEL_TREE")

    name = settings.name or default_name(settings, host_suite)
    if name == "own":
        return KernelChoice(name, UserImage(settings.image, settings.headers))
    if name == "stock":
        return KernelChoice(name, DebianPackage(host_suite, "amd64"))
    table = read_kernel_table()
    if name not in table:
        raise Failure(f"no kernel '{name}'; choose from: {' '.join(kernel_names())}")
    return table[name]
