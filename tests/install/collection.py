# SPDX-License-Identifier: GPL-2.0-only
"""The installed collection passes under kselftest's own runner, with its time limits.

It runs in a guest from which the checkout has been removed.
"""

import shutil

from long_runs import require
from yesvm import process
from yesvm.entry import run_script
from yesvm.files import empty_folder
from yesvm.initramfs import Contents
from yesvm.linux_source import provide_kselftest
from yesvm.qemu import boot
from yesvm.testing import machine_for_tests, open_test_workspace, pack_with_test_programs
from yesvm.workspace import build_module, build_programs, build_tests


def main(host, settings, arguments):
    with open_test_workspace(host, settings) as workspace:
        build_module(workspace)
        build_programs(workspace)
        home = empty_folder(workspace.folder / "installed")
        build_tests(workspace, "install", f"INSTALL_PATH={home}/yesdev")
        require((home / "yesdev/config").stat().st_size, "the collection to have its config")

        linux = provide_kselftest(host, settings)
        tests = workspace.tree / "tests"
        names = process.output_of(["make", "-sC", tests, f"KERNEL_SOURCE={linux}", "emit_tests"])
        (home / "list").write_text(names.replace(":", "") + "\n")
        shutil.copytree(linux / "tools/testing/selftests/kselftest", home / "kselftest")
        # The runner uses stdbuf, which needs this library.
        shutil.copytree("/usr/libexec/coreutils", home / "coreutils")
        shutil.copy(tests / "install/collection-guest", home)
        contents = Contents(["/root/collection-guest"], ["stdbuf"], home)
        guest = pack_with_test_programs(workspace, contents)
    return boot(host, guest, machine_for_tests(settings))


run_script(main)
