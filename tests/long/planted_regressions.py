# SPDX-License-Identifier: GPL-2.0-only
"""planted_regressions.py [NUMBER]...: the scenarios find each of ./regressions, or those given.

They also name each change of a careless "clean-up", and find nothing in the unchanged kernel.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from long_runs import linux_tree
from planted_faults import SCENARIOS, build_planted_kernel, plant
from yesvm import TOP, process
from yesvm.behaviour.examples import group_by_cause
from yesvm.compare.differences import MAX_DEATHS, Run, search_both_sides
from yesvm.entry import run_script


@dataclass(frozen=True)
class Regression:
    subject: str
    titles: list[str]  # each must match in a group of its own
    edits: list[str]


UNCHANGED = Regression("no change", [], [])
CLEAN_UP = Regression(
    "a clean-up that breaks FIFO opens, packet mode and inotify",
    ["^open .* was ENXIO", "O_DIRECT", "^tee loses IN_MODIFY"],
    [
        r"fs/pipe.c | fifo_open | s/if (!is_pipe && (filp->f_flags/if (!ON) &/",
        r"fs/pipe.c | is_packetized | s/return /&!ON \&\& /",
        r"fs/splice.c | do_tee | s/fsnotify_modify/if (!ON) &/",
    ],
)


def read_regressions():
    _, *paragraphs = (TOP / "tests/long/regressions").read_text().split("\n\n")
    regressions = []
    for paragraph in paragraphs:
        subject, title, *edits = paragraph.splitlines()
        regressions.append(Regression(subject, [title], edits))
    return [UNCHANGED, *regressions, CLEAN_UP]


def is_found(kernel, number, regression, expected):
    with (
        kernel.open_server(0, f"old-{number}") as old,
        kernel.open_server(number, f"new-{number}") as new,
    ):
        new_run = Run(new, new.run(SCENARIOS, MAX_DEATHS))
        findings = search_both_sides(SCENARIOS, Run(old, expected), new_run)
    groups = group_by_cause(findings.confirmed)
    matching_groups = {
        next(
            (
                i
                for i, group in enumerate(groups)
                if any(re.search(title, one.title) for one in group)
            ),
            None,
        )
        for title in regression.titles
    }
    is_right = len(matching_groups - {None}) == len(regression.titles)
    if regression is UNCHANGED:
        is_right = not groups and not findings.unrepeatable

    lines = [f"{'ok' if is_right else 'not ok'} {number} {regression.subject}"]
    for group in groups:
        lines.append(f"#   {group[0].title}: {len(group[0].scenario)} calls")
        lines += [f"#     and {other.title}" for other in group[1:]]
    lines += [f"#   not repeated: {symptom}" for symptom in findings.unrepeatable]
    print("\n".join(lines), flush=True)
    return is_right


def main(host, settings, arguments):
    regressions = read_regressions()
    with linux_tree(host) as linux:
        for number, regression in enumerate(regressions):
            for line in regression.edits:
                plant(linux, number, *line.split(" | "))
        kernel = build_planted_kernel(host, settings, linux, "planted-regressions")
    with kernel.open_server(0, "expected") as server:
        expected = server.run(SCENARIOS)

    numbers = [int(argument) for argument in arguments] or range(len(regressions))
    with ThreadPoolExecutor(process.cpu_count()) as executor:
        tries = [executor.submit(is_found, kernel, n, regressions[n], expected) for n in numbers]
    return 0 if all(attempt.result() for attempt in tries) else 1


run_script(main)
