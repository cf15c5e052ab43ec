# SPDX-License-Identifier: GPL-2.0-only
"""A comparison finds a tee() that copies, and 60 planted instructions in pipe_write.

The tree has been built in. Our programs are right on its kernel.
"""

import json

from long_runs import (
    edit_function,
    linux_tree,
    own_comparison,
    require,
    require_match,
    run_and_show,
)
from yesvm import TOP, kbuild, process
from yesvm.entry import run_script

PLANTED_INSTRUCTIONS = 60
SMALL_OPERATION = "16 bytes in a pipe"
PATCHED = TOP / "build/patched"


def compare_with_copying_tee(host, linux):
    script = f"""
        patch -d ~/linux -p1 <examples/tee-copies.patch
        touch {PATCHED}
        make compare OLD=~/linux@HEAD NEW=~/linux
    """
    # A variable that kbuild obeys must not make us write in the user's tree.
    status, output = run_and_show(
        ["bash", "-exc", script],
        HOME=linux.parent,
        YESDEV_CACHE=host.cache,
        KCONFIG_CONFIG=linux / ".config",
    )
    require(status != 0, "a kernel that copies to fail")
    require_match(r"^  tee: 100% by reference, and now 0% .*(\n.*){1,9}called by do_tee", output)
    require_match(rf"^{SMALL_OPERATION} .* COSTS MORE\n    pipe_write \+", output)
    written = process.output_of(["find", f"{linux}/", "-newer", PATCHED])
    require(not written, f"nothing to be written in the tree, but found: {written}")


def check_saved_comparison():
    saved = json.loads((TOP / "build/compare/comparison.json").read_text())
    require(saved["version"] == 1, "version 1")
    worse = [path["name"] for path in saved["paths"] if path["worse"]]
    require(worse == ["tee", "io_uring tee"], f"only tee to be worse, and not {worse}")
    operation = next(row for row in saved["operations"] if row["name"] == SMALL_OPERATION)
    gain = operation["new"] - operation["old"]
    require(abs(gain - PLANTED_INSTRUCTIONS) < 8, f"the planted gain, and not {gain}")


def check_other_commands(host, linux):
    status, output = run_and_show(["scripts/paths"], KERNEL_TREE=linux)
    require(status == 1, "scripts/paths to fail")
    require_match("^tee .* IT COPIES", output)

    host.need("pv")
    environment = process.environment_with(KERNEL_TREE=linux, GUEST_PROGRAMS="pv")
    tests = ["build/yes/arguments_test", "build/feed/length_test", "tests/check/storage_test.sh"]
    for command in (
        ["tests/long/ftrace"],
        ["scripts/vm/test", *tests],
        ["scripts/vm/run", "tests/long/own-kernel-guest"],
    ):
        process.run(command, cwd=TOP, env=environment)


def main(host, settings, arguments):
    host.need(*kbuild.TOOLS)
    PATCHED.parent.mkdir(exist_ok=True)
    with linux_tree(host) as linux:
        process.run_quietly(
            ["make", f"-j{process.cpu_count()}", "tinyconfig", "scripts"], cwd=linux
        )
        nops = f's/^{{/{{ asm volatile(".rept {PLANTED_INSTRUCTIONS}; nop; .endr");/'
        edit_function(linux / "fs/pipe.c", "pipe_write", nops)
        with own_comparison():
            compare_with_copying_tee(host, linux)
            check_saved_comparison()
        check_other_commands(host, linux)
    return 0


run_script(main)
