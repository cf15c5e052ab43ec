# SPDX-License-Identifier: GPL-2.0-only
"""Bringing the kernel's own modules into a guest. Nothing here loads one on the host."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from yesvm import process
from yesvm.kernel import Kernel, release_of
from yesvm.messages import Failure

# kTLS asks for its cipher only when it is used, so no dependency names these. The AES
# module is "aes_generic" in older kernels.
TLS_HELPERS = ("cryptomgr", "aes", "aes_generic", "gcm", "ctr", "ghash")
DECOMPRESSORS = {".gz": "gzip", ".xz": "xz", ".zst": "zstd"}


def files_to_load(kernel: Kernel, name: str) -> list[Path] | None:
    """Returns the module's file after those that it depends on, or None if there is no such module.

    The list is empty if the module is built in.
    """
    assert kernel.module_root
    place = ["-C", "/dev/null", "-d", str(kernel.module_root), "-S", release_of(kernel.headers)]
    plan = process.output_if_successful(["modprobe", "--show-depends", *place, "--", name])
    if plan is None:
        return None
    return [Path(file) for file in re.findall(r"^insmod (\S+)", plan, re.MULTILINE)]


def copy_decompressed(file: Path, target: Path) -> None:
    if file.suffix not in DECOMPRESSORS:
        shutil.copy(file, target)
        return
    command: process.Words = [DECOMPRESSORS[file.suffix], "-dc", file]
    status, content = process.capture(command)
    process.require_success(command, status)
    target.write_bytes(content)


def add_modules(
    kernel: Kernel, required: Sequence[str], optional: Sequence[str], folder: Path
) -> None:
    """Fills the folder with files that can be loaded in the order of their names."""
    names = [*required, *optional]
    if "tls" in names:
        names += TLS_HELPERS

    files: list[Path] = []
    for name in names:
        needed = files_to_load(kernel, name)
        if needed is None and name in required:
            raise Failure(f"Linux {release_of(kernel.headers)} has no module '{name}'")
        files += needed or []
    for number, file in enumerate(dict.fromkeys(files)):
        copy_decompressed(file, folder / f"{number:03}-{file.name.partition('.ko')[0]}.ko")
