# SPDX-License-Identifier: GPL-2.0-only
"""Comparing what two kernels' paths do and cost. Nothing here runs a program."""

import json
import math
from dataclasses import asdict, dataclass, field, replace

from yesvm.compare.coverage import PatchResult
from yesvm.paths import PathResult, ZeroCopyMap

FORMAT_VERSION = 1
# A function's gain of fewer standard deviations than this may be chance.
SIGNIFICANT = 3.5


@dataclass(frozen=True)
class SampledStack:
    name: str  # of the function in which the samples fell
    samples: int
    callers: list[str]


@dataclass(frozen=True)
class Operation:
    name: str
    instructions: int
    # This is None if the kernel has no perf events, and empty if no profile was taken.
    stacks: list[SampledStack] | None


@dataclass(frozen=True)
class Side:
    """The fields are keys of comparison.json."""

    side: str  # as the user named it
    kernel: str
    source: str  # such as a commit; it holds no path
    compiler: str
    configuration: str


@dataclass(frozen=True)
class Measurement:
    side: Side
    zero_copy_map: ZeroCopyMap
    operations: list[Operation]


@dataclass(frozen=True)
class FunctionCost:
    """The instructions that one operation spends in a function, estimated from samples."""

    instructions: float = 0
    variance: float = 0
    callers: tuple[str, ...] = ()


# The fields of the classes below are the keys of comparison.json.


@dataclass(frozen=True)
class PathState:
    outcome: str | None = None
    by_reference: float | None = None


@dataclass(frozen=True)
class PathChange:
    name: str
    old: PathState
    new: PathState
    worse: bool


@dataclass(frozen=True)
class Gain:
    name: str
    gain: int
    callers: tuple[str, ...]


@dataclass(frozen=True)
class OperationChange:
    name: str
    old: int | None
    new: int
    functions: list[Gain] | None
    percent: float | None
    worse: bool
    cheaper_functions: list[Gain] | None = None  # their gains are negative


@dataclass(frozen=True)
class BehaviourChange:
    title: str
    calls: list[str]
    step: int  # the call during which it shows; the first is 1
    call: int  # the call that differs
    aspect: str
    old: str
    new: str
    program: str  # the name of its C file, beside comparison.json
    same_cause_as: str | None  # the title of a simpler one
    accepted: bool


@dataclass(frozen=True)
class Behaviour:
    scenarios: int = 0  # how many ran on both kernels
    differences: list[BehaviourChange] = field(default_factory=list)
    unrepeatable: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    version: int
    old: Side
    new: Side
    threshold: float
    paths: list[PathChange]
    operations: list[OperationChange]
    behaviour: Behaviour
    patch: PatchResult | None  # None unless the sides are revisions of one tree
    worse: bool

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


def parse_costs(text: str) -> list[Operation]:
    """Reads what userspace/paths/costs.c writes: one JSON object after another."""
    decoder = json.JSONDecoder()
    operations = {}
    while text := text.lstrip():
        saved, end = decoder.raw_decode(text)
        text = text[end:]
        name = saved["name"]
        if "instructions" in saved:
            operations[name] = Operation(name, saved["instructions"], [])
            continue
        stacks = None
        if "functions" in saved:
            stacks = [
                SampledStack(stack["name"], stack["samples"], stack.get("callers", []))
                for stack in saved["functions"]
            ]
        operations[name] = replace(operations[name], stacks=stacks)
    return list(operations.values())


def estimate_function_costs(
    instructions: int, stacks: list[SampledStack]
) -> dict[str, FunctionCost]:
    per_sample = instructions / max(sum(stack.samples for stack in stacks), 1)
    costs = {}
    for name in sorted({stack.name for stack in stacks}):
        own = [stack for stack in stacks if stack.name == name]
        samples = sum(stack.samples for stack in own)
        commonest = max(own, key=lambda stack: stack.samples)
        # A count of samples has a Poisson distribution, whose variance equals its mean.
        variance = samples * per_sample**2
        costs[name] = FunctionCost(samples * per_sample, variance, tuple(commonest.callers))
    return costs


def find_gains(old: Operation, new: Operation) -> list[Gain] | None:
    """Returns the functions whose cost changed, the largest change first, or None if unknown."""
    if old.stacks is None or new.stacks is None:
        return None
    if not old.stacks or not new.stacks:
        return []
    old_costs = estimate_function_costs(old.instructions, old.stacks)
    new_costs = estimate_function_costs(new.instructions, new.stacks)
    gains = []
    for name in old_costs | new_costs:
        before = old_costs.get(name, FunctionCost())
        after = new_costs.get(name, FunctionCost())
        gain = after.instructions - before.instructions
        deviation = math.sqrt(before.variance + after.variance)
        if name != "user space" and abs(gain) > SIGNIFICANT * deviation:
            gains.append(Gain(name, round(gain), after.callers))
    return sorted(gains, key=lambda entry: abs(entry.gain), reverse=True)


def compare_operation(old: Operation | None, new: Operation, threshold: float) -> OperationChange:
    if old is None:
        return OperationChange(new.name, None, new.instructions, None, None, worse=False)
    percent = (new.instructions / old.instructions - 1) * 100
    gains = find_gains(old, new)
    return OperationChange(
        name=new.name,
        old=old.instructions,
        new=new.instructions,
        functions=None if gains is None else [entry for entry in gains if entry.gain > 0],
        cheaper_functions=None if gains is None else [entry for entry in gains if entry.gain < 0],
        percent=percent,
        worse=percent > threshold,
    )


def compare_path(old: PathResult | None, new: PathResult) -> PathChange:
    before = PathState(old.outcome, old.by_reference) if old else PathState()
    after = PathState(new.outcome, new.by_reference)
    copies_more = (
        before.by_reference is not None
        and after.by_reference is not None
        and after.by_reference < before.by_reference
    )
    return PathChange(new.name, before, after, worse=after.outcome == "failed" or copies_more)


def compare(
    old: Measurement,
    new: Measurement,
    threshold: float,
    behaviour: Behaviour,
    patch: PatchResult | None,
) -> Comparison:
    old_paths = {path.name: path for path in old.zero_copy_map.paths}
    old_operations = {operation.name: operation for operation in old.operations}
    paths = [compare_path(old_paths.get(path.name), path) for path in new.zero_copy_map.paths]
    operations = [
        compare_operation(old_operations.get(operation.name), operation, threshold)
        for operation in new.operations
    ]
    is_worse = (
        any(path.worse for path in paths)
        or any(operation.worse for operation in operations)
        or any(not difference.accepted for difference in behaviour.differences)
    )
    return Comparison(
        version=FORMAT_VERSION,
        old=old.side,
        new=new.side,
        threshold=threshold,
        paths=paths,
        operations=operations,
        behaviour=behaviour,
        patch=patch,
        worse=is_worse,
    )
