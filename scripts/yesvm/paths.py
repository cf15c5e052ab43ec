# SPDX-License-Identifier: GPL-2.0-only
"""Running userspace/paths in a guest, and judging the kernel by the result."""

import enum
import json
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from yesvm import TOP, process
from yesvm.files import empty_folder
from yesvm.host import Host
from yesvm.initramfs import GUEST_TOOLS, Contents, pack
from yesvm.messages import Failure, say
from yesvm.qemu import Guest, Machine, boot, machine_for, read_console
from yesvm.settings import Settings, require_format
from yesvm.workspace import Workspace, build_programs

TOOLS = (*GUEST_TOOLS, "mke2fs", "/usr/include/liburing.h")
MODULES = ("ext4", "loop", "tls", "veth")
SHOW_PATHS = "scripts/vm/show-paths"
STARTED = re.compile("^The zero-copy map", re.MULTILINE)
WENT_WRONG = re.compile("FAILED: |WARNING:|BUG:|UBSAN:|Oops|Kernel panic|detected stall")


class Verdict(enum.IntEnum):
    """The values are exit statuses, as git bisect understands them."""

    SOUND = 0
    WRONG = 1
    UNKNOWN = 125


@dataclass(frozen=True)
class Workload:
    seed: int
    chains: int
    only: str = ""  # the name of the one path to try


@dataclass(frozen=True)
class PathResult:
    name: str
    outcome: str
    by_reference: float | None  # from 0 to 1
    should_not_copy: bool

    @property
    def copies_wrongly(self) -> bool:
        return self.should_not_copy and self.by_reference is not None and self.by_reference < 1


@dataclass(frozen=True)
class ZeroCopyMap:
    kernel: str
    paths: list[PathResult]


def read_workload(settings: Settings) -> Workload:
    given = settings.verdict
    seed = require_format("SEED", given.seed, "[0-9]{1,9}", "a number of 9 digits at most")
    chains = require_format("CHAINS", given.chains, "[0-9]{1,7}", "from 0 to 9999999")
    table = (TOP / "userspace/paths/paths.c").read_text()
    names = re.findall(r'\.name = "(.*?)"', table)
    if given.only and given.only not in names:
        raise Failure(f"ONLY must be the name of a path, not '{given.only}'. They are:", *names)
    return Workload(int(seed), int(chains), given.only)


def machine_for_paths(settings: Settings, workload: Workload) -> Machine:
    return machine_for(settings, hardened=False, time_limit=900 + 5 * workload.chains)


def make_home(workspace: Workspace, program: Sequence[str]) -> tuple[Path, list[str]]:
    """Returns the folder that becomes /root, and the user's command as the guest must run it."""
    home = empty_folder(workspace.folder / "home")
    # The program needs liburing, which musl-gcc cannot link.
    build_programs(workspace, "paths/paths", f"CC={workspace.userland.test_compiler}")
    shutil.copy(workspace.tree / "userspace/paths/paths", home)
    process.run_quietly(["mke2fs", "-t", "ext4", "-b", "4096", home / "ext4", "12M"])
    if not program:
        return home, []
    copy = Path(shutil.copy(program[0], empty_folder(home / "program")))
    return home, [f"/root/program/{copy.name}", *program[1:]]


def pack_paths(
    workspace: Workspace,
    workload: Workload,
    machine: Machine,
    folder: Path | None = None,
    program: Sequence[str] = (),
) -> Guest:
    """The user's program runs once, after the paths, so that gcov sees the lines it reaches."""
    home, program_in_guest = make_home(workspace, program)
    if program:
        (home / "run-program").write_bytes(os.fsencode(shlex.join(program_in_guest)))
    command = [SHOW_PATHS, "check", "/out/paths.json", str(workload.seed), str(workload.chains)]
    if workload.only:
        command.append(workload.only)
    if not machine.counts_instructions:
        command.insert(0, "REAL_TIME=1")
    return pack(workspace, Contents(command, home=home, optional_modules=MODULES), folder)


def pack_costs(
    workspace: Workspace, folder: Path, program: Sequence[str], baseline: Mapping[str, int]
) -> Guest:
    """An operation whose count is about that in the baseline gets no profile."""
    home, program_in_guest = make_home(workspace, program)
    lines = "".join(f"{count} {name}\n" for name, count in baseline.items())
    (home / "baseline").write_text(lines)
    command = [SHOW_PATHS, "count", "/out/costs.json", "/root/baseline", *program_in_guest]
    return pack(workspace, Contents(command, home=home, optional_modules=MODULES), folder)


def read_map(file: Path) -> ZeroCopyMap | None:
    """Returns None if the guest did not deliver a whole paths.json."""
    try:
        saved = json.loads(file.read_bytes())
        paths = [
            PathResult(path["name"], path["outcome"], path["by_reference"], path["should_not_copy"])
            for path in saved["paths"]
        ]
        return ZeroCopyMap(saved["kernel"], paths)
    except (FileNotFoundError, ValueError, KeyError):
        return None


def judge(console: str, status: int | None, has_map: bool) -> Verdict:
    """status is None if the guest sent none.

    The status and the map travel through the kernel's own pipes, so the console has the last word.
    """
    if not STARTED.search(console):
        return Verdict.UNKNOWN
    if WENT_WRONG.search(console):
        return Verdict.WRONG
    if status == 0 and has_map:
        return Verdict.SOUND
    return Verdict.UNKNOWN


def try_paths(
    host: Host, guest: Guest, machine: Machine, output: BinaryIO | None = None
) -> Verdict:
    status = None
    try:
        status = boot(host, guest, machine, output)
    except Failure as failure:
        # A kernel that crashes or hangs may still have been shown to be wrong.
        say(f"{guest.name}: {failure}")
    return judge(read_console(guest), status, read_map(guest.out / "paths.json") is not None)
