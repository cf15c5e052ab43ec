# SPDX-License-Identifier: GPL-2.0-only
"""The module works where pipes have no page stealing, as in Linux 7.4.

It also cannot be used with pipe operations that allow stealing. Debian has no 7.4, so two patches
make that change in 7.3.
"""

from dataclasses import replace

from long_runs import current_linux_tree, require, require_match, run_and_show
from yesvm import TOP, process
from yesvm.entry import run_script
from yesvm.settings import KernelSettings
from yesvm.workspace import open_workspace

NAME = "next-linux"


def check_wrong_probe(host, settings):
    """An older kernel's build must fail if its headers seem to lack nosteal_pipe_buf_ops."""
    settings = replace(settings, kernel=KernelSettings(name="6.12"))
    with open_workspace(host, settings, name=f"{NAME}-wrong-probe") as workspace:
        kernel = workspace.kernel
        make = [*kernel.make_prefix, "make", "-s", "-C", workspace.tree, *kernel.make_flags]
        status, output = run_and_show(
            [*make, "module", f"KDIR={kernel.headers}", "CFLAGS_yesdev.o=-UYES_HAS_NOSTEAL_OPS"]
        )
    require(status != 0, "the build to fail")
    require_match('"default_pipe_buf_ops"', output)


def apply_patch(linux, name):
    process.run(["patch", "-p1", f"--input={TOP}/tests/long/{name}"], cwd=linux)


def main(host, settings, arguments):
    check_wrong_probe(host, settings)
    with current_linux_tree(host) as linux:
        variables = {"KERNEL_TREE": linux, "GUEST_NAME": NAME}

        apply_patch(linux, "export-default-ops.patch")
        status, output = run_and_show(["scripts/vm/run", "true"], **variables)
        require(status != 0, "the module not to load")
        require_match("Operation not supported", output)
        require_match("may let pipes steal our pages", output)

        apply_patch(linux, "remove-stealing.patch")
        environment = process.environment_with(**variables)
        return process.status_of([TOP / "scripts/vm/test", "--kernel"], env=environment)


run_script(main)
