# SPDX-License-Identifier: GPL-2.0-only
"""The third stage: building a copy of the project for the kernel, in build/NAME/tree."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, process
from yesvm.choose import choose_kernel
from yesvm.files import locked, remove
from yesvm.host import Host
from yesvm.kernel import Kernel, provide_kernel
from yesvm.linux_source import provide_kselftest
from yesvm.messages import Failure, say
from yesvm.settings import Settings
from yesvm.userland import Userland, provide_userland

BUILD_TOOLS = ("make", "gcc", "ar", "readelf", "/usr/include/stdio.h", "rsync", "xz")
PROGRAMS = ("yes", "yesbench", "yescheck", "yesfeed")


@dataclass(frozen=True)
class Workspace:
    host: Host
    settings: Settings
    kernel: Kernel
    userland: Userland
    folder: Path

    @property
    def tree(self) -> Path:
        return self.folder / "tree"


def copy_project(tree: Path) -> None:
    """A file that has not changed keeps its modification time, and so is not built again."""
    filters = ["--exclude=.git", "--filter=:- .gitignore"]
    process.run(["rsync", "-rlpc", "--delete", *filters, f"{TOP}/", tree])


@contextmanager
def open_workspace(
    host: Host,
    settings: Settings,
    *,
    name: str = "",
    tools: Sequence[str] = (),
    with_modules: bool = False,
) -> Iterator[Workspace]:
    """Provides the host's tools, the kernel and a copy of the project, and builds nothing yet.

    Pack the guest within the "with" block, and boot it afterwards. provide_kernel() says why.
    """
    if any(character.isspace() for character in f"{TOP}{host.cache}"):
        raise Failure(
            f"kbuild cannot build in a path that has a space: '{TOP}', "
            f"with the cache '{host.cache}'",
            "Move the clone, or set YESDEV_CACHE.",
        )
    choice = choose_kernel(settings.kernel, host.suite)
    host.need(*BUILD_TOOLS, *tools)
    folder = TOP / "build" / (name or settings.guest.name or choice.name)

    with provide_kernel(host, choice, with_modules or bool(settings.guest.modules)) as kernel:
        # What was built against another kernel's headers is of no use.
        link = folder / "headers"
        if not link.is_symlink() or link.readlink() != kernel.headers:
            remove(folder)
            folder.mkdir(parents=True)
            link.symlink_to(kernel.headers)
        workspace = Workspace(
            host, settings, kernel, provide_userland(host, choice.userland), folder
        )
        copy_project(workspace.tree)
        yield workspace


def make(folder: Path, *arguments: str, prefix: process.Words = ()) -> None:
    command = [*prefix, "make", "-s", f"-j{process.cpu_count()}", "-C", folder, *arguments]
    process.run(command, env=process.clean_environment())


def make_for_kernel(kernel: Kernel, tree: Path, *arguments: str) -> None:
    """Runs make in a copy of any revision of the project."""
    make(tree, f"KDIR={kernel.headers}", *kernel.make_flags, *arguments, prefix=kernel.make_prefix)


def build_module(workspace: Workspace, *arguments: str) -> None:
    make_for_kernel(
        workspace.kernel, workspace.tree, "module", "W=1", "KCFLAGS=-Werror", *arguments
    )


def build_programs(workspace: Workspace, *arguments: str, tree: Path | None = None) -> None:
    folder = (tree or workspace.tree) / "userspace"
    make(folder, f"CC={workspace.userland.program_compiler}", "CFLAGS=-O2 -g -Werror", *arguments)


def build_tests(workspace: Workspace, *arguments: str, tree: Path | None = None) -> None:
    options = [
        f"KERNEL_SOURCE={provide_kselftest(workspace.host, workspace.settings)}",
        f"CC={workspace.userland.test_compiler}",
        "USERCFLAGS=-Werror",
    ]
    # The guest has the sanitizers' libraries for the host's architecture alone.
    if workspace.userland.is_foreign:
        options.append("SANITIZE=")
    folder = (tree or workspace.tree) / "tests"
    process.run_quietly(
        ["make", "-s", f"-j{process.cpu_count()}", "-C", folder, *options, *arguments],
        env=process.clean_environment(),
    )


def build_user_space(workspace: Workspace, test_goal: str = "") -> None:
    """Builds the programs, and that goal of tests/Makefile if one is given.

    They do not depend on the kernel, so all workspaces share one build, and each gets a copy.
    """
    shared = TOP / "build" / f"programs-{workspace.userland.name}"
    tree = shared / "tree"
    products = [f"userspace/{name}" for name in PROGRAMS]
    with locked(shared / "lock"):
        copy_project(tree)
        build_programs(workspace, tree=tree)
        if test_goal:
            build_tests(workspace, test_goal, tree=tree)
            products.append("build")
        options = ["--archive", "--relative", "--delete", "--exclude=*.o"]
        process.run(["rsync", *options, *products, workspace.tree], cwd=tree)


def build_all(workspace: Workspace, test_goal: str = "") -> None:
    say(f"Building for {workspace.kernel.choice.name}")
    build_module(workspace)
    build_user_space(workspace, test_goal)


def extract_revision(commit: str, folder: Path) -> None:
    """Fills a new folder with that commit of the project."""
    folder.mkdir(parents=True)
    process.run_pipeline(["git", "-C", TOP, "archive", commit], ["tar", "-x", "-C", folder])
