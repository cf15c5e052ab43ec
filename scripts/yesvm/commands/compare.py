# SPDX-License-Identifier: GPL-2.0-only
"""scripts/compare OLD NEW [OPTION FOR YESBENCH]...: try two sides' paths, and count their costs.

A side is a kernel's name, TREE, TREE@REVISION, a revision of this project, or "." for the project
as it is.
"""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from yesvm import TOP, paths, report, timing
from yesvm.choose import choose_tree, find_commit, kernel_names, split_revision
from yesvm.comparison import Measurement, compare, parse_costs
from yesvm.files import empty_folder, relative_to_top, remove
from yesvm.host import Host
from yesvm.initramfs import Contents, pack
from yesvm.messages import Failure, report_failure, say
from yesvm.paths import Verdict, Workload
from yesvm.qemu import Guest, Machine, machine_for
from yesvm.settings import Settings, require_format
from yesvm.workspace import (
    Workspace,
    build_module,
    build_programs,
    extract_revision,
    make,
    make_for_kernel,
    open_workspace,
)

RESULTS = TOP / "build/compare"
# Each boot gives one sample, and yesbench needs five of each side to bound a change.
DEFAULT_BOOTS = "5"
# yesbench is not among these, so that the same one measures both sides.
TAKEN_FROM_A_REVISION = ("yesdev.ko", "userspace/yes", "userspace/yescheck", "userspace/yesfeed")


@dataclass(frozen=True)
class RequestedSide:
    role: str  # "old" or "new"
    text: str  # as the user typed it
    settings: Settings
    commit: str = ""  # of this project, or empty for its files as they are


@dataclass(frozen=True)
class Request:
    sides: tuple[RequestedSide, RequestedSide]
    workload: Workload
    threshold: float
    boots: int
    yesbench_command: list[str]  # empty if nothing is to be timed


@dataclass(frozen=True)
class PackedSide:
    side: RequestedSide
    machine: Machine
    paths_guest: Guest
    bench_guest: Guest | None


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    measurement: Measurement | None


def choose_side(role: str, text: str, settings: Settings) -> RequestedSide:
    kernel = settings.kernel
    commit: str | None = ""
    if text == ".":
        pass
    elif text in kernel_names():
        kernel = replace(kernel, name=text, tree="")
    elif os.path.isdir(split_revision(text)[0]):
        kernel = replace(kernel, name="", tree=text)
        # A mistake in NEW must be reported before OLD is built.
        choose_tree(kernel)
    else:
        commit = find_commit(TOP, text)
    if commit is None:
        raise Failure(f"'{text}' is no kernel's name or folder, and no revision of this project")

    # These apply only to the sides that are trees.
    if not kernel.tree:
        kernel = replace(kernel, config=None, kasan=False, gdb=False)
    return RequestedSide(role, text, replace(settings, kernel=kernel), commit)


def read_request(settings: Settings, arguments: list[str]) -> Request:
    given = settings.verdict
    workload = paths.read_workload(settings)
    threshold = require_format("THRESHOLD", given.threshold, r"[0-9]+(\.[0-9]+)?", "a percentage")
    boots = require_format("BOOTS", given.boots or DEFAULT_BOOTS, "[1-9][0-9]?", "from 1 to 99")
    if len(arguments) < 2 or not arguments[0] or not arguments[1]:
        raise Failure(
            "give both OLD and NEW",
            "Each is a kernel's name or tree, a revision of this project, or '.'.",
        )

    old = choose_side("old", arguments[0], settings)
    new = choose_side("new", arguments[1], settings)
    options = arguments[2:]
    is_timed = given.boots or options or old.commit or new.commit
    command = timing.yesbench_command(options) if is_timed else []
    return Request((old, new), workload, float(threshold), int(boots), command)


def use_revision(workspace: Workspace, commit: str) -> None:
    tree = workspace.folder / "revision"
    extract_revision(commit, tree)
    make_for_kernel(workspace.kernel, tree, "module")
    make(tree, "programs", f"CC={workspace.userland.program_compiler}")
    for name in TAKEN_FROM_A_REVISION:
        shutil.copy(tree / name, workspace.tree / name)


def pack_side(host: Host, side: RequestedSide, request: Request) -> PackedSide:
    name = f"compare-{side.role}"
    # Another revision's module would otherwise look up to date.
    if (TOP / "build" / name / "revision").exists():
        remove(TOP / "build" / name)
    machine = paths.machine_for_paths(side.settings, request.workload).counting_instructions()

    tools = [*paths.TOOLS, "pv"]
    with open_workspace(
        host, side.settings, name=name, tools=tools, with_modules=True
    ) as workspace:
        say(f"Building for {workspace.kernel.choice.name}")
        build_module(workspace)
        bench_guest = None
        if request.yesbench_command:
            build_programs(workspace)
            if side.commit:
                use_revision(workspace, side.commit)
            contents = Contents(request.yesbench_command, programs=["pv"])
            bench_guest = pack(workspace, contents, "bench-initramfs")
        paths_guest = paths.pack_paths(workspace, request.workload, machine, count_costs=True)
    return PackedSide(side, machine, paths_guest, bench_guest)


def measure_side(host: Host, packed: PackedSide) -> Outcome:
    role = packed.side.role
    guest = packed.paths_guest
    with (RESULTS / f"{role}.log").open("wb") as log:
        verdict = paths.try_paths(host, guest, packed.machine, log)

    zero_copy_map = paths.read_map(guest.out / "paths.json")
    costs = guest.out / "costs.json"
    if verdict == Verdict.UNKNOWN or not zero_copy_map or not costs.exists():
        return Outcome(verdict, None)
    shutil.copy(guest.out / "paths.json", RESULTS / f"{role}-map.json")
    shutil.copy(costs, RESULTS / f"{role}-costs.json")
    try:
        operations = parse_costs(costs.read_text())
    except ValueError:
        # A kernel that is wrong may have damaged the file.
        operations = []
    if not operations:
        return Outcome(verdict, None)
    return Outcome(verdict, Measurement(packed.side.text, zero_copy_map, operations))


def pack_and_measure(host: Host, request: Request) -> list[tuple[PackedSide, Outcome]]:
    """A count is the same however busy the host is, so one side runs while the other is built."""
    with ThreadPoolExecutor() as executor:
        jobs = []
        for side in request.sides:
            packed = pack_side(host, side, request)
            jobs.append((packed, executor.submit(measure_side, host, packed)))
        return [(packed, job.result()) for packed, job in jobs]


def report_counts(old: Outcome, new: Outcome, threshold: float) -> bool:
    """Returns whether NEW is worse."""
    if not old.measurement or not new.measurement:
        raise Failure("the two sides could not both be counted")
    comparison = compare(old.measurement, new.measurement, threshold)
    file = RESULTS / "comparison.json"
    file.write_text(comparison.to_json())
    print(report.describe(comparison), flush=True)
    say(f"The comparison is in {relative_to_top(file)}")
    return comparison.worse


def main(host: Host, settings: Settings, arguments: list[str]) -> int:
    host.need("git")
    request = read_request(settings, arguments)
    empty_folder(RESULTS)
    results = pack_and_measure(host, request)
    for packed, outcome in results:
        if outcome.verdict != Verdict.SOUND:
            print(f"On {packed.side.text}:", flush=True)
            sys.stdout.buffer.write((RESULTS / f"{packed.side.role}.log").read_bytes())
            sys.stdout.flush()

    old, new = (outcome for _, outcome in results)
    bench_guests = {
        packed.side.role: packed.bench_guest for packed, _ in results if packed.bench_guest
    }
    is_worse = new.verdict == Verdict.WRONG
    try:
        if report_counts(old, new, request.threshold):
            is_worse = True
        if bench_guests:
            machine = machine_for(settings)
            timing.time_both_sides(host, bench_guests, machine, request.boots, RESULTS)
    except Exception as failure:
        # A verdict that has been reached stands, whatever fails afterwards.
        if not is_worse:
            raise
        report_failure("compare", failure)
    return Verdict.WRONG if is_worse else Verdict.SOUND
