# SPDX-License-Identifier: GPL-2.0-only
"""The last stage: describing a comparison to the user."""

import math
import re

from yesvm.comparison import Comparison, Gain, OperationChange, PathChange, PathState

# An operation that gains more than this percentage has its functions named.
WORTH_EXPLAINING = 0.3
MAX_FUNCTIONS_NAMED = 4
COPYING_FUNCTION = re.compile("copy|cpy|mov")


def table_row(name: str, old: object, new: object, change: str) -> str:
    return f"{name:<26}{old!s:>9}{new!s:>9}{change:>10}"


def format_percent(percent: float | None) -> str:
    if percent is None:
        return ""
    return f"{percent:+.1f}%".replace("-0.0%", "+0.0%")


def describe_gains(gains: list[Gain] | None) -> str:
    if gains is None:
        return "this kernel has no perf events, so no function can be named"
    if not gains:
        return "no one function gained enough to be seen"
    return ", ".join(f"{entry.name} +{entry.gain}" for entry in gains[:MAX_FUNCTIONS_NAMED])


def describe_operation(operation: OperationChange) -> list[str]:
    old = "-" if operation.old is None else operation.old
    row = table_row(operation.name, old, operation.new, format_percent(operation.percent))
    if operation.worse:
        row += "  COSTS MORE"
    if operation.worse or (operation.percent or 0) > WORTH_EXPLAINING:
        return [row, "    " + describe_gains(operation.functions)]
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


def describe(comparison: Comparison) -> str:
    lines = [
        f"From {comparison.old.side} to {comparison.new.side}, under emulation",
        table_row("instructions", "old", "new", "change"),
    ]
    for operation in comparison.operations:
        lines += describe_operation(operation)
    lines.append("")

    gains = {operation.name: operation.functions for operation in comparison.operations}
    changed = [path for path in comparison.paths if path.old != path.new]
    lines.append("The zero-copy map has changed:" if changed else "The zero-copy map is the same.")
    for path in changed:
        lines += describe_path(path, gains.get(path.name) or [])
    return "\n".join(lines)
