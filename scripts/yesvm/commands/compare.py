# SPDX-License-Identifier: GPL-2.0-only
"""scripts/compare OLD NEW [OPTION FOR YESBENCH]...: compare two sides' behaviour, paths and costs.

A side is a kernel's name, TREE, TREE@REVISION, a revision of this project, or "." for the project
as it is.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from yesvm import TOP, paths
from yesvm.behaviour.calls import Scenario
from yesvm.behaviour.generate import generate
from yesvm.behaviour.server import Server, has_died, open_server
from yesvm.compare import report, reuse, timing
from yesvm.compare.comparison import Behaviour, Comparison, Measurement, compare
from yesvm.compare.coverage import Counts, PatchResult, count_lines, judge_patch
from yesvm.compare.differences import (
    MAX_DEATHS,
    TITLES_FILE,
    Run,
    save_differences,
    search_both_sides,
)
from yesvm.compare.measure import StartedSide, machine_of, start_side
from yesvm.compare.request import Request, read_request
from yesvm.files import empty_folder, locked, relative_to_top
from yesvm.host import Host
from yesvm.messages import Failure, describe_error, report_failure, say
from yesvm.paths import Verdict, ZeroCopyMap
from yesvm.qemu import machine_for
from yesvm.settings import Settings

RESULTS = TOP / "build/compare"
CONCLUSIONS = {
    Verdict.SOUND: "All is well",
    Verdict.WRONG: "The new side is wrong, behaves differently, copies more or costs more",
    Verdict.UNKNOWN: "The new side could not be judged",
}


@dataclass(frozen=True)
class Results:
    old: StartedSide
    new: StartedSide
    behaviour: Behaviour = field(default_factory=Behaviour)
    patch: PatchResult | None = None
    doubts: tuple[str, ...] = ()  # about the behaviour and the patch


def known_counts(side: StartedSide) -> dict[str, int]:
    if not side.costs.done():
        return {}
    return {operation.name: operation.instructions for operation in side.costs.result().operations}


def count_executed_lines(new: StartedSide, run: Run) -> Counts:
    instrumented = new.instrumented
    if not instrumented or not new.gcov_folder:
        return {}
    # The guest of the paths writes its counts as it ends, so wait for it.
    new.paths.result()
    data = []
    for name in instrumented.objects:
        path = instrumented.data_path(name)
        if (new.gcov_folder / path).exists():
            data.append((name, (new.gcov_folder / path).read_bytes()))
        if run.transcripts:
            data.append((name, run.server.read_debugfs(f"gcov/{path}")))
    return count_lines(instrumented, data)


def compare_runs(
    request: Request,
    scenarios: list[Scenario],
    sides: tuple[StartedSide, StartedSide],
    runs: tuple[Run, Run],
) -> Results:
    (old, new), (old_run, new_run) = sides, runs
    doubts = []
    lines = None
    if new.patch:
        # This comes first, since a reduction may crash the guest, and lose its counts.
        try:
            lines = judge_patch(new.patch, count_executed_lines(new, new_run))
        except Exception as error:
            # A wrong kernel may have damaged the counts, and the other checks can still show that.
            doubts.append(f"cannot tell which of the patch's lines ran: {describe_error(error)}")

    findings = search_both_sides(scenarios, old_run, new_run, request.accepted)
    if any(map(has_died, old_run.transcripts + new_run.transcripts)):
        doubts.append("a scenario crashed or hung, so it was not compared to its end")
    if findings.unrepeatable:
        doubts.append("a difference in behaviour could not be repeated")
    count = min(len(run.transcripts) for run in runs)
    descriptions = (old.description, new.description)
    behaviour = save_differences(findings, count, request.accepted, descriptions, RESULTS)
    return Results(old, new, behaviour, lines, tuple(doubts))


def run_scenarios(server: Server, scenarios: list[Scenario]) -> Run:
    return Run(server, server.run(scenarios, MAX_DEATHS))


@contextmanager
def open_old_side(
    host: Host,
    request: Request,
    executor: Executor,
    scenarios: list[Scenario],
    kept_file: Path | None,
) -> Iterator[tuple[StartedSide, Future[Run]]]:
    """Loads the old side's results from kept_file if it exists, and otherwise starts its guests."""
    machine = machine_of(request.old, request)
    if kept_file and kept_file.exists():
        say(f"The old side's results in {relative_to_top(reuse.FOLDER)} are reused")
        old, transcripts = reuse.load(kept_file, request)
        with open_server(old.scenario_guest, machine) as server:
            yield old, reuse.finished(Run(server, transcripts))
    else:
        old = start_side(host, request.old, request, executor)
        with open_server(old.scenario_guest, machine) as server:
            yield old, executor.submit(run_scenarios, server, scenarios)


def measure(host: Host, request: Request, executor: Executor) -> Results:
    scenarios = [generate(request.workload.seed, n) for n in range(request.scenario_count)]
    kept_file = reuse.find_file(request)

    with open_old_side(host, request, executor, scenarios, kept_file) as (old, old_run):
        new = start_side(host, request.new, request, executor, lambda: known_counts(old))
        with open_server(new.scenario_guest, machine_of(request.new, request)) as new_server:
            try:
                new_run = run_scenarios(new_server, scenarios)
                if kept_file and not kept_file.exists():
                    reuse.save(kept_file, old, old_run.result().transcripts)
                return compare_runs(request, scenarios, (old, new), (old_run.result(), new_run))
            except Exception as error:
                # The paths may still show that the new kernel is wrong.
                return Results(old, new, doubts=(describe_error(error),))


def show_log(heading: str, log: bytes) -> None:
    print(heading, flush=True)
    sys.stdout.buffer.write(log + b"\n")
    sys.stdout.flush()


def finish_side(role: str, side: StartedSide) -> Measurement:
    """Waits for the side's guests, and shows whatever went wrong in them."""
    checked, costs = side.paths.result(), side.costs.result()
    (RESULTS / f"{role}.log").write_bytes(checked.log)
    if checked.verdict != Verdict.SOUND:
        show_log(f"On the {role} side:", checked.log)
    elif costs.problem:
        show_log(f"While counting instructions on the {role} side:", costs.problem)
    zero_copy_map = checked.zero_copy_map or ZeroCopyMap(side.description.kernel, [])
    return Measurement(side.description, zero_copy_map, costs.operations)


def is_wrong(results: Results, comparison: Comparison) -> bool:
    old_costs, new_costs = results.old.costs.result(), results.new.costs.result()
    return (
        comparison.worse
        or results.new.paths.result().verdict == Verdict.WRONG
        or (new_costs.saw_wrong_result and not old_costs.problem)
    )


def find_doubts(results: Results, comparison: Comparison) -> list[str]:
    """Returns the reasons why "All is well" would not be justified."""
    doubts = list(results.doubts)
    for role, side in (("old", results.old), ("new", results.new)):
        checked = side.paths.result()
        if checked.verdict == Verdict.UNKNOWN or not checked.zero_copy_map:
            doubts.append(f"the paths could not be judged on the {role} side")
        if side.costs.result().problem:
            doubts.append(f"not every operation could be counted on the {role} side")
    if results.new.patch:
        for path in comparison.paths:
            if path.old.outcome == "intact" and path.new.outcome == "missing":
                doubts.append(f"with the patch, the kernel lacks the path '{path.name}'")
    if results.patch and results.patch.is_untested:
        doubts.append("none of the patch's code is known to have run; PROGRAM= can add a test")
    return doubts


def report_results(results: Results, request: Request) -> Comparison:
    old, new = finish_side("old", results.old), finish_side("new", results.new)
    comparison = compare(old, new, request.threshold, results.behaviour, results.patch)
    (RESULTS / "comparison.json").write_text(comparison.to_json())
    print(report.describe(comparison), flush=True)
    if request.old.tree and request.new.tree and not results.new.patch:
        print("\nThe sides are in two folders, so it is not known whether the changed lines ran.")
    folder = relative_to_top(RESULTS)
    say(f"The comparison is in {folder}/comparison.json")
    if any(not change.accepted for change in results.behaviour.differences):
        say(f"Each difference's program is in {folder} too")
        say(f"To accept some, copy their lines from {folder}/{TITLES_FILE} to a file for ACCEPT=")
    return comparison


@contextmanager
def keeping_a_wrong_verdict(verdict: Verdict) -> Iterator[None]:
    """If the new side is known to be wrong, an error is reported but does not change the status.

    A wrong kernel can cause any kind of error here, for example by damaging a file of results.
    """
    try:
        yield
    except Exception as error:
        if verdict != Verdict.WRONG:
            raise
        problem = Failure("timing failed, but the verdict stands:", describe_error(error))
        report_failure("compare", problem)


def compare_sides(host: Host, settings: Settings, request: Request) -> Verdict:
    empty_folder(RESULTS)
    with ThreadPoolExecutor() as executor:
        results = measure(host, request, executor)
        comparison = report_results(results, request)

    verdict = Verdict.SOUND
    if is_wrong(results, comparison):
        verdict = Verdict.WRONG
    elif doubts := find_doubts(results, comparison):
        verdict = Verdict.UNKNOWN
        report_failure("compare", Failure(*doubts))

    if results.old.bench_guest and results.new.bench_guest:
        guests = {"old": results.old.bench_guest, "new": results.new.bench_guest}
        with keeping_a_wrong_verdict(verdict):
            timing.time_both_sides(host, guests, machine_for(settings), request.boots, RESULTS)
    return verdict


def main(host: Host, settings: Settings, arguments: list[str]) -> int:
    host.need("git")
    request = read_request(host, settings, arguments)
    host.need("make", "gcc", *paths.TOOLS)
    # Every run uses the same folders.
    with locked(RESULTS.with_suffix(".lock")):
        verdict = compare_sides(host, settings, request)
    say(CONCLUSIONS[verdict])
    return verdict
