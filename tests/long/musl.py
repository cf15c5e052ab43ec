# SPDX-License-Identifier: GPL-2.0-only
"""The programs that are built with musl pass, on this machine, tests that need no module."""

from dataclasses import replace

from yesvm import process
from yesvm.entry import run_script
from yesvm.settings import KernelSettings
from yesvm.testing import open_test_workspace
from yesvm.workspace import build_user_space


def main(host, settings, arguments):
    settings = replace(settings, kernel=KernelSettings(name="musl"))
    with open_test_workspace(host, settings, name="native-musl") as workspace:
        build_user_space(workspace, "all")
    environment = process.environment_with(YESDEV_MUSL="1", YESDEV_NO_MODULE="1")
    return process.status_of([workspace.tree / "tests/run", "--musl"], env=environment)


run_script(main)
