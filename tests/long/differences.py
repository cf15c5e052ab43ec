# SPDX-License-Identifier: GPL-2.0-only
"""Debian's kernels differ as docs/experiments.md says, and each program shows its difference."""

import json
import re
import tempfile
from pathlib import Path

from long_runs import own_comparison, require, run_and_show
from yesvm import TOP, process
from yesvm.behaviour.transcript import ASLEEP, NOTHING, parse
from yesvm.entry import run_script

RESULTS = TOP / "build/compare"
RUN_PROGRAMS = "cd /root; for name in difference-*; do ./$name >/out/$name; done"


def listed_titles(old, new):
    manual = (TOP / "docs/experiments.md").read_text()
    return re.findall(rf"^\| {old} to {new} \|.*\| `(.*)` \|$", manual, re.MULTILINE)


def run_programs(kernel, differences):
    """Returns the value that each program prints for its difference, in an ordinary guest."""
    name = f"differences-{kernel}"
    with tempfile.TemporaryDirectory() as folder:
        for difference in differences:
            source = RESULTS / difference["program"]
            process.run(["gcc", "-w", "-pthread", source, "-o", Path(folder, source.stem)])
        environment = process.environment_with(KERNEL=kernel, GUEST_FILES=folder, GUEST_NAME=name)
        process.run([TOP / "scripts/vm/run", "sh", "-ec", RUN_PROGRAMS], env=environment)

    values = []
    for difference in differences:
        output = TOP / "build" / name / "out" / Path(difference["program"]).stem
        aspects = parse(output.read_text())[difference["step"] - 1].get(difference["call"], {})
        absent = ASLEEP if difference["aspect"] == "result" else NOTHING
        values.append(aspects.get(difference["aspect"], absent))
    return values


def check_pair(old, new):
    status, _ = run_and_show(["scripts/compare", old, new])
    require(status == 1, "the kernels to differ")
    differences = json.loads((RESULTS / "comparison.json").read_text())["behaviour"]["differences"]
    titles = listed_titles(old, new)
    require(titles, "the manual to list differences")
    for title in titles:
        require(any(one["title"] == title for one in differences), f"the difference '{title}'")

    listed = [one for one in differences if one["title"] in titles]
    for role, kernel in (("old", old), ("new", new)):
        values = run_programs(kernel, listed)
        require(values == [one[role] for one in listed], f"the {role} values, and not {values}")


def main(host, settings, arguments):
    with own_comparison():
        check_pair("6.1", "6.12")
        check_pair("6.12", "7.3")
    return 0


run_script(main)
