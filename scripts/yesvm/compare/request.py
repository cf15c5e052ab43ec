# SPDX-License-Identifier: GPL-2.0-only
"""Reading what the user asked of "make compare". Any mistake is found before anything is built."""

import os
import shlex
from dataclasses import dataclass, replace

from yesvm import TOP, paths
from yesvm.choose import (
    KernelChoice,
    UserTree,
    choose_kernel,
    find_commit,
    kernel_names,
    split_revision,
)
from yesvm.compare import timing
from yesvm.files import read_typed_lines
from yesvm.host import Host
from yesvm.messages import Failure
from yesvm.paths import Workload
from yesvm.settings import Settings, require_format

# Each boot gives one sample, and yesbench needs five of each side to bound a change.
DEFAULT_BOOTS = "5"


@dataclass(frozen=True)
class RequestedSide:
    role: str  # "old" or "new"
    text: str  # as the user typed it
    settings: Settings
    kernel: KernelChoice
    commit: str = ""  # of this project, or empty for its files as they are

    @property
    def tree(self) -> UserTree | None:
        return self.kernel.origin if isinstance(self.kernel.origin, UserTree) else None


@dataclass(frozen=True)
class Request:
    old: RequestedSide
    new: RequestedSide
    workload: Workload
    scenario_count: int
    accepted: frozenset[str]  # the titles of differences that are intended
    program: list[str]  # the user's own command, or empty
    threshold: float
    boots: int
    yesbench_command: list[str]  # empty if nothing is to be timed


def choose_side(host: Host, role: str, text: str, settings: Settings) -> RequestedSide:
    kernel = settings.kernel
    commit: str | None = ""
    # In a Linux tree, "." is that tree.
    if text == "." and not os.path.isfile("Kconfig"):
        pass
    elif text in kernel_names():
        kernel = replace(kernel, name=text, tree="")
    elif os.path.isdir(split_revision(text)[0]):
        kernel = replace(kernel, name="", tree=text, may_lack_options=role == "old")
    else:
        commit = find_commit(TOP, text)
    if commit is None:
        raise Failure(f"'{text}' is no kernel's name or folder, and no revision of this project")

    # These apply only to the sides that are trees.
    if not kernel.tree:
        kernel = replace(kernel, config=None, kasan=False, gdb=False)
    choice = choose_kernel(kernel, host.suite)
    return RequestedSide(role, text, replace(settings, kernel=kernel), choice, commit)


def read_program(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Failure(f"cannot split PROGRAM into words: {error}") from error
    if not words:
        return []
    file = os.path.expanduser(words[0])
    if not os.path.isfile(file) or not os.access(file, os.X_OK):
        raise Failure(f"PROGRAM must start with the path of an executable file, not '{file}'")
    return [file, *words[1:]]


def read_accepted(settings: Settings) -> frozenset[str]:
    if not settings.verdict.accept:
        return frozenset()
    lines = read_typed_lines(settings.verdict.accept, "ACCEPT")
    return frozenset(line for line in lines if line and not line.startswith("#"))


def count_scenarios(settings: Settings, old: RequestedSide, new: RequestedSide) -> int:
    given = require_format("SCENARIOS", settings.verdict.scenarios, "[0-9]{1,5}", "from 0 to 99999")
    # Two revisions of this project run on one kernel, and scenarios do not use the module.
    is_one_kernel = old.kernel == new.kernel and not old.tree
    is_x86_64 = old.kernel.architecture == new.kernel.architecture == "amd64"
    return int(given) if is_x86_64 and not is_one_kernel else 0


def read_request(host: Host, settings: Settings, arguments: list[str]) -> Request:
    given = settings.verdict
    workload = paths.read_workload(settings)
    threshold = require_format("THRESHOLD", given.threshold, r"[0-9]+(\.[0-9]+)?", "a percentage")
    boots = require_format("BOOTS", given.boots or DEFAULT_BOOTS, "[1-9][0-9]?", "from 1 to 99")
    if len(arguments) < 2 or not arguments[0] or not arguments[1]:
        raise Failure(
            "give both OLD and NEW",
            "Each is a kernel's name or tree, a revision of this project, or '.'.",
            "docs/experiments.md describes the variables that it takes.",
        )

    old = choose_side(host, "old", arguments[0], settings)
    new = choose_side(host, "new", arguments[1], settings)
    options = arguments[2:]
    is_timed = given.boots or options or old.commit or new.commit
    return Request(
        old=old,
        new=new,
        workload=workload,
        scenario_count=count_scenarios(settings, old, new),
        accepted=read_accepted(settings),
        program=read_program(given.program),
        threshold=float(threshold),
        boots=int(boots),
        yesbench_command=timing.yesbench_command(options) if is_timed else [],
    )
