# SPDX-License-Identifier: GPL-2.0-only
"""Reading the environment, and choosing a kernel from it."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from yesvm import process
from yesvm.choose import DebianPackage, DebianSource, UserImage, choose_kernel, split_revision
from yesvm.compare.request import read_request
from yesvm.host import Host
from yesvm.messages import Failure
from yesvm.settings import read_settings


def choose(host_suite="bookworm", **environment):
    return choose_kernel(read_settings(environment).kernel, host_suite)


class ReadSettings(unittest.TestCase):
    def test_empty_variable_counts_as_unset(self):
        empty = dict.fromkeys(["KERNEL", "GUEST_CPUS", "GUEST_MEMORY", "SEED", "KASAN"], "")
        self.assertEqual(read_settings(empty), read_settings({}))

    def test_zero_turns_a_flag_off(self):
        self.assertFalse(read_settings({"KASAN": "0"}).kernel.kasan)
        self.assertTrue(read_settings({"KASAN": "1"}).kernel.kasan)

    def test_tilde_is_the_home_folder(self):
        self.assertEqual(read_settings({"KERNEL_CONFIG": "~/my"}).kernel.config, Path.home() / "my")

    def test_bad_number_is_named(self):
        for value in ("0", "two", "-1", "1 "):
            with self.assertRaisesRegex(Failure, f"GUEST_CPUS must be .*, not '{value}'"):
                read_settings({"GUEST_CPUS": value})

    def test_build_gets_none_of_the_variables_that_kbuild_obeys(self):
        obeyed = dict.fromkeys(["KCONFIG_CONFIG", "KBUILD_OUTPUT", "ARCH", "MODULES", "CC"], "x")
        with mock.patch.dict(os.environ, obeyed):
            environment = process.clean_environment()
        self.assertFalse(obeyed.keys() & environment.keys())
        self.assertEqual(environment["PATH"], os.environ["PATH"])


class ChooseKernel(unittest.TestCase):
    def test_default_depends_on_the_host(self):
        self.assertEqual(choose().origin, DebianPackage("bookworm", "6.12-amd64"))
        self.assertEqual(choose("trixie").origin, DebianPackage("trixie", "amd64"))
        self.assertEqual(choose("").origin, UserImage(None, None))

    def test_name_picks_a_row_of_the_table(self):
        compat = choose(KERNEL="compat")
        self.assertEqual((compat.architecture, compat.userland), ("amd64", "i386"))
        self.assertEqual(choose(KERNEL="debug").origin, DebianSource("debug"))

    def test_mistakes_are_named(self):
        for environment, message in (
            ({"KERNEL": "6.10"}, "no kernel '6.10'; choose from: own stock 6.12"),
            ({"KASAN": "1"}, "need KERNEL_TREE"),
            ({"KERNEL": "6.1", "KERNEL_TREE": "/"}, "give only one"),
            ({"KERNEL_TREE": "/"}, "'/' is not a Linux source tree"),
        ):
            with self.assertRaisesRegex(Failure, message):
                choose(**environment)

    def test_folder_and_revision_may_both_hold_an_at_sign(self):
        with tempfile.TemporaryDirectory(suffix="@work") as folder:
            self.assertEqual(split_revision(folder), (folder, None))
            self.assertEqual(split_revision(f"{folder}@HEAD@{{1}}"), (folder, "HEAD@{1}"))


def request(*arguments, **environment):
    host = Host(Path("/none"), "bookworm", "no")
    return read_request(host, read_settings(environment), list(arguments or ("6.1", ".")))


class CompareRequest(unittest.TestCase):
    def test_only_counts_unless_asked_to_time(self):
        self.assertFalse(request().yesbench_command)
        self.assertTrue(request(BOOTS="5").yesbench_command)
        self.assertIn("-x", request("6.1", ".", "-x").yesbench_command)

    def test_side_with_a_name_ignores_the_settings_for_trees(self):
        old = request("6.1", "7.3", KERNEL_TREE="/none", KASAN="1").old
        self.assertEqual(old.kernel.name, "6.1")

    def test_scenarios_need_two_kernels_for_x86_64(self):
        self.assertEqual(request("6.1", "7.3", SCENARIOS="9").scenario_count, 9)
        self.assertEqual(request(".", ".").scenario_count, 0)
        self.assertEqual(request("6.1", "i386").scenario_count, 0)

    def test_accepted_titles_are_read_however_they_were_saved(self):
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"\xef\xbb\xbfone title \r\n\r\n# why\r\n  another")
            file.flush()
            self.assertEqual(request(ACCEPT=file.name).accepted, {"one title", "another"})

    def test_program_is_split_as_a_shell_would(self):
        self.assertEqual(request(PROGRAM="/bin/sh -c 'a; b'").program, ["/bin/sh", "-c", "a; b"])
        with self.assertRaisesRegex(Failure, "an executable file, not 'none'"):
            request(PROGRAM="none")

    def test_bad_values_are_named(self):
        bad_values = dict(
            THRESHOLD="1%", BOOTS="0", SEED="x", CHAINS="-1", SCENARIOS="a", ONLY="te"
        )
        for name, value in bad_values.items():
            with self.assertRaisesRegex(Failure, f"{name} must be .*, not '{value}'"):
                request(**{name: value})
