# SPDX-License-Identifier: GPL-2.0-only
"""Comparing revisions of the newest tree that Debian has, as docs/experiments.md does."""

import json
import re
import tempfile
from pathlib import Path

from long_runs import (
    append,
    current_linux_tree,
    edit_function,
    own_comparison,
    require,
    require_match,
    run_and_show,
)
from yesvm import TOP, process
from yesvm.entry import run_script

MANUAL = TOP / "docs/experiments.md"


def compare(linux, expected_status, **variables):
    status, output = run_and_show(["scripts/compare", f"{linux}@HEAD", linux], **variables)
    require(status == expected_status, f"the status {expected_status}, and not {status}")
    return output


def check_tree_with_itself(linux):
    output = compare(linux, 0)
    require_match("^Behaviour is the same; [1-9]", output)
    require_match("^The patch changes no code", output)
    report = output[output.index("old: Linux") :]
    require(str(linux) not in report, "no local path in the report")
    saved = json.loads((TOP / "build/compare/comparison.json").read_text())
    outcomes = {path["new"]["outcome"] for path in saved["paths"]}
    require(outcomes == {"intact"}, f"every path to be tried, and not {outcomes}")


def check_worked_example(host, linux):
    """Each block of commands prints the lines that follow it, apart from their numbers."""
    section = MANUAL.read_text().split("\n## ")[1]
    steps = re.findall(r"```sh\n(.*?)```.*?```text\n(.*?)```", section, re.DOTALL)
    require(len(steps) == 3, "three steps in the example")
    for (commands, expected), is_good in zip(steps, (False, False, True), strict=True):
        status, output = run_and_show(
            ["bash", "-ec", commands], HOME=linux.parent, YESDEV_CACHE=host.cache
        )
        require((status == 0) == is_good, f"another status than {status}")
        for line in filter(None, expected.splitlines()):
            words = (re.sub(r"(?<!\w)[0-9]+", "[0-9]+", re.escape(word)) for word in line.split())
            require_match(" +".join(words), output)
    require_match("results .* are reused", output)


def check_patch_that_never_runs(linux):
    # Only a race between two opens reaches this line.
    edit_function(
        linux / "fs/pipe.c", "fifo_open", "s/inode->i_pipe->files++/++inode->i_pipe->files/"
    )
    output = compare(linux, 125)
    require_match(r"^  not executed:\n    fs/pipe.c:\d+  \+\+inode", output)
    require_match("none of the patch's code is known to have run", output)


def check_option_that_only_new_has(linux):
    append(linux / "fs/Kconfig", '\nconfig PIPE_TRIAL\n\tbool "Trial"\n')
    guarded = (
        r"s/^\tcase F_GETPIPE_SZ:/&\n#ifdef CONFIG_PIPE_TRIAL\n\t\tret = -EIO;\n\t\tbreak;\n#endif/"
    )
    edit_function(linux / "fs/pipe.c", "pipe_fcntl", guarded)
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "trial")
        config.write_text("CONFIG_PIPE_TRIAL=y\n")
        output = compare(linux, 1, KERNEL_CONFIG=config, SCENARIOS="100")
    require_match("^old configuration: .* without CONFIG_PIPE_TRIAL=y", output)
    require_match("F_GETPIPE_SZ.* is EIO", output)


def main(host, settings, arguments):
    with current_linux_tree(host) as linux, own_comparison():
        check_tree_with_itself(linux)
        check_worked_example(host, linux)
        for check in (check_patch_that_never_runs, check_option_that_only_new_has):
            process.run(["git", "checkout", "--quiet", "."], cwd=linux)
            check(linux)
    return 0


run_script(main)
