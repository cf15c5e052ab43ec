# SPDX-License-Identifier: GPL-2.0-only
"""The last stage: describing a comparison to the user."""

import math
import re

from yesvm.compare.comparison import (
    Behaviour,
    BehaviourChange,
    Comparison,
    Gain,
    OperationChange,
    PathChange,
    PathState,
    Side,
)
from yesvm.compare.coverage import LineResult, PatchResult
from yesvm.compare.patch import MAX_FILES

# An operation whose count changes by more than this percentage has its functions named.
WORTH_EXPLAINING = 0.3
MAX_FUNCTIONS_NAMED = 4
# comparison.json has the rest.
MAX_LINES_LISTED = 40
COPYING_FUNCTION = re.compile("copy|cpy|mov")


def table_row(name: str, old: object, new: object, change: str) -> str:
    return f"{name:<26}{old!s:>10}{new!s:>10}{change:>10}"


def format_percent(percent: float | None) -> str:
    if percent is None:
        return ""
    return f"{percent:+.1f}%".replace("-0.0%", "+0.0%")


def describe_functions(operation: OperationChange) -> str:
    if operation.functions is None or operation.cheaper_functions is None:
        return "this kernel has no perf events, so no function can be named"
    changes = operation.functions + operation.cheaper_functions
    if not changes:
        return "no one function changed enough to be seen"
    changes.sort(key=lambda entry: abs(entry.gain), reverse=True)
    return ", ".join(f"{entry.name} {entry.gain:+}" for entry in changes[:MAX_FUNCTIONS_NAMED])


def describe_operation(operation: OperationChange) -> list[str]:
    old = "-" if operation.old is None else operation.old
    row = table_row(operation.name, old, operation.new, format_percent(operation.percent))
    if operation.worse:
        row += "  COSTS MORE"
    if operation.worse or abs(operation.percent or 0) > WORTH_EXPLAINING:
        return [row, "    " + describe_functions(operation)]
    return [row]


def describe_state(state: PathState) -> str:
    if state.by_reference is None:
        return state.outcome or "not tried"
    # The share is rounded down, so that 100% is exact.
    return f"{math.floor(state.by_reference * 100)}% by reference"


def describe_path(path: PathChange, gains: list[Gain]) -> list[str]:
    lines = [f"  {path.name}: {describe_state(path.old)}, and now {describe_state(path.new)}"]
    with_callers = [entry for entry in gains if entry.callers]
    if path.worse and with_callers:
        copiers = [entry for entry in with_callers if COPYING_FUNCTION.search(entry.name)]
        suspect = (copiers or with_callers)[0]
        lines.append(f"    {suspect.name}")
        lines += [f"      called by {caller}" for caller in suspect.callers]
    return lines


def describe_sides(old: Side, new: Side) -> list[str]:
    lines = [f"old: Linux {old.kernel}, {old.source}", f"new: Linux {new.kernel}, {new.source}"]
    for label, before, after in (
        ("compiler", old.compiler, new.compiler),
        ("configuration", old.configuration, new.configuration),
    ):
        if before == after:
            lines.append(f"{label}: {before}")
        else:
            lines += [f"old {label}: {before}", f"new {label}: {after}"]
    return lines


def describe_costs(comparison: Comparison) -> list[str]:
    lines = [table_row("instructions, emulated", "old", "new", "change")]
    for operation in comparison.operations:
        lines += describe_operation(operation)
    return lines


def describe_map(comparison: Comparison) -> list[str]:
    gains = {operation.name: operation.functions for operation in comparison.operations}
    changed = [path for path in comparison.paths if path.old != path.new]
    newly_failed = [path for path in changed if path.new.outcome == "failed"]
    lines = ["The zero-copy map has changed:" if changed else "The zero-copy map is the same."]
    if newly_failed:
        lines.append(f"  These now fail: {', '.join(path.name for path in newly_failed)}")
    for path in changed:
        if path not in newly_failed:
            lines += describe_path(path, gains.get(path.name) or [])
    return lines


def describe_difference(change: BehaviourChange) -> list[str]:
    lines = [f"  DIFFERS: {change.title}"]
    lines += [f"    {number:>2}  {call}" for number, call in enumerate(change.calls, 1)]
    subject = f"call {change.call}"
    if change.step != change.call:
        subject += f", after call {change.step}"
    return [
        *lines,
        f"    The {change.aspect} of {subject}, which {change.program} shows:",
        f"      old: {change.old}",
        f"      new: {change.new}",
    ]


def describe_behaviour(behaviour: Behaviour) -> list[str]:
    if not behaviour.scenarios:
        return ["Behaviour was not compared."]
    differences = [change for change in behaviour.differences if not change.accepted]
    is_same = not behaviour.differences and not behaviour.unrepeatable
    verdict = "is the same" if is_same else "differs"
    lines = [f"Behaviour {verdict}; {behaviour.scenarios} scenarios ran on both kernels."]
    for change in differences:
        if change.same_cause_as:
            lines.append(f"    It probably also causes: {change.title}")
        else:
            lines += describe_difference(change)
    lines += [f"  accepted: {change.title}" for change in behaviour.differences if change.accepted]
    lines += [f"  seen once, and not again: {symptom}" for symptom in behaviour.unrepeatable]
    return lines


def list_lines(heading: str, results: list[LineResult]) -> list[str]:
    lines = [f"  {heading}:"] if results else []
    for result in results[:MAX_LINES_LISTED]:
        place = result.file if result.line is None else f"{result.file}:{result.line}"
        lines.append(f"    {place}  {'removed: ' if result.removed else ''}{result.text}".rstrip())
    if len(results) > MAX_LINES_LISTED:
        lines.append(f"    and {len(results) - MAX_LINES_LISTED} more")
    return lines


def describe_patch(patch: PatchResult) -> list[str]:
    if patch.too_large:
        return [f"The patch changes more than {MAX_FILES} files, so its lines were not traced."]
    if not patch.lines:
        return ["The patch changes no code."]
    executed = sum(1 for line in patch.lines if line.executed)
    return [
        f"Changed lines that were executed: {executed} of {len(patch.lines)}.",
        *list_lines("not executed", [line for line in patch.lines if line.executed is False]),
        *list_lines(
            "not a statement, or not in the compiled code, so gcov cannot tell",
            [line for line in patch.lines if line.executed is None],
        ),
    ]


def describe(comparison: Comparison) -> str:
    sections = [
        describe_sides(comparison.old, comparison.new),
        describe_costs(comparison),
        describe_map(comparison),
        describe_behaviour(comparison.behaviour),
    ]
    if comparison.patch:
        sections.append(describe_patch(comparison.patch))
    return "\n\n".join("\n".join(section) for section in sections)
