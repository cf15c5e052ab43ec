# SPDX-License-Identifier: GPL-2.0-only
"""Saying which source, compiler and configuration a side has, in words that name no local path."""

from yesvm import kconfig, process
from yesvm.choose import DebianPackage, DebianSource, UserTree, find_commit
from yesvm.compare.comparison import Side
from yesvm.compare.request import RequestedSide
from yesvm.kernel import Kernel, release_of
from yesvm.user_tree import GIT

COMMIT_DIGITS = 12


def describe_tree(tree: UserTree) -> str:
    commit = tree.commit or (tree.folder / ".git").exists() and find_commit(tree.folder, "HEAD")
    if not commit:
        return "a tree that is not in git"
    query = ["log", "-1", f"--abbrev={COMMIT_DIGITS}", '--format=commit %h ("%s")', commit]
    described = process.output_of([*GIT, "-C", tree.folder, *query])
    return described if tree.commit else f"the working tree at {described}"


def describe_configuration(tree: UserTree, kernel: Kernel) -> str:
    text = "yesdev's small one for x86-64"
    if tree.kasan:
        text += ", with KASAN"
    if tree.config:
        wanted = kconfig.parse_options(kconfig.read_user_fragment(tree.config))
        dropped = kconfig.find_dropped(wanted, kernel.headers)
        for option in (f"{name}={value}" for name, value in wanted.items()):
            text += f", {'without' if option in dropped else 'with'} {option}"
    return text


def describe_side(side: RequestedSide, kernel: Kernel) -> Side:
    match kernel.choice.origin:
        case UserTree() as tree:
            source, configuration = describe_tree(tree), describe_configuration(tree, kernel)
        case DebianPackage():
            source, configuration = "Debian's package", "Debian's"
        case DebianSource() as origin:
            source, configuration = "Debian's source", f"yesdev's {origin.config} one"
        case _:
            source, configuration = "an image of your own", "unknown"
    if side.commit:
        source += f", with yesdev's commit {side.commit[:COMMIT_DIGITS]}"
    compiler = kconfig.read_options(kernel.headers).get("CONFIG_CC_VERSION_TEXT", "unknown")
    return Side(side.text, release_of(kernel.headers), source, compiler.strip('"'), configuration)
