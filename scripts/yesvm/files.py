# SPDX-License-Identifier: GPL-2.0-only
"""Operations on files that several stages share."""

import codecs
import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yesvm import TOP
from yesvm.messages import Failure


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a lock on the file, so that commands which run at once take turns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def remove(*paths: Path) -> None:
    """Removes files, links and whole folders. They need not exist."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def empty_folder(path: Path) -> Path:
    remove(path)
    path.mkdir(parents=True)
    return path


def read_typed_lines(path: Path, variable: str) -> list[str]:
    """Returns the lines of a file that the variable names, however an editor saved them."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Failure(f"cannot read {variable}, '{path}': {error.strerror}") from error
    if b"\0" in content:
        raise Failure(f"'{path}' is not plain text; save it as UTF-8")
    return [
        os.fsdecode(line.removeprefix(codecs.BOM_UTF8).strip()) for line in content.splitlines()
    ]


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]


def relative_to_top(path: Path) -> Path:
    return path.relative_to(TOP)
