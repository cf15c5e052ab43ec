# SPDX-License-Identifier: GPL-2.0-only
"""The build and a staged install give the same files with GNU's, uutils' and busybox's tools."""

import os

from long_runs import require
from yesvm import process
from yesvm.debian import open_archive
from yesvm.entry import run_script
from yesvm.files import empty_folder
from yesvm.messages import say
from yesvm.workspace import open_workspace

UUTILS_TOOLS = ("cat", "chmod", "cp", "echo", "install", "ln", "mkdir", "mv", "rm")


def link_tools(host, folder):
    """Returns three folders, each of which can go first on PATH."""

    def unpack(root):
        with open_archive(host, host.suite, "amd64") as archive:
            archive.unpack(archive.with_dependencies("rust-coreutils"), root)
        # Debian 12's busybox has no install.
        with open_archive(host, "trixie", "amd64") as archive:
            archive.unpack(["busybox-static"], root)

    programs = host.cached("coreutils", unpack) / "usr/bin"
    gnu, uutils, busybox = (empty_folder(folder / name) for name in ("gnu", "uutils", "busybox"))
    for tool in UUTILS_TOOLS:
        (uutils / tool).symlink_to(programs / "coreutils")
    process.run([programs / "busybox", "--install", "-s", busybox])
    # Its ar cannot make an archive, and is no part of coreutils.
    (busybox / "ar").unlink(missing_ok=True)
    require((busybox / "install").exists(), "busybox to have an install")
    version = process.output_of([uutils / "install", "--version"])
    require("GNU" not in version, "uutils to have an install of its own")
    return gnu, uutils, busybox


def install_and_list(tree, tools):
    say(f"With the tools of {tools.name}")
    stage = tools / "a stage"
    environment = process.environment_with(PATH=f"{tools}:{os.environ['PATH']}")
    make = ["make", "-s", f"-j{process.cpu_count()}", "CFLAGS=-O0", f"DESTDIR={stage}"]

    process.run([*make, "clean"], cwd=tree, env=environment)
    process.run([*make, "install"], cwd=tree, env=environment)
    files = set(process.output_of(["find", stage, "-printf", r"%P %M %l\n"]).splitlines())
    at_boot = (stage / "etc/modules-load.d/yesdev.conf").read_text()
    require(at_boot == "yesdev\n", "the module to be loaded at boot")
    process.run([*make, "uninstall"], cwd=tree, env=environment)
    require(not process.output_of(["find", stage, "!", "-type", "d"]), "no file to be left")
    return files


def main(host, settings, arguments):
    with open_workspace(host, settings, name="coreutils") as workspace:
        gnu, *others = link_tools(host, workspace.folder)
    expected = install_and_list(workspace.tree, gnu)
    for tools in others:
        difference = install_and_list(workspace.tree, tools) ^ expected
        require(not difference, f"the same files as with GNU's tools, but not {difference}")
    return 0


run_script(main)
