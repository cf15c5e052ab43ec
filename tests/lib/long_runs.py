# SPDX-License-Identifier: GPL-2.0-only
"""What the long tests share. Each is a script that scripts/python runs."""

import re
import subprocess
import sys
from contextlib import contextmanager

from yesvm import TOP, process
from yesvm.files import locked
from yesvm.linux_source import (
    ARCHIVE_NAME,
    extract_source,
    fetch_source_archive,
    provide_debian_source,
)
from yesvm.messages import Failure

# The commits against which the tests check upgrades, the oldest first: 0.1.0, 1.0.0 and 1.1.0.
RELEASES = ("f749dcc", "deea118", "2c055ad")
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "gc.auto=0")
# A test that does not use these leaves them out of its kernel, since they are slow to build.
SMALL_KERNEL = "".join(f"CONFIG_{name}=n\n" for name in ("BLOCK", "FTRACE", "NETDEVICES", "TLS"))


def require(condition, description):
    if not condition:
        raise Failure(f"expected {description}")


def require_match(pattern, text):
    match = re.search(pattern, text, re.MULTILINE)
    require(match, f"the output to match '{pattern}'")
    print(f"found: {match[0]}", flush=True)


def run_and_show(command, cwd=TOP, **variables):
    """Returns the command's status and all that it printed, and prints that too."""
    environment = process.environment_with(**variables)
    status, output = process.capture(command, cwd=cwd, env=environment, stderr=subprocess.STDOUT)
    sys.stdout.buffer.write(output)
    sys.stdout.flush()
    return status, output.decode(errors="replace")


def edit(file, sed_script):
    """Plants a change in a file. The test fails if the change no longer fits."""
    before = file.read_bytes()
    process.run(["sed", "-i", sed_script, file])
    require(file.read_bytes() != before, f"'{sed_script}' to change {file.name}")


def edit_function(file, function, sed_command):
    edit(file, rf"/^\([a-z].*[ *]\)\?{function}(/,/^}}/ {{ {sed_command}" "\n}")


def append(file, text):
    with file.open("a") as output:
        output.write(text)


def commit_source(archive, folder):
    linux = folder / "linux"
    extract_source(archive, linux)
    for step in (
        ["init"],
        ["-c", "core.compression=0", "add", "--all", "--force"],
        ["commit", "--quiet", "--message=base"],
        ["tag", "base"],
    ):
        process.run_quietly([*GIT, *step], cwd=linux)


@contextmanager
def linux_tree(host, name="git", fill=None):
    """Lends a Linux tree in git, as it was unpacked. The tests share it, and so share one build.

    A test that needs another version gives a name, and a function that calls commit_source().
    """

    def fill_with_default(folder):
        commit_source(provide_debian_source(host) / ARCHIVE_NAME, folder)

    host.need("git", "patch")
    folder = host.cached(f"trees/{name}", fill or fill_with_default)
    linux = folder / "linux"
    with locked(folder / "linux.lock"):
        # An interrupted test may have left edits, or a bisection.
        for step in (
            ["reset", "--hard"],
            ["bisect", "reset"],
            ["checkout", "--force", "--detach", "base"],
            ["clean", "-fdx"],
        ):
            process.run_quietly(["git", *step], cwd=linux)
        yield linux


def current_linux_tree(host):
    """Lends a tree of the newest Linux that Debian has."""

    def fill(folder):
        archive = fetch_source_archive(host, "trixie-backports", "linux-source-7.3", folder)
        commit_source(archive, folder)
        archive.unlink()

    return linux_tree(host, "git-7.3", fill)


def own_comparison():
    """Every comparison saves its results in one folder. Hold this until you have read them."""
    return locked(TOP / "build/compare-tests.lock")
