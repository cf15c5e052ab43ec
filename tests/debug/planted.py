# SPDX-License-Identifier: GPL-2.0-only
"""A checker that finds nothing proves nothing, until it has found a fault that we planted."""

from dataclasses import replace

from long_runs import edit, require, require_match
from yesvm.entry import run_script
from yesvm.initramfs import Contents
from yesvm.messages import Failure
from yesvm.qemu import boot, read_console
from yesvm.settings import KernelSettings
from yesvm.testing import machine_for_tests, open_test_workspace, pack_with_test_programs
from yesvm.workspace import build_module, build_user_space

# Each is a change to yesdev.c, and what the kernel must then report.
FAULTS = (
    ("/kfree(yf);/d", "unreferenced object"),
    (r"s/kzalloc(sizeof(\*yf)/kzalloc(sizeof(yf)/", "KASAN: slab-out-of-bounds"),
)
ONLY_THE_FAULTING_PAGE_MAPS = (
    '/^#include "yesdev.h"/a #define vmf_insert_pfn(v, a, p) '
    "((a) == vmf->address ? vmf_insert_pfn(v, a, p) : VM_FAULT_SIGBUS)"
)


def pack_with_change(host, settings, change, command):
    with open_test_workspace(host, settings, name="planted") as workspace:
        edit(workspace.tree / "yesdev.c", change)
        build_module(workspace, "KCFLAGS=")
        build_user_space(workspace, "with-module")
        return pack_with_test_programs(workspace, Contents(command))


def passes(host, settings, guest):
    try:
        return boot(host, guest, machine_for_tests(settings)) == 0
    except Failure:
        return False


def main(host, settings, arguments):
    settings = replace(settings, kernel=KernelSettings(name="debug"))
    mmap_test = ["tests/run", "build/mmap_test"]
    guest = pack_with_change(host, settings, ONLY_THE_FAULTING_PAGE_MAPS, mmap_test)
    require(passes(host, settings, guest), "a page to be mapped even if no neighbour can be")

    read_the_device = ["sh", "-c", "for i in 1 2 3 4; do head -n 1 /dev/yes; done"]
    for change, report in FAULTS:
        guest = pack_with_change(host, settings, change, read_the_device)
        require(not passes(host, settings, guest), f"'{change}' to fail")
        require_match(report, read_console(guest))
    return 0


run_script(main)
