# SPDX-License-Identifier: GPL-2.0-only
"""Comparing what two kernels' paths do and cost. Nothing here runs a program."""

import json
import math
from dataclasses import asdict, dataclass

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
    stacks: list[SampledStack] | None  # None if the kernel has no perf events


@dataclass(frozen=True)
class Measurement:
    side: str  # as the user named it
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
class Side:
    side: str
    kernel: str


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


@dataclass(frozen=True)
class Comparison:
    version: int
    old: Side
    new: Side
    threshold: float
    paths: list[PathChange]
    operations: list[OperationChange]
    worse: bool

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


def parse_costs(text: str) -> list[Operation]:
    """Reads what userspace/paths/costs.c writes: one JSON object after another."""
    decoder = json.JSONDecoder()
    operations = []
    while text := text.lstrip():
        saved, end = decoder.raw_decode(text)
        text = text[end:]
        stacks = None
        if saved.get("functions") is not None:
            stacks = [
                SampledStack(stack["name"], stack["samples"], stack.get("callers") or [])
                for stack in saved["functions"]
            ]
        operations.append(Operation(saved["name"], saved["instructions"], stacks))
    return operations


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
    """Returns the functions that cost more, the worst first, or None if that cannot be told."""
    if old.stacks is None or new.stacks is None:
        return None
    old_costs = estimate_function_costs(old.instructions, old.stacks)
    gains = []
    for name, cost in estimate_function_costs(new.instructions, new.stacks).items():
        old_cost = old_costs.get(name, FunctionCost())
        gain = cost.instructions - old_cost.instructions
        deviation = math.sqrt(cost.variance + old_cost.variance)
        if name != "user space" and gain > SIGNIFICANT * deviation:
            gains.append(Gain(name, round(gain), cost.callers))
    return sorted(gains, key=lambda entry: entry.gain, reverse=True)


def compare_operation(old: Operation | None, new: Operation, threshold: float) -> OperationChange:
    if old is None:
        return OperationChange(new.name, None, new.instructions, None, None, worse=False)
    percent = (new.instructions / old.instructions - 1) * 100
    return OperationChange(
        name=new.name,
        old=old.instructions,
        new=new.instructions,
        functions=find_gains(old, new),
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


def compare(old: Measurement, new: Measurement, threshold: float) -> Comparison:
    old_paths = {path.name: path for path in old.zero_copy_map.paths}
    old_operations = {operation.name: operation for operation in old.operations}
    paths = [compare_path(old_paths.get(path.name), path) for path in new.zero_copy_map.paths]
    operations = [
        compare_operation(old_operations.get(operation.name), operation, threshold)
        for operation in new.operations
    ]
    return Comparison(
        version=FORMAT_VERSION,
        old=Side(old.side, old.zero_copy_map.kernel),
        new=Side(new.side, new.zero_copy_map.kernel),
        threshold=threshold,
        paths=paths,
        operations=operations,
        worse=any(path.worse for path in paths) or any(row.worse for row in operations),
    )
