# SPDX-License-Identifier: GPL-2.0-only
"""Finding one reduced example of each distinct difference between two kernels."""

from collections.abc import Sequence
from dataclasses import dataclass

from yesvm.behaviour.calls import Scenario
from yesvm.behaviour.examples import Example, find_examples
from yesvm.behaviour.reduce import RunBoth, find_symptom, reduce
from yesvm.messages import show_progress

# A difference counts only if it then shows, with the same values, this many times in a row.
CONFIRMATIONS = 5
# One symptom may have several causes. Once it is sure to be reported, the search for more stops
# after this many of its examples.
MAX_REDUCTIONS = 4


@dataclass(frozen=True)
class Findings:
    confirmed: list[Example]
    unrepeatable: list[str]  # the symptoms that did not show again


def is_repeatable(example: Example, run_both: RunBoth) -> bool:
    return all(
        find_symptom(example.symptom, example.scenario, run_both) == example
        for _ in range(CONFIRMATIONS)
    )


def find_causes(examples: list[Example], accepted: frozenset[str], run_both: RunBoth) -> Findings:
    """The examples have one symptom. Those that lack the first cause must have another."""
    confirmed: dict[str, Example] = {}
    unrepeatable: list[str] = []
    waiting = sorted(examples, key=lambda example: len(example.scenario))
    reductions = 0
    while waiting:
        if reductions >= MAX_REDUCTIONS and (unrepeatable or not accepted.issuperset(confirmed)):
            break
        reductions += 1
        reduced = reduce(waiting.pop(0), run_both)
        if not is_repeatable(reduced, run_both):
            unrepeatable = [reduced.symptom]
            continue
        confirmed.setdefault(reduced.title, reduced)
        waiting = [other for other in waiting if not reduced.ingredients <= other.ingredients]

    # An example may have kept an ingredient that a simpler one shows to be needless.
    found = list(confirmed.values())
    needed = [
        one for one in found if not any(other.ingredients < one.ingredients for other in found)
    ]
    return Findings(needed, unrepeatable)


def search(
    scenarios: Sequence[Scenario],
    transcripts: Sequence[tuple[str, str]],
    accepted: frozenset[str],
    run_both: RunBoth,
) -> Findings:
    """There are fewer pairs of transcripts than scenarios if a kernel kept dying."""
    by_symptom: dict[str, list[Example]] = {}
    for scenario, (old, new) in zip(scenarios, transcripts, strict=False):
        for example in find_examples(scenario, old, new):
            by_symptom.setdefault(example.symptom, []).append(example)

    findings = Findings([], [])
    with show_progress(lambda: f"{len(findings.confirmed)} differences reduced"):
        for examples in by_symptom.values():
            causes = find_causes(examples, accepted, run_both)
            findings.confirmed.extend(causes.confirmed)
            findings.unrepeatable.extend(causes.unrepeatable)
    return findings
