# SPDX-License-Identifier: GPL-2.0-only
"""Running scenarios in a guest that stays up. userspace/scenarios/server.c is the other end."""

import mmap
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from yesvm import TOP, process
from yesvm.behaviour.calls import Scenario, encode
from yesvm.files import empty_folder, locked
from yesvm.messages import Failure
from yesvm.qemu import Guest, Machine, escape_commas, qemu_command, read_console
from yesvm.workspace import make

# These are the offsets of the members of struct mailbox.
IS_READY, HAS_REQUEST, REPLY_LENGTH, REQUEST = 0, 4, 8, 12
REPLY = REQUEST + (4 << 20)
SHARED_SIZE = 16 << 20
# The requests and the replies of this many scenarios fit in the mailbox with room to spare.
BATCH = 200

BOOT_SECONDS = 300
# A scenario takes well under a second, so a guest that is silent for this long has hung.
SILENT_SECONDS = 15
# Once it has hung, each step of the reduction is expected to hang again.
SILENT_SECONDS_AFTER_A_HANG = 2
POLL_SECONDS = 0.002

CRASHED = "end: the kernel crashed\n"
HUNG = "end: the kernel hung\n"


def has_died(transcript: str) -> bool:
    """The guest also stops itself if a scenario's process does not simply exit."""
    return transcript.rstrip().rpartition("\n")[2].startswith("end: ")


def pack_server(
    name: str, image: Path, folder: Path, kernel_arguments: Sequence[str] = ()
) -> Guest:
    root = empty_folder(folder) / "root"
    root.mkdir()
    with locked(TOP / "build/scenarios.lock"):
        make(TOP / "userspace", "scenarios/server")
        shutil.copy(TOP / "userspace/scenarios/server", root / "init")
    cpio = ["cpio", "--quiet", "--create", "--format=newc", f"--file={folder}/initramfs"]
    process.run_pipeline(["echo", "init"], cpio, cwd=root)

    memory = f"id=mailbox,share=on,size={SHARED_SIZE},mem-path={escape_commas(folder)}/mailbox"
    options = (
        *("-initrd", f"{folder}/initramfs"),
        *("-object", f"memory-backend-file,{memory}"),
        *("-device", "ivshmem-plain,memdev=mailbox,addr=0x10"),
    )
    return Guest(name, "amd64", image, folder, tuple(kernel_arguments), options)


@dataclass
class Server:
    """It boots when it is first needed, and again after a scenario has killed it."""

    guest: Guest
    machine: Machine
    mailbox: mmap.mmap
    running: ExitStack = field(default_factory=ExitStack)
    qemu: subprocess.Popen[bytes] | None = None
    silent_seconds: int = SILENT_SECONDS

    def read_number(self, offset: int) -> int:
        return int.from_bytes(self.mailbox[offset : offset + 4], "little")

    def write_number(self, offset: int, value: int) -> None:
        self.mailbox[offset : offset + 4] = value.to_bytes(4, "little")

    def stop(self) -> None:
        if self.qemu:
            self.qemu.kill()
        self.running.close()
        self.qemu = None

    def boot(self) -> subprocess.Popen[bytes]:
        self.write_number(IS_READY, 0)
        self.write_number(HAS_REQUEST, 0)
        command = qemu_command(self.guest, self.machine)
        start = process.start(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        self.qemu = self.running.enter_context(start)
        deadline = time.monotonic() + BOOT_SECONDS
        while not self.read_number(IS_READY):
            if self.qemu.poll() is not None or time.monotonic() > deadline:
                first_lines = read_console(self.guest).splitlines()[:20]
                raise Failure(
                    f"the guest for scenarios did not start on {self.guest.name}", *first_lines
                )
            time.sleep(POLL_SECONDS)
        return self.qemu

    def wait_for_reply(self, qemu: subprocess.Popen[bytes]) -> str:
        """Returns CRASHED or HUNG if the guest died first, and otherwise an empty string."""
        size = 0
        silent_polls = 0
        while self.read_number(HAS_REQUEST):
            if qemu.poll() is not None:
                return CRASHED
            # Counting polls, and not reading a clock, is safe when the host is suspended.
            silent_polls += 1
            if self.read_number(REPLY_LENGTH) != size:
                size, silent_polls = self.read_number(REPLY_LENGTH), 0
            if silent_polls * POLL_SECONDS > self.silent_seconds:
                self.silent_seconds = SILENT_SECONDS_AFTER_A_HANG
                return HUNG
            time.sleep(POLL_SECONDS)
        return ""

    def exchange(self, requests: Sequence[str]) -> list[str]:
        """If the guest dies, the last reply says so, and the later requests get none."""
        qemu = self.qemu or self.boot()
        message = "".join(f"{request}\0" for request in requests).encode() + b"\0"
        self.mailbox[REQUEST : REQUEST + len(message)] = message
        self.write_number(REPLY_LENGTH, 0)
        self.write_number(HAS_REQUEST, 1)
        death = self.wait_for_reply(qemu)
        reply = self.mailbox[REPLY : REPLY + self.read_number(REPLY_LENGTH)]
        *replies, unfinished = reply.decode(errors="replace").split("\0")
        if death:
            self.stop()
            if process.is_stopping.is_set():
                raise KeyboardInterrupt
            replies.append(unfinished if has_died(unfinished) else unfinished + death)
        return replies[: len(requests)]

    def run(self, scenarios: Sequence[Scenario], max_deaths: int | None = None) -> list[str]:
        """Returns the transcripts. There are fewer if the guest has died max_deaths times."""
        transcripts: list[str] = []
        while len(transcripts) < len(scenarios) and sum(map(has_died, transcripts)) != max_deaths:
            batch = scenarios[len(transcripts) :][:BATCH]
            transcripts += self.exchange([encode(scenario) for scenario in batch])
        return transcripts

    def read_debugfs(self, name: str) -> bytes:
        """Returns no bytes if there is no such file."""
        (reply,) = self.exchange([f"/debug/{name}"])
        if has_died(reply):
            raise Failure(f"the guest died while it read {name}")
        return bytes.fromhex(reply)


@contextmanager
def open_server(guest: Guest, machine: Machine) -> Iterator[Server]:
    # The guest's clock counts instructions, so that a busy host cannot make its timers fire early.
    machine = replace(machine.counting_instructions(), skips_idle_time=False, memory="512M")
    with (guest.folder / "mailbox").open("w+b") as file:
        os.ftruncate(file.fileno(), SHARED_SIZE)
        with mmap.mmap(file.fileno(), SHARED_SIZE) as mailbox:
            server = Server(guest, machine, mailbox)
            try:
                yield server
            finally:
                server.stop()
