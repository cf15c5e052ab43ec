# SPDX-License-Identifier: GPL-2.0-only
"""planted_kernel.py [NUMBER]...: the paths find and name each of ./mistakes, or those given."""

import re
from concurrent.futures import ThreadPoolExecutor

from long_runs import linux_tree
from planted_faults import build_planted_kernel, plant
from yesvm import TOP, process
from yesvm.entry import run_script
from yesvm.paths import Verdict

# One mistake may break a path in a few different ways, but it is never described for every path.
MAX_DESCRIPTIONS = 4


def plant_mistakes(linux):
    """Returns what the report must say for each value of the parameter."""
    reports = ["^chains +intact"]
    for line in (TOP / "tests/long/mistakes").read_text().splitlines():
        if line.startswith("#"):
            continue
        file, function, command, report = line.split(" | ")
        plant(linux, len(reports), file, function, command)
        reports.append(report)
    return reports


def is_found(kernel, number, report):
    verdict, output = kernel.try_paths(number)
    match = re.search(report, output, re.MULTILINE)
    is_brief = output.count("FAILED: ") <= MAX_DESCRIPTIONS
    if match and is_brief and verdict == (Verdict.WRONG if number else Verdict.SOUND):
        print(f"ok {number} {match[0].splitlines()[0]}", flush=True)
        return True
    print(f"not ok {number}: {verdict.name}; wanted '{report}', briefly, in:\n{output}")
    return False


def main(host, settings, arguments):
    with linux_tree(host) as linux:
        reports = plant_mistakes(linux)
        kernel = build_planted_kernel(host, settings, linux, "planted-kernel")

    numbers = [int(argument) for argument in arguments] or range(len(reports))
    with ThreadPoolExecutor(process.cpu_count()) as executor:
        tries = [executor.submit(is_found, kernel, number, reports[number]) for number in numbers]
    return 0 if all(attempt.result() for attempt in tries) else 1


run_script(main)
