# SPDX-License-Identifier: GPL-2.0-only
"""Cutting an example down to the fewest calls that still show its symptom."""

from collections.abc import Callable
from dataclasses import replace

from yesvm.behaviour.calls import Call, Scenario, fd_pair, number
from yesvm.behaviour.examples import Example, find_examples

# Runs a scenario on both kernels, and returns the old and the new transcript.
RunBoth = Callable[[Scenario], tuple[str, str]]
# Returns simpler versions of a scenario.
Simplifier = Callable[[Scenario], list[Scenario]]


def find_symptom(symptom: str, scenario: Scenario, run_both: RunBoth) -> Example | None:
    examples = find_examples(scenario, *run_both(scenario))
    return next((example for example in examples if example.symptom == symptom), None)


def without(scenario: Scenario, indexes: set[int]) -> Scenario:
    return tuple(call for index, call in enumerate(scenario) if index not in indexes)


def without_each_group(scenario: Scenario) -> list[Scenario]:
    """A group is the observers, or the calls with one descriptor or one name. These save runs."""
    earlier = list(enumerate(scenario[:-1]))
    groups = [{index for index, call in earlier if call.only_observes}]
    for fd in sorted(frozenset().union(*(call.fds for call in scenario))):
        groups.append({index for index, call in earlier if fd in call.fds})
    for name in sorted({call.name for call in scenario}):
        groups.append({index for index, call in earlier if call.name == name})
    return [without(scenario, group) for group in groups if len(group) > 1]


def without_each_call(scenario: Scenario) -> list[Scenario]:
    return [without(scenario, {index}) for index in reversed(range(len(scenario) - 1))]


def plainer_versions(call: Call) -> list[Call]:
    versions = [replace(call, interrupts_first=False)] if call.interrupts_first else []
    if call.name == "make_fifo" and call.result_fd is not None:
        versions.append(Call("pipe2", (fd_pair(call.result_fd), number(0))))
    if any(argument.is_optional_flags for argument in call.arguments):
        arguments = (number(0) if one.is_optional_flags else one for one in call.arguments)
        versions.append(replace(call, arguments=tuple(arguments)))
    return versions


def with_each_call_plainer(scenario: Scenario) -> list[Scenario]:
    """Whatever flags, signals and FIFOs remain are then part of the cause."""
    return [
        (*scenario[:index], plainer, *scenario[index + 1 :])
        for index, call in enumerate(scenario)
        for plainer in plainer_versions(call)
    ]


def simplify(example: Example, simplifier: Simplifier, run_both: RunBoth) -> Example:
    """Goes once through the simpler versions, and keeps each one that still has the symptom."""
    position = 0
    while position < len(versions := simplifier(example.scenario)):
        if simpler := find_symptom(example.symptom, versions[position], run_both):
            example = simpler
        else:
            position += 1
    return example


def reduce(example: Example, run_both: RunBoth) -> Example:
    """Afterwards no single call can be left out."""
    example = simplify(example, without_each_group, run_both)
    while True:
        before = example
        for simplifier in (without_each_call, with_each_call_plainer):
            example = simplify(example, simplifier, run_both)
        if example is before:
            return example
