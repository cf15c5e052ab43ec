# SPDX-License-Identifier: GPL-2.0-only
"""With KASAN=1 and GDB=1, a tree's guest waits for gdb, and stops at a line of its source.

It then reports a planted read past the end of a pipe's ring.
"""

import time

from long_runs import SMALL_KERNEL, edit_function, linux_tree, require, require_match
from yesvm import TOP, process
from yesvm.entry import run_script
from yesvm.files import remove

FOLDER = TOP / "build/debug-tree"
CONFIG = FOLDER.with_suffix(".config")
LOG = FOLDER.with_suffix(".log")


def stop_in_do_tee(command):
    while not (FOLDER / "gdb").is_socket():
        require(command.poll() is None, "the guest to wait for gdb")
        time.sleep(1)
    steps = [f"target remote {FOLDER}/gdb", "hbreak do_tee", "continue", "delete", "detach"]
    options = [f"--eval-command={step}" for step in steps]
    output = process.output_of(["gdb", "-batch", FOLDER / "vmlinux", *options])
    require_match("do_tee .* at .*fs/splice.c", output)


def main(host, settings, arguments):
    host.need("gdb")
    FOLDER.parent.mkdir(exist_ok=True)
    remove(FOLDER / "gdb")
    CONFIG.write_text(SMALL_KERNEL)
    with linux_tree(host) as linux, LOG.open("wb") as log:
        overrun = "s/^{/{ READ_ONCE(ipipe->bufs[ipipe->ring_size].len);/"
        edit_function(linux / "fs/splice.c", "link_pipe", overrun)
        environment = process.environment_with(
            KERNEL_TREE=linux,
            KERNEL_CONFIG=CONFIG,
            KASAN="1",
            GDB="1",
            GUEST_NAME=FOLDER.name,
            CHAINS="0",
        )
        with process.start([TOP / "scripts/paths"], env=environment, stdout=log) as command:
            stop_in_do_tee(command)
    require(command.returncode == 1, "the kernel to be called wrong")
    require_match("BUG: KASAN: slab-out-of-bounds", LOG.read_text(errors="replace"))
    require_match("FAILED: crashed", LOG.read_text(errors="replace"))
    return 0


run_script(main)
