# SPDX-License-Identifier: GPL-2.0-only
"""Configuration files, copying the user's tree, and the cache."""

import contextlib
import io
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from yesvm import kbuild, kconfig, peers, user_tree
from yesvm.choose import UserTree
from yesvm.debian import sources_for
from yesvm.host import Host
from yesvm.messages import Failure


class InTemporaryFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.messages = self.enterContext(contextlib.redirect_stderr(io.StringIO()))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path


class UserFragment(InTemporaryFolder):
    def read(self, content):
        return kconfig.parse_options(kconfig.read_user_fragment(self.write("my", content)))

    def test_means_the_same_however_it_was_saved(self):
        for content in (
            b"CONFIG_A=y\n# CONFIG_B is not set\n",
            b"\xef\xbb\xbfCONFIG_A=y \r\n\r\n  # CONFIG_B is not set",
            b"# caf\xe9\rCONFIG_A=y\rCONFIG_B=n\r",
        ):
            self.assertEqual(self.read(content), {"CONFIG_A": "y", "CONFIG_B": "n"})

    def test_utf16_is_named(self):
        with self.assertRaisesRegex(Failure, "is not plain text; save it as UTF-8"):
            self.read("CONFIG_A=y".encode("utf-16"))

    def test_typo_is_named(self):
        with self.assertRaisesRegex(Failure, "not CONFIG_NAME=VALUE: KASAN=y"):
            self.read(b"KASAN=y")

    def test_dropped_options_are_named(self):
        self.write(".config", b"CONFIG_A=m\nCONFIG_D=y\n")
        wanted = {"CONFIG_A": "y", "CONFIG_B": "y", "CONFIG_C": "n", "CONFIG_D": "y"}
        with self.assertRaisesRegex(Failure, "dropped: CONFIG_A=y CONFIG_B=y\n"):
            kconfig.require_options(wanted, self.folder)


class BuildUserTree(InTemporaryFolder):
    def test_copy_has_the_sources_and_no_products(self):
        self.write("linux/.gitignore", b"*.bc\n!kept.bc\n")
        for name in ("Makefile", "fs/pipe.c", "fs/pipe.o", "fs/made.bc", "fs/kept.bc", ".config"):
            self.write(f"linux/{name}", b"")
        copy = self.folder / "copy"
        user_tree.copy_working_files(self.folder / "linux", copy)
        names = {str(path.relative_to(copy)) for path in copy.rglob("*") if path.is_file()}
        self.assertEqual(names, {"Makefile", "fs/pipe.c", "fs/kept.bc"})

    def test_copy_follows_an_edit_that_keeps_the_size_and_the_time(self):
        tree, copy = self.folder / "linux", self.folder / "copy"
        files = [self.write(f"linux/fs/{name}.c", b"old") for name in ("edited", "same", "lost")]
        user_tree.copy_working_files(tree, copy)
        before = files[0].stat()
        files[0].write_bytes(b"new")
        os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))
        files[1].write_bytes(b"old")
        os.utime(copy / "fs/same.c", (1, 1))
        # The build of another revision changes the copy.
        (copy / "fs/lost.c").write_bytes(b"bad")
        user_tree.copy_working_files(tree, copy)
        self.assertEqual(
            [(copy / "fs" / file.name).read_bytes() for file in files], [b"new", b"old", b"old"]
        )
        self.assertEqual((copy / "fs/same.c").stat().st_mtime, 1)

    def test_other_kconfig_files_need_a_new_configuration(self):
        build = kbuild.KernelBuild(self.folder / "linux", self.folder)
        rules, record = self.write("linux/fs/Kconfig", b""), self.write("configured", b"A")
        os.utime(rules, (1, 1))
        self.assertTrue(user_tree.is_configured(build, "A", record))
        self.assertFalse(user_tree.is_configured(build, "B", record))
        os.utime(record, (0, 0))
        self.assertFalse(user_tree.is_configured(build, "A", record))

    def test_only_the_first_build_is_called_the_first(self):
        self.write("linux/Makefile", b"")
        tree = UserTree(self.folder / "linux", "", None, kasan=False, gdb=False)
        self.enterContext(mock.patch.object(user_tree, "configure"))
        self.enterContext(mock.patch.object(kbuild.KernelBuild, "compile", return_value=True))
        for _ in range(2):
            user_tree.build_tree(tree, "", self.folder / "cache")
            self.write(f"cache/out/{kbuild.IMAGE}", b"")
        first, second = self.messages.getvalue().splitlines()
        self.assertIn("first build", first)
        self.assertNotIn("first", second)

    def test_only_kbuilds_own_lines_count_as_progress(self):
        for line in (b"  CC      fs/pipe.o", b"  CC [M]  fs/ext4/dir.o", b"  OBJCOPY vmlinux.bin"):
            self.assertTrue(kbuild.STEP_LINE.match(line), line)
        for line in (b"fs/pipe.c:1:1: error: x", b"  123 | int X;", b"      |     ^"):
            self.assertFalse(kbuild.STEP_LINE.match(line), line)


class Cache(InTemporaryFolder):
    def test_is_filled_once_and_afresh_after_a_failure(self):
        def fail(folder):
            (folder / "half").touch()
            raise Failure("interrupted")

        host = Host(self.folder, "bookworm", "ask")
        with self.assertRaises(Failure):
            host.cached("peers/one", fail)
        folder = host.cached("peers/one", lambda folder: (folder / "whole").touch())
        host.cached("peers/one", fail)
        self.assertEqual(sorted(os.listdir(folder)), [".complete", "whole"])

    def test_refuses_a_folder_that_distclean_would_miss(self):
        with self.assertRaises(ValueError):
            Host(self.folder, "bookworm", "ask").cached("other", print)

    def test_peer_is_left_out_with_a_reason(self):
        failing = peers.Peer("one", "sh", mock.Mock(side_effect=Failure("no network")))
        self.assertEqual(peers.try_to_fetch(Host(self.folder, "", "ask"), failing), "sh failed")
        reason = peers.try_to_fetch(Host(self.folder, "", "no"), failing)
        self.assertEqual(reason, "YESDEV_INSTALL is 'no'")
        self.assertEqual(failing.fetch.call_count, 1)

    def test_user_is_asked_about_packages_once(self):
        self.enterContext(mock.patch("yesvm.process.output_of", return_value="missing"))
        run = self.enterContext(mock.patch("yesvm.process.run"))
        host = Host(self.folder, "bookworm", "ask")
        host.need("one")
        host.need("two")
        policies = [call.kwargs["env"]["YESDEV_INSTALL"] for call in run.call_args_list]
        self.assertEqual(policies, ["ask", "yes"])


class DebianSources(unittest.TestCase):
    TARGETS = "bookworm-security file:/security\nbookworm file:/main\n"

    def sources(self, suite):
        lines = sources_for(suite, "bookworm", self.TARGETS).splitlines()
        return [" ".join(line.split()[2:4]) for line in lines]

    def test_use_the_hosts_mirrors(self):
        self.assertEqual(
            self.sources("bookworm"), ["file:/main bookworm", "file:/security bookworm-security"]
        )
        self.assertEqual(
            self.sources("trixie-backports"), ["file:/main trixie", "file:/main trixie-backports"]
        )

    def test_host_without_a_mirror_is_named(self):
        with self.assertRaisesRegex(Failure, "no Debian mirror"):
            sources_for("trixie", "bookworm", "")
