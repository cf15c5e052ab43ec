# SPDX-License-Identifier: GPL-2.0-only
"""Kernel configuration files: ours, the user's, and the one that a build ends up with."""

import os
import re
from pathlib import Path

from yesvm import TOP
from yesvm.files import read_typed_lines
from yesvm.messages import Failure


def our_fragments(*names: str) -> str:
    return "".join((TOP / "scripts/vm/config" / name).read_text() for name in names)


def read_user_fragment(path: Path) -> str:
    lines = read_typed_lines(path, "KERNEL_CONFIG")
    for line in lines:
        if not re.match(r"#|$|CONFIG_\w+=\S", line, re.ASCII):
            raise Failure(f"'{path}' has a line that is not CONFIG_NAME=VALUE: {line}")
    return "".join(line + "\n" for line in lines)


def parse_options(text: str) -> dict[str, str]:
    """Returns the value of each option. One that "is not set" has the value "n"."""
    options = {}
    for line in text.splitlines():
        if match := re.fullmatch(r"(CONFIG_\w+)=(.*)", line):
            options[match[1]] = match[2]
        elif match := re.fullmatch(r"# (CONFIG_\w+) is not set", line):
            options[match[1]] = "n"
    return options


def read_options(build_folder: Path) -> dict[str, str]:
    return parse_options(os.fsdecode((build_folder / ".config").read_bytes()))


def find_dropped(wanted: dict[str, str], build_folder: Path) -> list[str]:
    actual = read_options(build_folder)
    return [f"{name}={value}" for name, value in wanted.items() if actual.get(name, "n") != value]


def require_options(wanted: dict[str, str], build_folder: Path) -> None:
    if dropped := find_dropped(wanted, build_folder):
        raise Failure(
            f"the kernel's configuration dropped: {' '.join(dropped)}",
            "Each is unknown to this kernel, or depends on another setting.",
        )
