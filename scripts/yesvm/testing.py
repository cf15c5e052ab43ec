# SPDX-License-Identifier: GPL-2.0-only
"""What the commands and the long tests share in order to run tests, on the host or in a guest."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from yesvm import TOP, process
from yesvm.host import Host
from yesvm.initramfs import GUEST_TOOLS, Contents, pack
from yesvm.linux_source import provide_kselftest
from yesvm.qemu import Guest, Machine, machine_for
from yesvm.settings import Settings
from yesvm.workspace import Workspace, open_workspace

# The tests and the docs' examples run these in a guest.
TEST_PROGRAMS = ("fio", "getconf", "jq", "pv", "strace")
GUEST_TEST_TOOLS = (*GUEST_TOOLS, *TEST_PROGRAMS, "/usr/include/liburing.h")
HOST_TEST_TOOLS = (
    *("make", "gcc", "ar", "/usr/include/stdio.h", "git", "gnuplot", "jq", "rsync", "xz"),
    # The tests try yescheck and yesfeed on these.
    *("7z", "cryptsetup", "expect", "fdisk", "fsck.fat", "less", "mke2fs", "nano", "node", "pv"),
    *("socat", "sqlite3", "ssh-keygen", "strace", "unzip", "zip"),
)


def open_test_workspace(
    host: Host, settings: Settings, *, name: str = "", tools: Sequence[str] = ()
) -> AbstractContextManager[Workspace]:
    return open_workspace(host, settings, name=name, tools=[*GUEST_TEST_TOOLS, *tools])


def pack_with_test_programs(workspace: Workspace, contents: Contents) -> Guest:
    return pack(workspace, replace(contents, programs=[*TEST_PROGRAMS, *contents.programs]))


def machine_for_tests(settings: Settings, *, time_limit: int = 1800) -> Machine:
    return machine_for(settings, hardened=False, time_limit=time_limit)


def run_host_tests(host: Host, settings: Settings, tests: Sequence[str]) -> int:
    """Builds in the checkout itself, with the user's own compiler and flags."""
    host.need(*HOST_TEST_TOOLS)
    kselftest = provide_kselftest(host, settings)
    make = ["make", "-s", f"-j{process.cpu_count()}", "-C"]
    process.run([*make, TOP / "userspace"])
    process.run_quietly([*make, TOP / "tests", f"KERNEL_SOURCE={kselftest}", "without-module"])
    environment = process.environment_with(YESDEV_NO_MODULE="1")
    return process.status_of([TOP / "tests/run", *tests], env=environment)
