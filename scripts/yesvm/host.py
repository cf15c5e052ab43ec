# SPDX-License-Identifier: GPL-2.0-only
"""The machine that we run on: its Debian release, its tools, and the download cache."""

import platform
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, process
from yesvm.files import empty_folder, locked
from yesvm.settings import Settings

# Everything in the cache is in one of these folders, so "make distclean" can remove them by name.
CACHE_FOLDERS = (
    "apt",
    "coreutils",
    "disks",
    "kernels",
    "linters",
    "modules",
    "peers",
    "source",
    "toolchains",
    "toolkits",
    "trees",
    "userlands",
)
COMPLETE_MARK = ".complete"


@dataclass
class Host:
    cache: Path
    suite: str  # such as "bookworm", or empty if this is not Debian
    install: str  # whether tools may be installed: "yes", "no" or "ask"

    def need(self, *tools: str) -> None:
        """Installs those of the tools in scripts/host-tools that are missing."""
        script = TOP / "scripts/need"
        if not process.output_of([script, "--missing", *tools]):
            return
        process.run([script, *tools], env=process.environment_with(YESDEV_INSTALL=self.install))
        # The user has agreed, and is not asked again.
        self.install = "yes"

    def is_cached(self, name: str) -> bool:
        return (self.cache / name / COMPLETE_MARK).exists()

    def cached(self, name: str, fill: Callable[[Path], None]) -> Path:
        """Returns a folder in the cache, which fill() fills the first time.

        An attempt that was interrupted starts afresh.
        """
        if name.split("/")[0] not in CACHE_FOLDERS:
            raise ValueError(f"{name} is in none of CACHE_FOLDERS")
        folder = self.cache / name
        with locked(self.cache / f"{name}.lock"):
            if not self.is_cached(name):
                fill(empty_folder(folder))
                (folder / COMPLETE_MARK).touch()
        return folder


def find_host(settings: Settings) -> Host:
    release = platform.freedesktop_os_release()
    suite = release.get("VERSION_CODENAME", "") if release["ID"] == "debian" else ""
    return Host(settings.cache, suite, settings.install)
