# SPDX-License-Identifier: GPL-2.0-only
"""Debian's Linux source, from which we build kernels and take kselftest and checkpatch."""

from pathlib import Path

from yesvm import process
from yesvm.debian import host_architecture, open_archive, remove_unpacked
from yesvm.host import Host
from yesvm.messages import Failure, say
from yesvm.settings import Settings

ARCHIVE_NAME = "linux.tar.xz"
EXTRACTED = (
    "*/tools/testing/selftests/kselftest*",
    "*/tools/testing/selftests/lib.mk",
    "*/scripts/checkpatch.pl",
    "*/scripts/spelling.txt",
    "*/scripts/const_structs.checkpatch",
)


def fetch_source_archive(host: Host, suite: str, package: str, folder: Path) -> Path:
    with open_archive(host, suite, host_architecture()) as archive:
        versioned = archive.with_dependencies(package, matching="linux-source-")[0]
        archive.unpack([versioned], folder)
    (folder / f"usr/src/{versioned}.tar.xz").rename(folder / ARCHIVE_NAME)
    remove_unpacked(folder)
    return folder / ARCHIVE_NAME


def extract_source(archive: Path, folder: Path, *patterns: str) -> None:
    folder.mkdir(exist_ok=True)
    options = ["--strip-components=1", "--wildcards", "--no-wildcards-match-slash"]
    process.run_quietly(["tar", "-xf", archive, "-C", folder, *options, *patterns])


def provide_debian_source(host: Host) -> Path:
    """Returns a folder that holds ARCHIVE_NAME, and the EXTRACTED files in their usual places."""

    def fill(folder: Path) -> None:
        say("Fetching the kernel's source")
        package = "linux-source-6.12" if host.suite == "bookworm" else "linux-source"
        archive = fetch_source_archive(host, host.suite, package, folder)
        say("Extracting kselftest and checkpatch")
        extract_source(archive, folder, *EXTRACTED)

    return host.cached("source", fill)


def provide_kselftest(host: Host, settings: Settings) -> Path:
    """Returns a Linux tree, or as much of one as has kselftest and checkpatch."""
    if settings.kernel_source:
        return settings.kernel_source.absolute()
    if not host.suite:
        raise Failure("set KERNEL_SOURCE to a Linux source tree, for kselftest")
    return provide_debian_source(host)
