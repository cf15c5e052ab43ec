# SPDX-License-Identifier: GPL-2.0-only
"""Naming a difference, and telling which ones have the same cause. Nothing here runs a program.

One change in the kernel has many symptoms: if packet mode is broken, then read, splice and poll all
differ. But each of their reduced examples needs O_DIRECT, and that is how they are grouped.

An example's ingredients are whatever it uses beyond plain reads and writes, such as O_DIRECT or
tee(). Its cause is the ones among those that are most likely to be to blame. A simpler example
explains another if the other has all of its cause, and shows the same category of effect.
"""

import re
from collections import Counter
from dataclasses import dataclass

from yesvm.behaviour.calls import Call, Scenario
from yesvm.behaviour.transcript import (
    ASLEEP,
    GOES_ON,
    NOTHING,
    SIDE_EFFECTS,
    Difference,
    find_differences,
)

# These reach the same code in the kernel.
PLAIN_NAMES = {"preadv2": "read", "pwritev2": "write"}
TRANSFERS = ("splice", "tee", "vmsplice", "sendfile", "copy_file_range")
UNUSUAL_CALLS = {
    "close": "close",
    "make_fifo": "a FIFO",
    "set_sysctl": "a sysctl",
    "setrlimit": "a resource limit",
    "use_up_quota": "the pipe quota",
    "wear_pipes": "wrapping ring indexes",
}
UNUSUAL_FLAGS = re.compile(
    r"\b(?:EPOLL(?:ET|EXCLUSIVE|ONESHOT)|O_(?:APPEND|ASYNC|DIRECT)|RWF_\w+|SPLICE_F_\w+|SA_\w+)\b"
)


def plain_name(call: Call) -> str:
    return PLAIN_NAMES.get(call.name, call.name)


def name_with_subject(call: Call) -> str:
    return f"{plain_name(call)} ({call.subject})" if call.subject else plain_name(call)


def without_subject(symptom: str) -> str:
    return re.sub(r" \(.*?\)", "", symptom)


def generalise(result: str) -> str:
    return "a count" if re.fullmatch("[1-9][0-9]*", result) else result


def count_events(events: str) -> Counter[str]:
    """Leaves out which descriptor or watch each event is for."""
    return Counter(event.partition(" for ")[0] for event in events.split(", ") if event != NOTHING)


def describe_events(old: str, new: str) -> str:
    lost, gained = count_events(old) - count_events(new), count_events(new) - count_events(old)
    changes = [f"loses {event}" for event in sorted(lost)]
    changes += [f"gains {event}" for event in sorted(gained)]
    return " and ".join(changes) or "gives its events in another order"


def describe_symptom(scenario: Scenario, difference: Difference) -> str:
    """Leaves out whatever varies between two examples of one symptom, such as sizes."""
    call = scenario[difference.call - 1]
    name = name_with_subject(call)
    actions = [earlier for earlier in scenario[: difference.step] if not earlier.only_observes]
    action = plain_name(actions[-1] if actions else call)
    old, new = difference.old, difference.new
    was_asleep = difference.call != difference.step

    match difference.aspect:
        case "end" if old == GOES_ON:
            return f"at {name}, {new}"
        case "end":
            return f"at {name}, it is no longer so that {old}"
        case "result" if was_asleep and new == ASLEEP:
            return f"a call sleeps on after {action}"
        case "result" if was_asleep and old == ASLEEP:
            return f"a call no longer sleeps on after {action}"
        case "result" if generalise(old) == generalise(new):
            return f"{name} returns {'more' if int(new) > int(old) else 'less'}"
        case "result":
            return f"{name} was {generalise(old)}, and is {generalise(new)}"
        case "sleeps":
            return f"a sleeping call is woken {'more' if int(new) > int(old) else 'less'} often"
        case "signal" | "inotify":
            return f"{action} {describe_events(old, new)}"
        case "events":
            return f"{name} {describe_events(old, new)}"
        case "atime" | "mtime":
            when = "no longer" if new == "zero" else "now"
            return f"a {call.subject}'s {difference.aspect} is {when} updated"
        case "data" | "offsets" | "value" | "size":
            return f"{name} gives other {difference.aspect}"
        case _:
            return f"the {difference.aspect} from {name} was {old}, and is {new}"


def find_ingredients(calls: Scenario) -> frozenset[str]:
    """Returns what the calls use, beyond plain reads and writes."""
    found = set()
    for call in calls:
        found.update(UNUSUAL_FLAGS.findall(call.in_c))
        if call.name in TRANSFERS:
            found.add(name_with_subject(call))
        if call.name in UNUSUAL_CALLS:
            found.add(UNUSUAL_CALLS[call.name])
        if call.subject == "pipe, F_SETPIPE_SZ":
            found.add("F_SETPIPE_SZ")
        if call.interrupts_first:
            found.add("a signal at the same time")
        if any(argument.is_too_short for argument in call.arguments):
            found.add(f"a {plain_name(call)} that faults")
    return frozenset(found)


@dataclass(frozen=True)
class Example:
    symptom: str
    scenario: Scenario  # ends with the call during which the difference shows
    difference: Difference

    @property
    def ingredients(self) -> frozenset[str]:
        return find_ingredients(self.scenario)

    @property
    def rare_ingredients(self) -> frozenset[str]:
        """A transfer or a close is often just the way to reach some state."""
        common = (*TRANSFERS, "close")
        return frozenset(name for name in self.ingredients if not name.startswith(common))

    @property
    def cause(self) -> frozenset[str]:
        """Returns the ingredients that are most likely to be to blame.

        The call that differs may only be showing what the other calls have done. So this prefers
        the rare ingredients of the other calls, then all of theirs, and then the whole scenario's.
        """
        index = self.difference.call - 1
        of_other_calls = find_ingredients(self.scenario[:index] + self.scenario[index + 1 :])
        if rare_ones := of_other_calls & self.rare_ingredients:
            return rare_ones
        if of_other_calls:
            return of_other_calls
        return self.ingredients

    @property
    def title(self) -> str:
        """This is also the line by which a user accepts the difference."""
        unnamed = sorted(name for name in self.ingredients if name not in self.symptom)
        return f"{self.symptom}, with {' and '.join(unnamed)}" if unnamed else self.symptom

    @property
    def category(self) -> str:
        aspect = self.difference.aspect
        return aspect if aspect in SIDE_EFFECTS and aspect != "sleeps" else "results and wake-ups"

    def explains(self, other: "Example") -> bool:
        if self.category != other.category:
            return False
        is_alike = without_subject(self.symptom) == without_subject(other.symptom)
        if is_alike and self.rare_ingredients == other.rare_ingredients:
            return True
        if not self.cause:
            return not other.ingredients
        return self.cause <= other.ingredients


def find_examples(scenario: Scenario, old: str, new: str) -> list[Example]:
    return [
        Example(describe_symptom(scenario, difference), scenario[: difference.step], difference)
        for difference in find_differences(scenario, old, new)
    ]


def group_by_cause(examples: list[Example]) -> list[list[Example]]:
    """Each group starts with its simplest example."""
    groups: list[list[Example]] = []
    for example in sorted(examples, key=lambda one: (len(one.cause), len(one.scenario), one.title)):
        for group in groups:
            if group[0].explains(example):
                group.append(example)
                break
        else:
            groups.append([example])
    return groups
