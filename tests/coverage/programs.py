# SPDX-License-Identifier: GPL-2.0-only
"""The tests must reach 95% of the lines in each of these parts, including their subfolders."""

import re

from yesvm import process
from yesvm.entry import run_script
from yesvm.initramfs import Contents
from yesvm.messages import Failure
from yesvm.qemu import boot
from yesvm.testing import (
    HOST_TEST_TOOLS,
    machine_for_tests,
    open_test_workspace,
    pack_with_test_programs,
)
from yesvm.workspace import build_module, build_programs, build_tests

PARTS = ("shim", "feed", "check", "stream", "lib")
REQUIRED_PERCENT = 95


def measure_in_guest(host, settings, workspace, test_variables):
    userspace = workspace.tree / "userspace"
    flush = workspace.folder / "flush.o"
    build_module(workspace)
    process.run(["gcc", "-c", workspace.tree / "tests/coverage/flush.c", "-o", flush])
    build_programs(workspace, "CFLAGS=-O0 --coverage", f"LDFLAGS={flush} -Wl,--wrap=_exit")
    build_tests(workspace, *(f"{name}={value}" for name, value in test_variables.items()))

    # Tests that run as nobody cannot add to the counts, and must not hear of that.
    command = ["GCOV_PREFIX=/out", "GCOV_ERROR_FILE=/dev/null"]
    command += [f"GCOV_PREFIX_STRIP={len(userspace.parents)}", "tests/run", "--coverage-guest"]
    guest = pack_with_test_programs(workspace, Contents(command))
    if boot(host, guest, machine_for_tests(settings)) != 0:
        raise Failure("the guest's tests failed")
    # A test program leaves counts of its own beside these.
    counts = [guest.out / part for part in PARTS]
    process.run(["cp", "-r", *counts, userspace])


def measure_on_host(tree, test_variables):
    """Pure logic, and what needs programs that the guest lacks, add to the same counts."""
    environment = process.environment_with(YESDEV_NO_MODULE="1")
    process.run([tree / "tests/run", "--coverage-host"], env=environment)
    environment = process.environment_with(USERLDFLAGS="--coverage", **test_variables)
    process.run([tree / "scripts/python", tree / "tests/long/toolkits.py"], env=environment)


def is_covered(userspace, part):
    total = missed = 0
    for source in sorted((userspace / part).rglob("*.c")):
        name = source.relative_to(userspace)
        listing = process.output_of(["gcov", "--stdout", name], cwd=userspace)
        for count, line in re.findall(r"^ *(#####|\d+\*?):(.*)", listing, re.MULTILINE):
            total += 1
            if count == "#####":
                missed += 1
                print(f"not reached: {name}:{line}")
    percent = 100 * (total - missed) / total
    print(f"{part}: {total - missed} of {total} lines, {percent:.1f}%", flush=True)
    return percent >= REQUIRED_PERCENT


def main(host, settings, arguments):
    with open_test_workspace(host, settings, name="coverage", tools=HOST_TEST_TOOLS) as workspace:
        userspace = workspace.tree / "userspace"
        test_variables = {"UNITS": userspace, "SANITIZE": "--coverage"}
        # Counts that an earlier run left would make up for lines that no test reaches any more.
        for counts in workspace.tree.rglob("*.gcda"):
            counts.unlink()
        measure_in_guest(host, settings, workspace, test_variables)
    measure_on_host(workspace.tree, test_variables)
    results = [is_covered(userspace, part) for part in PARTS]
    return 0 if all(results) else 1


run_script(main)
