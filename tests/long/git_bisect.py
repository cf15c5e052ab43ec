# SPDX-License-Identifier: GPL-2.0-only
"""git bisect run takes scripts/paths as it is.

Of ten commits the seventh is wrong, and the fifth, which is tried first, does not build.
"""

from long_runs import GIT, append, edit, edit_function, linux_tree, require_match
from yesvm import TOP, process
from yesvm.entry import run_script


def commit_changes(linux):
    splice = linux / "fs/splice.c"
    for number in range(1, 11):
        if number == 5:
            append(splice, "int broken(void) { return undeclared; }\n")
        elif number == 6:
            edit(splice, "$d")
        elif number == 7:
            edit_function(splice, "splice_pipe_to_pipe", "/ibuf->offset += len/d")
        else:
            append(linux / "fs/pipe.c", f"/* {number} */\n")
        process.run([*GIT, "commit", "--quiet", "--all", f"--message=Change {number}"], cwd=linux)


def main(host, settings, arguments):
    with linux_tree(host) as linux:
        commit_changes(linux)
        process.run(["git", "bisect", "start", "HEAD", "base"], cwd=linux)
        environment = process.environment_with(KERNEL_TREE=".", GUEST_NAME="bisect")
        process.run(["git", "bisect", "run", TOP / "scripts/paths"], cwd=linux, env=environment)
        log = process.output_of(["git", "bisect", "log"], cwd=linux)
    require_match("^# first bad commit: .* Change 7$", log)
    require_match("^# skip: .* Change 5$", log)
    return 0


run_script(main)
