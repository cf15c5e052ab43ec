# SPDX-License-Identifier: GPL-2.0-only
"""Comparing the two sides' behaviour, and saving a program for each difference."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from yesvm.behaviour.calls import Scenario
from yesvm.behaviour.examples import Example, group_by_cause
from yesvm.behaviour.reproducer import write_program
from yesvm.behaviour.search import Findings, search
from yesvm.behaviour.server import Server
from yesvm.compare.comparison import Behaviour, BehaviourChange, Side
from yesvm.messages import Failure

# Each death of a guest costs a boot, and by then the verdict is clear.
MAX_DEATHS = 2
TITLES_FILE = "differences.txt"


@dataclass(frozen=True)
class Run:
    """One side's transcripts, and its guest, which stays up to run more scenarios."""

    server: Server
    transcripts: list[str]


def require_working_guest(run: Run) -> None:
    """A failure of our own set-up is neither a difference nor an agreement."""
    for transcript in run.transcripts:
        for line in transcript.splitlines():
            if line.startswith("cannot run"):
                raise Failure(line)


def search_both_sides(
    scenarios: Sequence[Scenario], old: Run, new: Run, accepted: frozenset[str] = frozenset()
) -> Findings:
    require_working_guest(old)
    require_working_guest(new)
    transcripts = list(zip(old.transcripts, new.transcripts, strict=False))
    with ThreadPoolExecutor(1) as executor:

        def run_both(scenario: Scenario) -> tuple[str, str]:
            on_old = executor.submit(old.server.run, [scenario])
            on_new = new.server.run([scenario])
            return on_old.result()[0], on_new[0]

        return search(scenarios, transcripts, accepted, run_both)


def save_differences(
    findings: Findings,
    scenario_count: int,
    accepted: frozenset[str],
    sides: tuple[Side, Side],
    folder: Path,
) -> Behaviour:
    old_name, new_name = (f"Linux {side.kernel}, {side.source}" for side in sides)
    changes: list[BehaviourChange] = []

    def add(example: Example, simplest: Example) -> None:
        program = f"difference-{len(changes) + 1}.c"
        (folder / program).write_text(write_program(example, old_name, new_name))
        difference = example.difference
        change = BehaviourChange(
            title=example.title,
            calls=[call.in_c for call in example.scenario],
            step=difference.step,
            call=difference.call,
            aspect=difference.aspect,
            old=difference.old,
            new=difference.new,
            program=program,
            same_cause_as=None if example is simplest else simplest.title,
            accepted=example.title in accepted,
        )
        changes.append(change)

    # The groups are only a guess, so accepting one difference never accepts another.
    for are_accepted in (False, True):
        examples = [one for one in findings.confirmed if (one.title in accepted) == are_accepted]
        for group in group_by_cause(examples):
            for example in group:
                add(example, group[0])
    (folder / TITLES_FILE).write_text("".join(f"{change.title}\n" for change in changes))
    return Behaviour(scenario_count, changes, findings.unrepeatable)
