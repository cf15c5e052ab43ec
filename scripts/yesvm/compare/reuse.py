# SPDX-License-Identifier: GPL-2.0-only
"""Keeping the results of an old side, so that the next edit builds and runs only the new one.

Only TREE@REVISION is kept, since its commit says exactly what it is.
"""

import hashlib
import os
import pickle
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from yesvm import TOP, process
from yesvm.behaviour.server import has_died, pack_server
from yesvm.compare.comparison import Side
from yesvm.compare.measure import CheckedPaths, CostsResult, StartedSide, folder_of
from yesvm.compare.request import Request
from yesvm.files import empty_folder
from yesvm.paths import Verdict

FOLDER = TOP / "build/compare-kept"
# The results depend on these parts of the project, and on these tools.
OUR_FILES = (
    "Kbuild",
    "Makefile",
    "userspace/Makefile",
    "yesdev*.[ch]",
    "userspace/*/*.[ch]",
    "scripts/yesvm/**/*.py",
    "scripts/vm/**/*",
)
TOOLS = ("gcc", "ld", "ldd", "qemu-system-x86_64")
Result = TypeVar("Result")


@dataclass(frozen=True)
class KeptSide:
    description: Side
    paths: CheckedPaths
    costs: CostsResult
    transcripts: list[str]
    image: bytes


def find_file(request: Request) -> Path | None:
    """Returns where this old side's results belong, or None if it cannot be kept."""
    old = request.old
    if not old.tree or not old.tree.commit or request.yesbench_command:
        return None
    files = [file for pattern in OUR_FILES for file in sorted(TOP.glob(pattern)) if file.is_file()]
    files += [Path(name) for name in request.program[:1]]
    if old.tree.config:
        files.append(old.tree.config)
    versions = [process.output_of([tool, "--version"]) for tool in TOOLS]
    choices = (old.tree, old.settings.guest, request.workload, request.scenario_count)

    digest = hashlib.sha256(os.fsencode(repr((choices, request.program, versions))))
    for file in files:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return FOLDER / digest.hexdigest()


def finished(result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future


def load(file: Path, request: Request) -> tuple[StartedSide, list[str]]:
    """Returns the side, and its transcripts."""
    kept: KeptSide = pickle.loads(file.read_bytes())
    image = FOLDER / "image"
    image.write_bytes(kept.image)
    guest = pack_server(request.old.kernel.name, image, folder_of(request.old) / "scenarios")
    description = replace(kept.description, side=request.old.text)
    side = StartedSide(description, finished(kept.paths), finished(kept.costs), guest)
    return side, kept.transcripts


def save(file: Path, side: StartedSide, transcripts: list[str]) -> None:
    """This replaces whatever was kept. A run that met a problem is not kept, but tried again."""
    checked, costs = side.paths.result(), side.costs.result()
    if checked.verdict == Verdict.UNKNOWN or costs.problem or any(map(has_died, transcripts)):
        return
    image = side.scenario_guest.image.read_bytes()
    unfinished = empty_folder(FOLDER) / "unfinished"
    unfinished.write_bytes(
        pickle.dumps(KeptSide(side.description, checked, costs, transcripts, image))
    )
    unfinished.rename(file)
