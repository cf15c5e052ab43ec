# SPDX-License-Identifier: GPL-2.0-only
"""Running the tests. tests/suites says which run where."""

import subprocess
import sys

from yesvm import TOP, process
from yesvm.host import Host
from yesvm.initramfs import Contents
from yesvm.messages import Failure
from yesvm.qemu import boot
from yesvm.settings import Settings
from yesvm.testing import (
    HOST_TEST_TOOLS,
    machine_for_tests,
    open_test_workspace,
    pack_with_test_programs,
    run_host_tests,
)
from yesvm.workspace import build_all

# These suites have no unit tests, which are slow to build.
SUITES_WITHOUT_UNIT_TESTS = {"--module", "--kernel", "--proc", "--compat"}


def in_guest(host: Host, settings: Settings, selection: list[str]) -> int:
    """scripts/vm/test [--SUITE|TEST]..."""
    selection = selection or ["--module"]
    goal = "with-module" if set(selection) <= SUITES_WITHOUT_UNIT_TESTS else "all"
    script = 'echo "# Linux $(uname -r)"; exec tests/run "$@"'
    with open_test_workspace(host, settings) as workspace:
        build_all(workspace, goal)
        guest = pack_with_test_programs(workspace, Contents(["sh", "-c", script, "-", *selection]))
    return boot(host, guest, machine_for_tests(settings))


def on_host(host: Host, settings: Settings, selection: list[str]) -> int:
    """scripts/test-host [--SUITE|TEST]..."""
    return run_host_tests(host, settings, selection)


def everywhere(host: Host, settings: Settings, arguments: list[str]) -> int:
    """make test: the host's tests, and meanwhile a guest's, whose output follows."""
    # Everything is installed first, so that any question is asked once, and is seen.
    with open_test_workspace(host, settings, tools=HOST_TEST_TOOLS):
        pass

    log = TOP / "build/guest-tests.log"
    with (
        log.open("wb") as output,
        process.start(
            [TOP / "scripts/vm/test"],
            env=process.environment_with(YESDEV_INSTALL=host.install),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        ) as guest_tests,
    ):
        host_status = run_host_tests(host, settings, [])
    sys.stdout.buffer.write(log.read_bytes())
    sys.stdout.flush()

    if host_status != 0:
        raise Failure("the host's tests failed")
    if guest_tests.returncode != 0:
        raise Failure("the guest's tests failed")
    return 0
