# SPDX-License-Identifier: GPL-2.0-only
"""Building the user's own kernel tree, without writing anything in it.

kbuild's O= refuses a tree that has been built in, so a copy is built. In the copy, a file that has
not changed keeps its modification time, and so is not compiled again.
"""

import os
from pathlib import Path

from yesvm import kbuild, kconfig, process
from yesvm.choose import UserTree
from yesvm.kbuild import KernelBuild
from yesvm.messages import Failure, say

# These are the hidden files at the top, and the main products of a build, since some trees have no
# .gitignore.
NEVER_COPIED = ("/.*", "*.o", ".*.cmd", "/include/config", "include/generated")
# The .gitignore of Debian's source names everything at the top level, so that is overruled.
NEVER_IGNORED = ("/*/", "/Kbuild", "/Kconfig", "/Makefile")
# A file system monitor would write in the user's repository.
GIT = ("git", "-c", "core.fsmonitor=false")


def list_ignored(tree: Path, spare_repository: Path) -> list[str]:
    """Asks git, because rsync does not know that a rule with "!" keeps a file."""
    repository = tree / ".git"
    if not repository.exists():
        repository = spare_repository
        process.run(["git", "init", "--quiet", "--bare", repository])
    query = ["ls-files", "-z", "--others", "--ignored", "--directory"]
    query += ["--exclude-per-directory=.gitignore"]
    query += [f"--exclude=!{pattern}" for pattern in NEVER_IGNORED]
    names = process.output_of([*GIT, f"--git-dir={repository}", "--work-tree=.", *query], cwd=tree)
    return names.split("\0")[:-1]


def copy_working_files(tree: Path, copy: Path) -> None:
    ignored = list_ignored(tree, copy.with_suffix(".git"))
    rules = copy.with_suffix(".ignored")
    rules.write_bytes(os.fsencode("".join(f"- /{name}\0" for name in ignored)))
    excludes = [f"--exclude={pattern}" for pattern in NEVER_COPIED]
    excludes += ["--from0", f"--exclude-from={rules}"]
    process.run_quietly(["rsync", "-rlpc", "--delete", *excludes, f"{tree}/", copy])


def copy_commit(tree: Path, commit: str, copy: Path) -> None:
    repository = process.output_of(["git", "-C", tree, "rev-parse", "--absolute-git-dir"])
    git = [*GIT, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"]
    git += [f"--git-dir={repository}", "--work-tree=."]
    environment = process.environment_with(GIT_INDEX_FILE=copy.with_suffix(".index"))
    for step in (
        ["read-tree", "--reset", commit],
        ["update-index", "-q", "--refresh"],
        ["checkout-index", "--all", "--force", "--index"],
        ["clean", "-fdxq"],
    ):
        process.run_quietly([*git, *step], cwd=copy, env=environment)


def configure_if_changed(build: KernelBuild, tree: UserTree, user_options: str) -> None:
    fragments = ["base", "modules", "tree"]
    # Our own options come and go with the kernel's version, so most are not required.
    required = kconfig.parse_options(user_options)
    if tree.kasan:
        fragments.append("kasan")
        required |= {"CONFIG_KASAN": "y", "CONFIG_PROVE_LOCKING": "y"}
    if tree.gdb:
        fragments.append("gdb")
    options = kconfig.our_fragments(*fragments) + user_options

    record = build.output / "configured"
    if record.exists() and record.read_bytes() == os.fsencode(options):
        return
    record.unlink(missing_ok=True)
    build.configure(options)
    kconfig.require_options(required, build.output)
    record.write_bytes(os.fsencode(options))


def build_tree(tree: UserTree, user_options: str, folder: Path) -> KernelBuild:
    """Builds in a folder that all revisions of the tree share. The caller holds its lock."""
    output = "out"
    if tree.kasan:
        output += "-kasan"
    if tree.gdb:
        output += "-gdb"
    build = KernelBuild(folder / "linux", folder / output)
    build.source.mkdir(parents=True, exist_ok=True)
    build.output.mkdir(exist_ok=True)

    if (build.output / kbuild.IMAGE).exists():
        say(f"Building {tree.folder}")
    else:
        say(f"Building {tree.folder}; this first build takes some minutes")
    if tree.commit:
        copy_commit(tree.folder, tree.commit, build.source)
    else:
        copy_working_files(tree.folder, build.source)
    configure_if_changed(build, tree, user_options)
    if not build.compile():
        raise Failure(f"{tree.folder} does not build")
    return build
