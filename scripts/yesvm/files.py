# SPDX-License-Identifier: GPL-2.0-only
"""Operations on files that several stages share."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yesvm import TOP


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


def short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]


def relative_to_top(path: Path) -> Path:
    return path.relative_to(TOP)
