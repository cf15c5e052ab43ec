# SPDX-License-Identifier: GPL-2.0-only
"""Each release's programs work with this module, and these programs with each release's module."""

from long_runs import RELEASES
from yesvm.entry import run_script
from yesvm.files import empty_folder
from yesvm.initramfs import Contents
from yesvm.qemu import boot
from yesvm.testing import machine_for_tests, open_test_workspace, pack_with_test_programs
from yesvm.workspace import build_all, extract_revision, make_for_kernel


def main(host, settings, arguments):
    with open_test_workspace(host, settings, name="released", tools=["git"]) as workspace:
        build_all(workspace)
        home = empty_folder(workspace.folder / "old")
        for commit in RELEASES:
            extract_revision(commit, home / commit)
            make_for_kernel(workspace.kernel, home / commit)
        contents = Contents(["tests/long/released-guest"], home=home)
        guest = pack_with_test_programs(workspace, contents)
    return boot(host, guest, machine_for_tests(settings))


run_script(main)
