# SPDX-License-Identifier: GPL-2.0-only
"""Booting a guest and judging it, with a function in the place of QEMU."""

import contextlib
import io
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from yesvm import process, qemu
from yesvm.libraries import parse_dependencies
from yesvm.messages import Failure
from yesvm.paths import Verdict, judge
from yesvm.qemu import Guest, Machine

BREAKPOINT = "Oops: int3: 0000 [#1] PREEMPT SMP\r\nCPU: 1 UID: 0 PID: 1 Comm: swapper/0"
STARTED = "The zero-copy map of Linux 6.12\r\n"


class Boot(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.guest = Guest("any", "amd64", Path("image"), folder)
        self.enterContext(contextlib.redirect_stderr(io.StringIO()))
        self.enterContext(mock.patch.object(qemu, "TOP", folder))
        self.run_qemu = self.enterContext(mock.patch.object(qemu, "run_qemu"))

    def boot(self, console="", sent=None):
        def pretend(*arguments):
            self.guest.console_log.write_text(console)
            with tarfile.open(self.guest.folder / "out.tar", "w") as archive:
                for name, content in (sent or {}).items():
                    member = tarfile.TarInfo(name)
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))

        self.run_qemu.side_effect = pretend
        return qemu.boot(mock.Mock(), self.guest, Machine(), io.BytesIO())

    def tries_after(self, console):
        with self.assertRaisesRegex(Failure, "the guest died"):
            self.boot(console)
        return self.run_qemu.call_count

    def test_returns_the_guests_status(self):
        self.assertEqual(self.boot(sent={"status": b"7\n", "release": b"6.12\n"}), 7)

    def test_status_of_an_earlier_run_is_not_used(self):
        self.boot(sent={"status": b"0\n", "release": b"6.12\n"})
        self.assertEqual(self.tries_after(""), 2)

    def test_qemus_race_gets_one_more_try(self):
        self.assertEqual(self.tries_after(f"{BREAKPOINT} Not tainted 6.12\r\n"), 2)

    def test_race_after_our_module_was_loaded_is_a_failure(self):
        self.assertEqual(self.tries_after(f"{BREAKPOINT} Tainted: G OE 6.12\r\n"), 1)

    def test_other_oops_is_a_failure(self):
        oops = BREAKPOINT.replace("int3", "invalid opcode")
        self.assertEqual(self.tries_after(f"{oops} Not tainted 6.12\r\n{BREAKPOINT}"), 1)


class QemuCommand(unittest.TestCase):
    GUEST = Guest("any", "amd64", Path("image"), Path("/a,b"))

    def command(self, machine):
        return " ".join(qemu.qemu_command(self.GUEST, machine))

    def test_counting_instructions_takes_one_emulated_cpu(self):
        command = self.command(Machine(cpus=4, use_kvm=True).counting_instructions())
        self.assertRegex(command, "-accel tcg -icount .* -smp 1 ")

    def test_commas_in_a_path_are_escaped(self):
        self.assertIn("path=/a,,b/out.tar", self.command(Machine()))

    def test_hardening_is_kept_by_default(self):
        self.assertNotIn("mitigations=off", self.command(Machine()))
        self.assertIn("mitigations=off", self.command(Machine(hardened=False)))


class Judge(unittest.TestCase):
    def test_sound_needs_a_status_of_0_and_a_map(self):
        self.assertEqual(judge(STARTED, 0, has_map=True), Verdict.SOUND)
        self.assertEqual(judge(STARTED, 0, has_map=False), Verdict.UNKNOWN)
        self.assertEqual(judge(STARTED, 125, has_map=True), Verdict.UNKNOWN)
        self.assertEqual(judge(STARTED, None, has_map=True), Verdict.UNKNOWN)

    def test_console_overrules_the_status(self):
        for line in ("tee  FAILED: a leak", "BUG: KASAN", "Kernel panic"):
            self.assertEqual(judge(STARTED + line, 0, has_map=True), Verdict.WRONG)
            self.assertEqual(judge(STARTED + line, None, has_map=False), Verdict.WRONG)

    def test_kernel_that_dies_before_the_paths_start_is_not_judged(self):
        self.assertEqual(judge("Kernel panic", None, has_map=False), Verdict.UNKNOWN)


class Interrupt(unittest.TestCase):
    def test_ends_other_threads_programs_gently_and_starts_no_more(self):
        self.addCleanup(process.is_stopping.clear)
        script = "trap 'exit 3' TERM; echo ready; while :; do sleep 0.01; done"
        with process.start(["sh", "-c", script], stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            process.stop_children()
        self.assertEqual(child.returncode, 3)
        with self.assertRaises(KeyboardInterrupt):
            process.run(["true"])


class Libraries(unittest.TestCase):
    def test_readelf_gives_the_loader_the_libraries_and_the_run_path(self):
        dependencies = parse_dependencies(
            "      [Requesting program interpreter: /lib64/ld-linux-x86-64.so.2]\n"
            " 0x01 (NEEDED)   Shared library: [libc.so.6]\n"
            " 0x1d (RUNPATH)  Library runpath: [$ORIGIN/../lib:/opt/lib]\n"
        )
        self.assertEqual(dependencies.libraries, ["ld-linux-x86-64.so.2", "libc.so.6"])
        self.assertEqual(dependencies.run_path, ["$ORIGIN/../lib", "/opt/lib"])
