# SPDX-License-Identifier: GPL-2.0-only
"""Bringing into a guest the shared libraries that its programs need.

ldd cannot read a program of another architecture, so this follows the dynamic section itself.
"""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from yesvm import process
from yesvm.messages import Failure
from yesvm.userland import Userland


@dataclass(frozen=True)
class Dependencies:
    libraries: list[str]  # including the dynamic loader
    run_path: list[str]


def is_elf(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(4) == b"\x7fELF"


def parse_dependencies(readelf_output: str) -> Dependencies:
    loaders = re.findall(r"interpreter: .*/(.*)\]", readelf_output)
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", readelf_output)
    run_paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", readelf_output)
    folders = [folder for run_path in run_paths for folder in run_path.split(":")]
    return Dependencies(loaders + needed, folders)


def standard_folders(userland: Userland, extra: Path | None) -> list[Path]:
    machine = "*" if userland.is_foreign else "x86_64"
    libraries = userland.root / "usr/lib"
    folders = [
        *libraries.glob(f"{machine}-linux-musl"),
        *libraries.glob(f"{machine}-linux-gnu"),
        userland.root / "usr/lib64",
        libraries,
    ]
    if extra:
        folders += [extra, *extra.glob(f"{machine}-linux-gnu")]
    return folders


@dataclass(frozen=True)
class LibraryCollector:
    guest_root: Path
    userland: Userland
    extra_folder: Path | None

    def folders_for(self, file: Path, run_path: list[str]) -> list[Path]:
        folders = []
        for entry in run_path:
            if origin := re.match(r"\$ORIGIN|\$\{ORIGIN\}", entry):
                folders.append(Path(f"{file.parent}{entry[origin.end() :]}"))
            elif entry.startswith("/"):
                folders.append(self.userland.root / entry.lstrip("/"))
        if file.is_relative_to(self.guest_root):
            folders.append(file.parent)
        return folders + standard_folders(self.userland, self.extra_folder)

    def add_libraries_of(self, file: Path) -> None:
        readelf: process.Words = ["readelf", "--dynamic", "--program-headers", "--wide", file]
        dependencies = parse_dependencies(
            process.output_of(readelf, env=process.clean_environment())
        )
        for name in dependencies.libraries:
            target = self.guest_root / "usr/lib" / name
            if target.exists() or target.is_symlink():
                continue
            candidates = [folder / name for folder in self.folders_for(file, dependencies.run_path)]
            library = next((path for path in candidates if path.exists()), None)
            if not library:
                raise Failure(
                    f"cannot find {name}, which {file} needs",
                    "Put it beside the program, or in GUEST_LIBRARIES.",
                )
            # One that the user brought may have changed by the next run, so it is only linked.
            if library.is_relative_to(self.guest_root):
                target.symlink_to(Path("/") / library.relative_to(self.guest_root))
            else:
                shutil.copy(library, target)
            self.add_libraries_of(library)
