# SPDX-License-Identifier: GPL-2.0-only
"""The guest's user space: where its standard programs come from, and what compiles ours for it."""

from dataclasses import dataclass
from pathlib import Path

from yesvm.debian import open_archive
from yesvm.host import Host
from yesvm.kernel import CROSS_COMPILERS
from yesvm.messages import say

FOREIGN_PACKAGES = (
    *("bash", "busybox", "coreutils", "dash", "fio", "jq", "libc-bin", "liburing-dev"),
    *("pv", "strace"),
)


@dataclass(frozen=True)
class Userland:
    name: str
    root: Path = Path("/")
    program_compiler: str = "gcc"
    test_compiler: str = "gcc"

    @property
    def is_foreign(self) -> bool:
        return self.name in CROSS_COMPILERS


def provide_foreign_userland(host: Host, architecture: str) -> Userland:
    def fill(folder: Path) -> None:
        say(f"Fetching programs for {architecture}")
        with open_archive(host, host.suite, architecture) as archive:
            archive.unpack(archive.with_dependencies(*FOREIGN_PACKAGES), folder)

    triplet = CROSS_COMPILERS[architecture]
    host.need(f"{triplet}-gcc", f"/usr/{triplet}/include/stdio.h")
    root = host.cached(f"userlands/{architecture}", fill)
    libraries = root / "usr/lib" / triplet.replace("i686", "i386")
    compiler = f"{triplet}-gcc --sysroot={root} -L{libraries}"
    return Userland(architecture, root, compiler, compiler)


def provide_userland(host: Host, name: str) -> Userland:
    if name in CROSS_COMPILERS:
        return provide_foreign_userland(host, name)
    if name == "musl":
        host.need("musl-gcc")
        return Userland(name, program_compiler="musl-gcc")
    return Userland(name)
