# SPDX-License-Identifier: GPL-2.0-only
"""Building the user's own kernel tree, without writing anything in it.

kbuild's O= refuses a tree that has been built in, so a copy is built. In the copy, a file that has
not changed keeps its modification time, and so is not compiled again.
"""

import os
from collections.abc import Iterable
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


def stat_files(folder: Path) -> set[str]:
    """Returns "INODE CTIME NAME" for each file. No edit or replacement can leave that the same."""
    query = ["-path", "./.git", "-prune", "-o", "-type", "f", "-printf", r"%i %C@ %P\0"]
    return set(process.output_of(["find", ".", *query], cwd=folder).split("\0")[:-1])


def names_in(entries: set[str]) -> set[str]:
    return {entry.split(" ", 2)[2] for entry in entries}


def write_list(file: Path, items: Iterable[str]) -> Path:
    file.write_bytes(os.fsencode("".join(f"{item}\0" for item in items)))
    return file


def copy_working_files(tree: Path, copy: Path) -> None:
    """A file that is copied gets a new modification time, and any other keeps its own.

    Reading a whole tree takes many seconds. So contents are compared only for the files that have
    been touched, in the tree or in the copy, since the last time.
    """
    record = copy.with_suffix(".compared")
    compared = set(os.fsdecode(record.read_bytes()).split("\0")) if record.exists() else set()
    in_tree = stat_files(tree)

    ignored = list_ignored(tree, copy.with_suffix(".git"))
    rules = write_list(copy.with_suffix(".ignored"), (f"- /{name}" for name in ignored))
    excludes = [f"--exclude={pattern}" for pattern in NEVER_COPIED]
    excludes += ["--from0", f"--exclude-from={rules}"]
    process.run_quietly(["rsync", "-rlp", "--size-only", "--delete", *excludes, f"{tree}/", copy])

    in_copy = stat_files(copy)
    touched = names_in((in_tree | in_copy) - compared) & names_in(in_tree) & names_in(in_copy)
    names = write_list(copy.with_suffix(".touched"), sorted(touched))
    process.run_quietly(["rsync", "-pc", "--from0", f"--files-from={names}", f"{tree}/", copy])
    write_list(record, in_tree | stat_files(copy))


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


def is_configured(build: KernelBuild, options: str, record: Path) -> bool:
    """kbuild would drop an option that one revision lacks, and not restore it for the next."""
    if not record.exists() or record.read_bytes() != os.fsencode(options):
        return False
    changed_rules = ["-name", "Kconfig*", "-newer", str(record), "-print", "-quit"]
    return not process.output_of(["find", build.source, *changed_rules])


def configure(build: KernelBuild, tree: UserTree, user_options: str) -> None:
    fragments = ["base", "modules", "tree"]
    # Our own options come and go with the kernel's version, so most are not required.
    required = {} if tree.may_lack_options else kconfig.parse_options(user_options)
    if tree.kasan:
        fragments.append("kasan")
        required |= {"CONFIG_KASAN": "y", "CONFIG_PROVE_LOCKING": "y"}
    if tree.gdb:
        fragments.append("gdb")
    options = kconfig.our_fragments(*fragments) + user_options

    record = build.output / "configured"
    if not is_configured(build, options, record):
        record.unlink(missing_ok=True)
        build.configure(options)
        record.write_bytes(os.fsencode(options))
    kconfig.require_options(required, build.output)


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
    configure(build, tree, user_options)
    if not build.compile():
        raise Failure(f"{tree.folder} does not build")
    return build
