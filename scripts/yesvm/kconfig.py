# SPDX-License-Identifier: GPL-2.0-only
"""Kernel configuration files: ours, the user's, and the one that a build ends up with."""

import codecs
import os
import re
from pathlib import Path

from yesvm import TOP
from yesvm.messages import Failure


def our_fragments(*names: str) -> str:
    return "".join((TOP / "scripts/vm/config" / name).read_text() for name in names)


def read_user_fragment(path: Path) -> str:
    """Returns the lines of KERNEL_CONFIG, however an editor saved them."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Failure(f"cannot read KERNEL_CONFIG, '{path}': {error.strerror}") from error
    if b"\0" in content:
        raise Failure(f"'{path}' is not plain text; save it as UTF-8")

    lines = []
    for saved_line in content.splitlines():
        line = os.fsdecode(saved_line.removeprefix(codecs.BOM_UTF8).strip())
        if not re.match(r"#|$|CONFIG_\w+=\S", line, re.ASCII):
            raise Failure(f"'{path}' has a line that is not CONFIG_NAME=VALUE: {line}")
        lines.append(line + "\n")
    return "".join(lines)


def parse_options(text: str) -> dict[str, str]:
    """Returns the value of each option. One that "is not set" has the value "n"."""
    options = {}
    for line in text.splitlines():
        if match := re.fullmatch(r"(CONFIG_\w+)=(.*)", line):
            options[match[1]] = match[2]
        elif match := re.fullmatch(r"# (CONFIG_\w+) is not set", line):
            options[match[1]] = "n"
    return options


def require_options(wanted: dict[str, str], build_folder: Path) -> None:
    actual = parse_options(os.fsdecode((build_folder / ".config").read_bytes()))
    dropped = [
        f"{name}={value}" for name, value in wanted.items() if actual.get(name, "n") != value
    ]
    if dropped:
        raise Failure(
            f"the kernel's configuration dropped: {' '.join(dropped)}",
            "Each is unknown to this kernel, or depends on another setting.",
        )
