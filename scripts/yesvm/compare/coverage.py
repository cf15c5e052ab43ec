# SPDX-License-Identifier: GPL-2.0-only
"""Finding out, with gcov, which of a patch's lines were executed."""

import json
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from yesvm import process
from yesvm.compare.patch import CONTINUATIONS, ChangedLine, Patch, indentation
from yesvm.files import empty_folder
from yesvm.kbuild import KernelBuild
from yesvm.messages import Failure, say

NO_EARLY_OPTIMISATION = "-fdisable-tree-early_optimizations"

# These lines are not statements, so the count of a neighbouring line says nothing about them.
BRACE_OR_BRANCH_LABEL = re.compile(r"\s*([{}]|else\b|case\b|default\b)")

# For each file, how often each of its executable lines ran.
Counts = dict[str, Counter[int]]


@dataclass(frozen=True)
class Instrumented:
    build: KernelBuild
    objects: list[str]  # such as "fs/pipe.o"
    notes: Path  # holds a copy of each object's .gcno file, since the build is shared

    def data_path(self, name: str) -> str:
        """Returns the place of an object's counts, under the folder gcov in a guest's debugfs."""
        return str((self.build.output / name).with_suffix(".gcda")).lstrip("/")


# The fields of these two classes are keys of comparison.json.


@dataclass(frozen=True)
class LineResult:
    file: str
    line: int | None  # None for a file that is not C
    text: str
    removed: bool
    executed: bool | None  # None if that cannot be told


@dataclass(frozen=True)
class PatchResult:
    lines: list[LineResult]
    too_large: bool = False

    @property
    def is_untested(self) -> bool:
        has_code = self.too_large or bool(self.lines)
        return has_code and not any(line.executed for line in self.lines)


def find_objects(build: KernelBuild, patch: Patch) -> list[str]:
    """Returns the objects that were compiled from a changed file, or that include one."""
    names = [f"{build.source}/{file.name}" for file in patch.files if file.lines]
    if not names:
        return []
    # kbuild records each object's source and headers in .NAME.o.cmd.
    patterns = [f"--regexp={name}" for name in names]
    search = ["grep", "-rlwF", "--include=.*.o.cmd", *patterns, "."]
    status, output = process.capture(search, cwd=build.output)
    if status != 1:
        process.require_success(search, status)
    records = [Path(line) for line in os.fsdecode(output).splitlines()]
    return sorted(str(file.with_name(file.name[1:].removesuffix(".cmd"))) for file in records)


def instrument(build: KernelBuild, patch: Patch, notes: Path) -> Instrumented | None:
    """Builds the kernel again, with counters in the patch's files. Returns None if it has none."""
    objects = find_objects(build, patch)
    if not objects:
        return None
    say("Building it again, to see which of the changed lines run")
    for name in objects:
        (build.output / name).with_suffix(".gcno").unlink(missing_ok=True)
    # make expands these for each target. Unlike GCOV_PROFILE, the first respects a Makefile that
    # opts out. Without the others, GCC would merge a line such as "return -EINVAL" into its
    # neighbours before it adds the counters.
    settings = {
        "CONFIG_GCOV_PROFILE_ALL": "y",
        "CFLAGS_KERNEL": NO_EARLY_OPTIMISATION,
        "CFLAGS_MODULE": NO_EARLY_OPTIMISATION,
    }
    arguments = [f"{name}=$(if $(filter $(TRACED),$@),{value})" for name, value in settings.items()]
    if not build.compile(f"TRACED={' '.join(objects)}", *arguments):
        raise Failure("the kernel does not build with gcov")

    empty_folder(notes)
    with_notes = [name for name in objects if (build.output / name).with_suffix(".gcno").exists()]
    for name in with_notes:
        copy = (notes / name).with_suffix(".gcno")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy((build.output / name).with_suffix(".gcno"), copy)
    return Instrumented(build, with_notes, notes)


def count_lines(instrumented: Instrumented, data: Iterable[tuple[str, bytes]]) -> Counts:
    """data has an object's name and its .gcda file from each guest. A file may be empty."""
    counts: Counts = defaultdict(Counter)
    for name, content in data:
        if not content:
            continue
        file = (instrumented.notes / name).with_suffix(".gcda")
        file.write_bytes(content)
        report = json.loads(process.output_of(["gcov", "--json-format", "--stdout", file]))
        for source in report["files"]:
            path = Path(os.path.normpath(instrumented.build.output / source["file"]))
            if path.is_relative_to(instrumented.build.source):
                lines = counts[str(path.relative_to(instrumented.build.source))]
                for line in source["lines"]:
                    lines[line["line_number"]] += line["count"]
    return counts


def find_counted_sibling(
    code: list[str], counts: Counter[int], numbers: range, depth: int
) -> int | None:
    """Returns the first of those lines that has a count and this indentation, within one block.

    A label or a preprocessor directive is indented less, so it ends the block too.
    """
    for number in numbers:
        line = code[number - 1]
        if not line:
            continue
        if indentation(line) < depth:
            return None
        if indentation(line) == depth and number in counts:
            return number
    return None


def find_own_count(code: list[str], counts: Counter[int], change: ChangedLine) -> int | None:
    """A statement of several lines may have a count only on an earlier one."""
    number = change.number
    if not change.was_removed and number in counts:
        return counts[number]
    while number > 1 and code[number - 2].endswith(CONTINUATIONS):
        number -= 1
        if number in counts:
            return counts[number]
    return None


def borrow_count(code: list[str], counts: Counter[int], change: ChangedLine) -> int | None:
    """gcov has no count for a declaration, or for a removed line. Its neighbour then answers."""
    depth = indentation(change.text)
    if depth == 0 or change.lost_its_block or BRACE_OR_BRANCH_LABEL.match(change.text):
        return None
    for numbers in (range(change.number, len(code) + 1), range(change.number - 1, 0, -1)):
        if sibling := find_counted_sibling(code, counts, numbers, depth):
            return counts[sibling]
    return None


def judge_patch(patch: Patch, counts: Counts) -> PatchResult:
    changes = [(file, change) for file in patch.files for change in file.lines]
    own_counts = [
        find_own_count(file.code, counts.get(file.name, Counter()), change)
        for file, change in changes
    ]
    statement_counts = [count for count in own_counts if count is not None]
    # If the patch has statements and none of them ran, an added declaration must not take its
    # neighbour's count, or the patch would look tested.
    may_borrow_for_added_lines = not statement_counts or max(statement_counts) > 0

    lines = [LineResult(file.name, None, "", False, None) for file in patch.files if not file.lines]
    for (file, change), own_count in zip(changes, own_counts, strict=True):
        count = own_count
        if count is None and (change.was_removed or may_borrow_for_added_lines):
            count = borrow_count(file.code, counts.get(file.name, Counter()), change)
        executed = None if count is None else count > 0
        text = os.fsencode(change.text.strip()).decode(errors="replace")
        lines.append(LineResult(file.name, change.number, text, change.was_removed, executed))
    return PatchResult(lines, patch.is_too_large)
