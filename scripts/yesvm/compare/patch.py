# SPDX-License-Identifier: GPL-2.0-only
"""The lines of code that differ between two revisions of a Linux tree."""

import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from yesvm import process
from yesvm.choose import UserTree
from yesvm.user_tree import GIT

# A larger change is a whole release, and is not traced.
MAX_FILES = 1000
# These have no effect on a kernel. Its build runs the programs in tools/objtool.
NOT_CODE = re.compile(
    r"(Documentation|LICENSES|samples|tools(?!/objtool))/.*|[A-Z]+|(.*/)?\.[^/]*|.*\.(md|rst)"
)
IN_C = re.compile(r".*\.[ch]")
# A line that follows one with such an ending is part of the same statement.
CONTINUATIONS = tuple(",(&|+-*/=?<>")
COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'""", re.DOTALL | re.VERBOSE
)


@dataclass(frozen=True)
class ChangedLine:
    number: int  # in the new file. A line that was removed has the number of the next one
    text: str
    was_removed: bool = False
    # It was inside a block that has been removed too, so it has no neighbours left.
    lost_its_block: bool = False


@dataclass(frozen=True)
class ChangedFile:
    name: str
    code: list[str]  # each line of the new file, without comments
    lines: list[ChangedLine]  # empty if the file is not C


@dataclass(frozen=True)
class Patch:
    files: list[ChangedFile]
    is_too_large: bool = False


def strip_comments(source: str) -> list[str]:
    def blank(match: re.Match[str]) -> str:
        if match[0].startswith("/"):
            return "\n" * match[0].count("\n") or " "
        return match[0]

    return [line.rstrip() for line in COMMENT_OR_LITERAL.sub(blank, source).split("\n")]


def indentation(line: str) -> int:
    expanded = line.expandtabs()
    return len(expanded) - len(expanded.lstrip())


def find_changed_lines(old_code: list[str], new_code: list[str]) -> list[ChangedLine]:
    """Blank lines and indentation do not count."""
    old = [line for line in old_code if line]
    numbers = [number for number, line in enumerate(new_code, 1) if line]
    new = [new_code[number - 1] for number in numbers]
    numbers.append(len(new_code) + 1)

    matcher = difflib.SequenceMatcher(
        a=[line.strip() for line in old], b=[line.strip() for line in new]
    )
    changed = []
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation == "delete":
            removed = old[old_start:old_end]
            outermost = min(map(indentation, removed))
            changed += [
                ChangedLine(numbers[new_start], text, True, indentation(text) > outermost)
                for text in removed
            ]
        elif operation != "equal":
            changed += [ChangedLine(numbers[at], new[at]) for at in range(new_start, new_end)]
    return changed


def list_files(tree: UserTree, *query: str) -> set[str]:
    return set(process.output_of([*GIT, "-C", tree.folder, *query]).split("\0")[:-1])


def list_candidates(old: UserTree, new: UserTree) -> set[str]:
    """These commands never write in the repository, as "git diff" may."""
    commits = [side.commit for side in (old, new) if side.commit]
    if len(commits) == 2:
        return list_files(new, "diff-tree", "-r", "-z", "--name-only", *commits)
    if not commits:
        return set()
    # Any other new file has an effect only through a change in a file that git knows.
    untracked = list_files(new, "ls-files", "-z", "--others", "--exclude-standard", "*.[chS]")
    # Unlike --name-only, --numstat leaves out a file that has only been touched.
    changed = list_files(new, "diff-index", "-z", "--numstat", "--no-renames", commits[0])
    return untracked | {entry.split("\t", 2)[2] for entry in changed}


def read_file(tree: UserTree, name: str, working_files: Path) -> str:
    """A file that does not exist is empty."""
    if tree.commit:
        command: process.Words = [*GIT, "-C", tree.folder, "cat-file", "blob"]
        return process.output_if_successful([*command, f"{tree.commit}:{name}"]) or ""
    file = working_files / name
    return os.fsdecode(file.read_bytes()).removesuffix("\n") if file.is_file() else ""


def find_patch(old: UserTree, new: UserTree, new_copy: Path) -> Patch:
    """new_copy has the files that were built, which the user may since have edited again."""
    names = [name for name in sorted(list_candidates(old, new)) if not NOT_CODE.fullmatch(name)]
    if len(names) > MAX_FILES:
        return Patch([], is_too_large=True)

    files = []
    for name in names:
        old_text, new_text = read_file(old, name, old.folder), read_file(new, name, new_copy)
        if IN_C.fullmatch(name):
            code = strip_comments(new_text)
            if lines := find_changed_lines(strip_comments(old_text), code):
                files.append(ChangedFile(name, code, lines))
        elif old_text != new_text:
            files.append(ChangedFile(name, [], []))
    return Patch(files)
