# SPDX-License-Identifier: GPL-2.0-only
"""make lint: the linters on all code, and then the type checkers on the source alone."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from yesvm import TOP, process
from yesvm.host import Host
from yesvm.linux_source import provide_kselftest
from yesvm.messages import say
from yesvm.settings import Settings
from yesvm.workspace import Workspace, build_module, build_programs, open_workspace

TOOLS = ("git", "perl", "shellcheck", "sparse", "mandoc", "musl-gcc", "/usr/include/liburing.h")
# Debian 12 has no ruff, so these come from pip, into the cache.
PYTHON_LINTERS = ("ruff==0.14.0", "mypy==1.18.2")
# This is checkpatch's advice to use what only the kernel has, such as u64, BIT(), __printf() and
# READ_ONCE(), and never to return ENOSYS, which a program only ever receives.
KERNEL_ONLY_ADVICE = (
    "PREFER_KERNEL_TYPES,BIT_MACRO,PREFER_DEFINED_ATTRIBUTE_MACRO,ARRAY_SIZE,VOLATILE,ENOSYS"
)
SHELL_SCRIPT = re.compile(rb"^(#!/bin/(ba)?sh|# shellcheck shell=)", re.MULTILINE)


def project_files(*patterns: str) -> list[str]:
    """Includes the files that are not yet in git."""
    query = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns]
    names = process.output_of(["git", "-C", TOP, *query]).split("\0")
    return [name for name in names if (TOP / name).is_file()]


def run_checkpatch(workspace: Workspace) -> None:
    say("checkpatch")
    script = provide_kselftest(workspace.host, workspace.settings) / "scripts/checkpatch.pl"
    checkpatch = [str(script), "--strict", "--no-tree", "--no-summary", "--terse", "--show-types"]
    commands = [[*checkpatch, "--file", *project_files("yesdev*.[ch]")]]
    user_space = project_files("*/*.[ch]")
    jobs = process.cpu_count()
    for job in range(min(jobs, len(user_space))):
        commands.append(
            [*checkpatch, "--ignore", KERNEL_ONLY_ADVICE, "--file", *user_space[job::jobs]]
        )
    # checkpatch leaves files where it runs, so it runs in the copy.
    with ThreadPoolExecutor(jobs) as executor:
        runs = [executor.submit(process.run, command, cwd=workspace.tree) for command in commands]
    for run in runs:
        run.result()


def run_shellcheck() -> None:
    say("shellcheck")
    scripts = [
        name for name in project_files(":!*.py") if SHELL_SCRIPT.search((TOP / name).read_bytes())
    ]
    process.run(["shellcheck", *scripts], cwd=TOP)


def provide_python_linters(host: Host) -> Path:
    """Returns the folder of the programs."""

    def fill(folder: Path) -> None:
        say("Fetching ruff and mypy")
        host.need("/usr/share/python-wheels")
        process.run_quietly(["python3", "-m", "venv", folder])
        process.run_quietly([folder / "bin/pip", "install", *PYTHON_LINTERS])

    return host.cached("linters/" + "-".join(PYTHON_LINTERS).replace("==", "-"), fill) / "bin"


def check_python(workspace: Workspace) -> None:
    programs = provide_python_linters(workspace.host)
    files = project_files("*.py")
    say("ruff")
    process.run([programs / "ruff", "check", "--quiet", "--no-cache", *files], cwd=TOP)
    process.run([programs / "ruff", "format", "--quiet", "--no-cache", "--diff", *files], cwd=TOP)
    say("mypy")
    options = ["--strict", "--python-version=3.11", f"--cache-dir={workspace.folder}/mypy"]
    sources = ["yesvm", "write_figures.py", "../examples"]
    process.run([programs / "mypy", *options, "--no-error-summary", *sources], cwd=TOP / "scripts")


def check_builds(workspace: Workspace) -> None:
    say("sparse and the compiler's warnings")
    build_module(workspace, "C=2", "CF=-Wsparse-error")
    build_programs(workspace, "all", "paths/paths", "scenarios/server")

    say("a C library that is not glibc")
    build_programs(workspace, "-B", "CC=musl-gcc", "CFLAGS=-Werror")
    build_programs(workspace, "clean")

    say("a kernel that has no MODULE_VERSION")
    header = workspace.folder / "no-version.h"
    header.write_text("#include <linux/module.h>\n#undef MODULE_VERSION\n")
    build_module(workspace, f"KCFLAGS=-Werror -include {header}")


def main(host: Host, settings: Settings, arguments: list[str]) -> int:
    with open_workspace(host, settings, name="lint", tools=TOOLS) as workspace:
        run_checkpatch(workspace)
        run_shellcheck()
        say("mandoc")
        process.run(["mandoc", "-Tlint", "-Wwarning", *project_files("*.[1-8]")], cwd=TOP)
        check_python(workspace)
        check_builds(workspace)
    return 0
