# SPDX-License-Identifier: GPL-2.0-only
"""Configuring and compiling a kernel, in a folder apart from its source."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from yesvm import process
from yesvm.messages import erase_progress, show_progress

TOOLS = ("bc", "bison", "flex", "lz4", "/usr/include/libelf.h", "depmod")
# Type information for BPF would need pahole, and no test uses it.
COMMON_FLAGS = ("CONFIG_DEBUG_INFO_BTF_MODULES=",)
IMAGE = "arch/x86/boot/bzImage"
# kbuild prints such a line for each file that it makes, as in "  CC      fs/pipe.o". GCC
# adds a note for each file in which coverage.py turns a pass off.
STEP_LINE = re.compile(rb"  [A-Z][A-Z0-9_]+ +\S|Kernel: .* is ready|cc1: note: disable pass")


@dataclass(frozen=True)
class KernelBuild:
    source: Path
    output: Path
    flags: tuple[str, ...] = COMMON_FLAGS

    def make_command(self, *arguments: str) -> list[str | Path]:
        options = ["--no-print-directory", f"-j{process.cpu_count()}", f"O={self.output}"]
        return ["make", "-C", self.source, *options, *self.flags, *arguments]

    def make_quietly(self, *arguments: str) -> None:
        process.run_quietly(self.make_command(*arguments), env=process.clean_environment())

    def configure(self, options: str) -> None:
        """Starts from the smallest configuration, and adds the options."""
        (self.output / "wanted").write_bytes(os.fsencode(options))
        self.make_quietly("tinyconfig")
        process.run_quietly(
            [self.source / "scripts/kconfig/merge_config.sh", "-m", ".config", "wanted"],
            cwd=self.output,
            env=process.clean_environment(),
        )
        self.make_quietly("olddefconfig")

    def compile(self, *arguments: str) -> bool:
        """Builds the image and the modules, and returns whether that worked.

        Warnings and errors are shown, and the other lines are counted as progress.
        """
        steps = 0
        # With no input, an option that is new in the source takes its default.
        with (
            process.start(
                self.make_command(*arguments, "bzImage", "modules"),
                env=process.clean_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as make,
            show_progress(lambda: f"{steps} files built"),
        ):
            assert make.stdout
            for line in make.stdout:
                if STEP_LINE.match(line):
                    steps += 1
                    continue
                erase_progress()
                sys.stderr.buffer.write(line)
                sys.stderr.flush()
        return make.returncode == 0

    def install_modules(self, root: Path) -> None:
        self.make_quietly("modules_install", f"INSTALL_MOD_PATH={root}")
