# SPDX-License-Identifier: GPL-2.0-only
"""Building one side of a comparison, and running its guests.

Their clocks count instructions, so a busy host cannot disturb them. Each therefore starts as soon
as it is packed, and runs beside the builds that follow.
"""

import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, paths
from yesvm.behaviour.server import pack_server
from yesvm.compare.comparison import Operation, Side, parse_costs
from yesvm.compare.coverage import Instrumented, instrument
from yesvm.compare.origin import describe_side
from yesvm.compare.patch import Patch, find_patch
from yesvm.compare.request import Request, RequestedSide
from yesvm.files import empty_folder, remove
from yesvm.host import Host
from yesvm.initramfs import Contents, pack
from yesvm.messages import Failure, say
from yesvm.paths import Verdict, ZeroCopyMap
from yesvm.qemu import Guest, Machine, boot
from yesvm.workspace import (
    Workspace,
    build_module,
    build_programs,
    extract_revision,
    make,
    make_for_kernel,
    open_workspace,
)

# yesbench is not among these, so that the same one measures both sides.
TAKEN_FROM_A_REVISION = ("yesdev.ko", "userspace/yes", "userspace/yescheck", "userspace/yesfeed")


@dataclass(frozen=True)
class CheckedPaths:
    verdict: Verdict
    zero_copy_map: ZeroCopyMap | None
    log: bytes


@dataclass(frozen=True)
class CostsResult:
    operations: list[Operation]
    problem: bytes  # the guest's log, if not everything could be counted
    saw_wrong_result: bool = False


@dataclass(frozen=True)
class StartedSide:
    description: Side
    paths: Future[CheckedPaths]
    costs: Future[CostsResult]
    scenario_guest: Guest
    bench_guest: Guest | None = None
    patch: Patch | None = None  # from the old side, if both are revisions of one tree
    instrumented: Instrumented | None = None
    gcov_folder: Path | None = None  # gets the counts from the guest of the paths


def folder_of(side: RequestedSide) -> Path:
    return TOP / f"build/compare-{side.role}"


def machine_of(side: RequestedSide, request: Request) -> Machine:
    return paths.machine_for_paths(side.settings, request.workload).counting_instructions()


def use_revision(workspace: Workspace, commit: str) -> None:
    tree = workspace.folder / "revision"
    extract_revision(commit, tree)
    make_for_kernel(workspace.kernel, tree, "module")
    make(tree, "programs", f"CC={workspace.userland.program_compiler}")
    for name in TAKEN_FROM_A_REVISION:
        shutil.copy(tree / name, workspace.tree / name)


def pack_bench(workspace: Workspace, side: RequestedSide, command: Sequence[str]) -> Guest:
    build_programs(workspace)
    if side.commit:
        use_revision(workspace, side.commit)
    folder = empty_folder(workspace.folder / "bench")
    return pack(workspace, Contents(command, programs=["pv"]), folder)


def check_paths(host: Host, guest: Guest, machine: Machine) -> CheckedPaths:
    with (guest.folder / "log").open("wb") as log:
        verdict = paths.try_paths(host, guest, machine, log)
    zero_copy_map = paths.read_map(guest.out / "paths.json")
    return CheckedPaths(verdict, zero_copy_map, (guest.folder / "log").read_bytes())


def count_costs(host: Host, guest: Guest, machine: Machine) -> CostsResult:
    log_file = guest.folder / "log"
    try:
        with log_file.open("wb") as log:
            status = boot(host, guest, machine, log)
        operations = parse_costs((guest.out / "costs.json").read_text())
    except (Failure, FileNotFoundError, ValueError, KeyError) as error:
        # A kernel that is wrong may crash, or damage the file.
        return CostsResult([], log_file.read_bytes() + f"{error}\n".encode())
    problem = log_file.read_bytes() + f"the guest's status was {status}\n".encode()
    return CostsResult(operations, problem if status != 0 else b"", status == Verdict.WRONG)


def find_requested_patch(request: Request, new_copy: Path) -> Patch | None:
    old, new = request.old.tree, request.new.tree
    if old and new and old.folder == new.folder:
        return find_patch(old, new, new_copy)
    return None


def start_side(
    host: Host,
    side: RequestedSide,
    request: Request,
    executor: Executor,
    find_baseline: Callable[[], Mapping[str, int]] = dict,
) -> StartedSide:
    """If NEW is a patch on OLD, all but its costs run on a second kernel, which counts lines."""
    folder = folder_of(side)
    # Another revision's module would otherwise look up to date.
    if (folder / "revision").exists():
        remove(folder)
    machine = machine_of(side, request)

    tools = [*paths.TOOLS, "pv", "gcov"]
    with open_workspace(
        host, side.settings, name=folder.name, tools=tools, with_modules=True
    ) as workspace:
        kernel = workspace.kernel
        say(f"Building for {kernel.choice.name}")
        build_module(workspace)
        bench_guest = None
        if request.yesbench_command:
            bench_guest = pack_bench(workspace, side, request.yesbench_command)
        costs_folder = empty_folder(folder / "costs")
        costs_guest = paths.pack_costs(workspace, costs_folder, request.program, find_baseline())
        costs = executor.submit(count_costs, host, costs_guest, machine)

        patch = instrumented = None
        if side is request.new and kernel.build:
            patch = find_requested_patch(request, kernel.build.source)
        if patch and kernel.build and kernel.module_root:
            instrumented = instrument(kernel.build, patch, folder / "gcov")
            if instrumented:
                kernel.build.install_modules(kernel.module_root)
        paths_folder = empty_folder(folder / "paths")
        program = request.program if instrumented else []
        paths_guest = paths.pack_paths(workspace, request.workload, machine, paths_folder, program)
        return StartedSide(
            description=describe_side(side, kernel),
            paths=executor.submit(check_paths, host, paths_guest, machine),
            costs=costs,
            scenario_guest=pack_server(kernel.choice.name, paths_guest.image, folder / "scenarios"),
            bench_guest=bench_guest,
            patch=patch,
            instrumented=instrumented,
            gcov_folder=paths_guest.out / "gcov",
        )
