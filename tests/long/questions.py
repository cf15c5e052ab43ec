# SPDX-License-Identifier: GPL-2.0-only
"""questions.py host|guest: every kind of question, with the CPUs kept busy.

Each is asked TAP_ROUNDS times in a row, by default 100.
"""

import os
import shutil

from yesvm import TOP, process
from yesvm.entry import run_script
from yesvm.files import empty_folder
from yesvm.initramfs import Contents
from yesvm.messages import Failure
from yesvm.qemu import boot
from yesvm.testing import machine_for_tests, open_test_workspace, pack_with_test_programs
from yesvm.workspace import build_all

# The tests spend most of their time asleep, so many run at once. In an emulated guest they sleep
# less, and so many would run into their own time limits.
JOBS_ON_HOST = 50
JOBS_IN_GUEST = 8
PROGRAMS = ("apt-get", "less", "nano", "ssh-keygen", "unzip", "zip")
PROGRAMS_ALREADY_INSTALLED = ("cp", "gzip", "more", "python3", "rm", "script")
PROGRAMS_IN_SBIN = ("cryptsetup", "fdisk", "mke2fs")


def under_load(jobs):
    rounds = os.environ.get("TAP_ROUNDS", "100")
    return ["env", f"TAP_ROUNDS={rounds}", f"TAP_JOBS={jobs}", "tests/long/under-load"]


def fill_home(home):
    for name in PROGRAMS_IN_SBIN:
        shutil.copy(shutil.which(name), home)
    (home / ".terminfo/x").mkdir(parents=True)
    shutil.copy("/lib/terminfo/x/xterm-256color", home / ".terminfo/x")
    query = "import sysconfig; print(sysconfig.get_path('stdlib'))"
    library = process.output_of(["/usr/bin/python3", "-c", query])
    shutil.copytree(library, home / "lib" / os.path.basename(library), symlinks=True)


def run_in_guest(host, settings):
    name = f"questions-{settings.kernel.name or 'default'}"
    tools = [*PROGRAMS, *PROGRAMS_IN_SBIN, "/usr/bin/python3"]
    command = ["HOME=/root", "PYTHONHOME=/root", "PATH=/root:/usr/bin:/applets"]
    command += ["bash", "-c", 'echo root:x:0:0::/root:/bin/sh >/etc/passwd; "$@"', "-"]
    command += [*under_load(JOBS_IN_GUEST), "tests/run", "--questions"]
    with open_test_workspace(host, settings, name=name, tools=tools) as workspace:
        build_all(workspace, "all")
        home = empty_folder(workspace.folder / "home")
        fill_home(home)
        contents = Contents(command, [*PROGRAMS, *PROGRAMS_ALREADY_INSTALLED], home)
        guest = pack_with_test_programs(workspace, contents)
    return boot(host, guest, machine_for_tests(settings, time_limit=7200))


def main(host, settings, arguments):
    if arguments == ["guest"]:
        return run_in_guest(host, settings)
    if arguments == ["host"]:
        command = [*under_load(JOBS_ON_HOST), "scripts/test-host", "--questions"]
        return process.status_of(command, cwd=TOP)
    raise Failure("give host or guest")


run_script(main)
