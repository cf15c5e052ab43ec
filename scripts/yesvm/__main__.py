# SPDX-License-Identifier: GPL-2.0-only
"""Runs one of the commands: scripts/python -m yesvm COMMAND [ARGUMENT]..."""

import sys

from yesvm.commands import bench, clear_cache, compare, guest, lint, paths, test
from yesvm.entry import Command, run_command
from yesvm.paths import Verdict

COMMANDS: dict[str, Command] = {
    "bench": bench.in_guest,
    "bench-host": bench.on_host,
    "clear-cache": clear_cache.main,
    "compare": compare.main,
    "demo": guest.demo,
    "lint": lint.main,
    "paths": paths.main,
    "profile": bench.profile,
    "relays": guest.relays,
    "run": guest.run,
    "shell": guest.shell,
    "test": test.everywhere,
    "test-guest": test.in_guest,
    "test-host": test.on_host,
}
# For these, status 1 means that the kernel is wrong, so a failure of ours must have another.
GIVE_A_VERDICT = ("compare", "paths")


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(f"yesvm: give one of these commands: {' '.join(COMMANDS)}")
    name = sys.argv[1]
    failure_status = Verdict.UNKNOWN if name in GIVE_A_VERDICT else 1
    run_command(COMMANDS[name], name, sys.argv[2:], failure_status)


main()
