# SPDX-License-Identifier: GPL-2.0-only
"""planted_kernel.py [NUMBER]...: the paths find and name each of ./mistakes, or those given.

They are all built into one kernel, and a parameter at its boot turns one on. With 0, none is on.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from long_runs import append, edit, edit_function, linux_tree
from yesvm import TOP, paths, process
from yesvm.entry import run_script
from yesvm.files import empty_folder, relative_to_top
from yesvm.paths import Verdict, Workload
from yesvm.settings import KernelSettings
from yesvm.workspace import build_module, open_workspace

WORKLOAD = Workload(seed=1, chains=40)


def plant_mistakes(linux):
    """Returns what the report must say for each value of the parameter."""
    reports = ["^chains +intact"]
    for line in (TOP / "tests/long/mistakes").read_text().splitlines():
        if line.startswith("#"):
            continue
        file, function, command, report = line.split(" | ")
        command = re.sub(r"\bON\b", f"(planted == {len(reports)})", command)
        edit_function(linux / file, function, command)
        edit(linux / file, "1i extern int planted;")
        reports.append(report)
    append(linux / "fs/splice.c", "int planted;\ncore_param(planted, planted, int, 0);\n")
    return reports


def is_found(host, guest, machine, number, report):
    guest = replace(
        guest,
        folder=empty_folder(guest.folder / str(number)),
        kernel_arguments=(f"planted={number}",),
    )
    log = guest.folder / "log"
    with log.open("wb") as output:
        verdict = paths.try_paths(host, guest, machine, output)
    match = re.search(report, log.read_text(errors="replace"), re.MULTILINE)
    if match and verdict == (Verdict.WRONG if number else Verdict.SOUND):
        print(f"ok {number} {match[0]}", flush=True)
        return True
    print(f"not ok {number}: {verdict.name}; wanted '{report}' in {relative_to_top(log)}")
    return False


def main(host, settings, arguments):
    machine = paths.machine_for_paths(settings, WORKLOAD).counting_instructions()
    with linux_tree(host) as linux:
        reports = plant_mistakes(linux)
        settings = replace(settings, kernel=KernelSettings(tree=str(linux)))
        with open_workspace(
            host, settings, name="planted-kernel", tools=paths.TOOLS, with_modules=True
        ) as workspace:
            build_module(workspace)
            guest = paths.pack_paths(workspace, WORKLOAD, machine)

    numbers = [int(argument) for argument in arguments] or range(len(reports))
    with ThreadPoolExecutor(process.cpu_count()) as executor:
        tries = [executor.submit(is_found, host, guest, machine, n, reports[n]) for n in numbers]
    return 0 if all(attempt.result() for attempt in tries) else 1


run_script(main)
