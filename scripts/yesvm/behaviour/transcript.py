# SPDX-License-Identifier: GPL-2.0-only
"""Finding the differences between two transcripts of one scenario. Nothing here runs a program.

A transcript has a line "step N" as call N starts. Each line after that is "CALL ASPECT: VALUE",
about that call or about an earlier one that has woken up. See userspace/scenarios/runtime.h.
"""

import re
from dataclasses import dataclass

from yesvm.behaviour.calls import Call, Scenario

# A difference in one of these leaves both kernels in the same state, so the comparison goes on.
SIDE_EFFECTS = ("sleeps", "signal", "inotify", "atime", "mtime")
ASLEEP = "asleep"
NOTHING = "none"
GOES_ON = "the scenario goes on"

# For each call that was heard of during a step, the value of each aspect.
Step = dict[int, dict[str, str]]


@dataclass(frozen=True)
class Difference:
    step: int  # the call that was being made; the first is 1
    call: int  # the call that differs, which is an earlier one if that was asleep
    aspect: str
    old: str
    new: str


def parse(transcript: str) -> list[Step]:
    steps: list[Step] = []
    for line in transcript.splitlines():
        if line.startswith("step "):
            steps.append({})
            continue
        match = re.fullmatch(r"  (\d+) (\w+): (.*)", line)
        if match and int(match[1]) <= len(steps):
            call, aspect, value = int(match[1]), match[2], match[3]
        else:
            # Any other line says why the scenario ended early.
            steps = steps or [{}]
            call, aspect, value = len(steps), "end", line.removeprefix("end: ")
        aspects = steps[-1].setdefault(call, {})
        aspects[aspect] = f"{aspects[aspect]}, {value}" if aspect in aspects else value
    return steps


def compare_call(
    call: Call, old: dict[str, str], new: dict[str, str]
) -> list[tuple[str, str, str]]:
    """Returns each aspect that differs, with its old and its new value."""
    if old.get("end") != new.get("end"):
        return [("end", old.get("end", GOES_ON), new.get("end", GOES_ON))]
    if call.subject == "inotify":
        # Its result only counts the events.
        aspects = ["inotify"]
    elif old.get("result") != new.get("result"):
        return [("result", old.get("result", ASLEEP), new.get("result", ASLEEP))]
    else:
        aspects = list(old | new)
    values = [(name, old.get(name, NOTHING), new.get(name, NOTHING)) for name in aspects]
    return [(name, before, after) for name, before, after in values if before != after]


def find_differences(scenario: Scenario, old: str, new: str) -> list[Difference]:
    """Stops after a difference that changes the state, since whatever follows is a consequence."""
    if old == new:
        return []
    found: list[Difference] = []
    # A transcript that is shorter says why in its last step.
    for number, (old_step, new_step) in enumerate(zip(parse(old), parse(new), strict=False), 1):
        in_step = [
            Difference(number, call, *values)
            for call in sorted(old_step | new_step, reverse=True)
            for values in compare_call(
                scenario[call - 1], old_step.get(call, {}), new_step.get(call, {})
            )
        ]
        for difference in in_step:
            if difference.aspect not in SIDE_EFFECTS:
                return [*found, difference]
        found += in_step
    return found
