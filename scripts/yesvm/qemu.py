# SPDX-License-Identifier: GPL-2.0-only
"""The fifth stage: booting a guest, and finding out how it ended.

The guest's console is the first serial port. At its end, scripts/vm/report sends a tar archive of
/out over the second, with the exit status in it. A guest that sends no status has died.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from yesvm import TOP, process
from yesvm.files import empty_folder, remove
from yesvm.host import Host
from yesvm.messages import Failure, say
from yesvm.settings import Settings

TIMED_OUT = 124  # the status of timeout(1)

# QEMU 7.2 reads a guest's code before it locks the page. So if one CPU patches the kernel while
# another first runs that code, the patch's breakpoint can stay, and the guest dies of "Oops: int3".
# Most patching is at boot, so a guest boots on one CPU, and its init starts the second.
COMMON_ARGUMENTS = ("quiet", "maxcpus=1", "panic=-1", "oops=panic", "panic_on_warn=1")
# The kernel would also patch its interrupts as the second CPU starts, and its clock if a busy host
# made that look wrong.
X86_ARGUMENTS = ("no_ipi_broadcast=1", "tsc=reliable", "console=ttyS0", "YESDEV_PORT=/dev/ttyS1")
ARM64_ARGUMENTS = ("console=ttyAMA0", "YESDEV_PORT=/dev/ttyS0")
# This is x86-64-v2, which the host's programs may need. With "max", the kernel picks string copies
# that are emulated byte by byte. Without RDRAND, it patches its random number code after the boot.
X86_CPU = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand"
# Hardening is slow to emulate. QEMU translates a library again at each random address, so that a
# program takes three times as long to start.
NO_HARDENING = ("norandmaps", "mitigations=off", "init_on_alloc=0")


@dataclass(frozen=True)
class Guest:
    """All the files of a guest that is ready to boot."""

    name: str
    architecture: str
    image: Path
    folder: Path  # gets the console's log, and the guest's /out
    kernel_arguments: tuple[str, ...] = ()
    qemu_options: tuple[str, ...] = ()

    @property
    def console_log(self) -> Path:
        return self.folder / "console.log"

    @property
    def out(self) -> Path:
        return self.folder / "out"


@dataclass(frozen=True)
class Machine:
    """The virtual machine on which a guest boots."""

    cpus: int = 2
    memory: str = "2G"
    kernel_arguments: tuple[str, ...] = ()
    time_limit: int = 1800  # in seconds
    use_kvm: bool = False
    # Guests that measure keep the hardening, as real machines do.
    hardened: bool = True
    counts_instructions: bool = False
    # While such a guest is idle, its clock jumps to the next timer. Otherwise it waits for that.
    skips_idle_time: bool = True
    waits_for_gdb: bool = False
    interactive: bool = False

    def counting_instructions(self) -> "Machine":
        """Its clock counts instructions, so a busy host cannot disturb it. That needs one CPU."""
        return replace(self, cpus=1, use_kvm=False, counts_instructions=True)


def has_kvm() -> bool:
    """Some hosts offer /dev/kvm without the CPU's support, and guests hang there."""
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    return bool(re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text()))


def machine_for(settings: Settings, *, hardened: bool = True, time_limit: int = 1800) -> Machine:
    # The debug kernel's checkers make it several times slower.
    if settings.kernel.name == "debug":
        time_limit *= 3
    return Machine(
        cpus=settings.guest.cpus or 2,
        memory=settings.guest.memory,
        kernel_arguments=(settings.guest.arguments,),
        time_limit=settings.guest.seconds or time_limit,
        use_kvm=not settings.guest.emulate and has_kvm(),
        hardened=hardened,
        waits_for_gdb=settings.kernel.gdb,
    )


def escape_commas(path: Path) -> str:
    return str(path).replace(",", ",,")


def qemu_command(guest: Guest, machine: Machine) -> list[str]:
    emulation = ["-accel", "tcg"]
    if machine.counts_instructions:
        emulation += ["-icount", f"shift=0,sleep={'off' if machine.skips_idle_time else 'on'}"]
        # With the same random numbers and the same date, every boot takes the same course.
        emulation += ["-seed", "1", "-rtc", "base=2026-01-01,clock=vm"]

    arguments = list(COMMON_ARGUMENTS)
    if guest.architecture == "arm64":
        command = ["qemu-system-aarch64", "-M", "virt", *emulation, "-cpu", "neoverse-n1"]
        command += ["-device", "pci-serial,chardev=out"]
        arguments += ARM64_ARGUMENTS
    else:
        command = ["qemu-system-x86_64"]
        if machine.use_kvm:
            command += ["-accel", "kvm", "-cpu", "host"]
        else:
            command += [*emulation, "-cpu", X86_CPU]
        command += ["-device", "isa-serial,chardev=out,index=1"]
        arguments += X86_ARGUMENTS
    if not machine.hardened:
        arguments += NO_HARDENING
    arguments += [*guest.kernel_arguments, *machine.kernel_arguments]

    folder = escape_commas(guest.folder)
    command += ["-nodefaults", "-display", "none", "-no-reboot"]
    command += ["-smp", str(machine.cpus), "-m", machine.memory]
    command += ["-kernel", str(guest.image), "-append", " ".join(arguments)]
    command += ["-chardev", f"file,id=out,path={folder}/out.tar"]
    command += ["-chardev", f"stdio,id=console,signal=off,logfile={folder}/console.log"]
    command += ["-serial", "chardev:console"]
    if machine.waits_for_gdb:
        command += ["-S", "-gdb", f"unix:{folder}/gdb,server=on,wait=off"]
    return [*command, *guest.qemu_options]


def read_console(guest: Guest) -> str:
    if not guest.console_log.exists():
        return ""
    return guest.console_log.read_text(errors="replace")


def died_of_qemu_race(console: str) -> bool:
    """Our module taints the kernel, so an untainted one shows that it had not been loaded yet."""
    first_oops = re.search(r"^.*(Oops|int3): .*\n.*", console, re.MULTILINE)
    return bool(first_oops and re.search(r"int3: .*\n.*Not tainted", first_oops[0]))


def copy_console(command: list[str], output: BinaryIO) -> int:
    with process.start(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as qemu:
        assert qemu.stdout
        for line in qemu.stdout:
            output.write(line.replace(b"\r\n", b"\n"))
            output.flush()
    return qemu.returncode


def run_qemu(guest: Guest, machine: Machine, output: BinaryIO) -> None:
    command = qemu_command(guest, machine)
    if machine.waits_for_gdb:
        folder = guest.folder
        say(f"The guest waits for:  gdb {folder}/vmlinux -ex 'target remote {folder}/gdb'")

    if machine.interactive:
        status = process.status_of(command)
    elif machine.waits_for_gdb:
        status = copy_console(command, output)
    else:
        time_limit = ["timeout", "--foreground", str(machine.time_limit)]
        status = copy_console([*time_limit, *command], output)
    if status == TIMED_OUT:
        raise Failure(f"the guest hung: it was stopped after {machine.time_limit} seconds")
    if status != 0:
        raise Failure(f"QEMU failed with status {status}")


def receive_status(guest: Guest) -> int:
    extract = ["tar", "-xmf", str(guest.folder / "out.tar"), "-C", str(guest.out)]
    is_complete = process.output_if_successful(extract) is not None
    status_file = guest.out / "status"
    if (
        not is_complete
        or not status_file.exists()
        or not status_file.read_bytes().strip().isdigit()
    ):
        raise Failure("the guest died before it sent a status")

    (TOP / "build").mkdir(exist_ok=True)
    with (TOP / "build/booted").open("a") as record:
        record.write(f"{guest.name}: Linux {(guest.out / 'release').read_text()}")
    return int(status_file.read_text())


def boot(host: Host, guest: Guest, machine: Machine, output: BinaryIO | None = None) -> int:
    """Returns the status of the guest's command. The console goes to output, or else to ours."""
    output = output or sys.stdout.buffer
    host.need(qemu_command(guest, machine)[0])
    say(f"Booting {guest.name}")
    sys.stdout.flush()
    empty_folder(guest.out)
    remove(guest.console_log, guest.folder / "out.tar")

    run_qemu(guest, machine, output)
    if machine.cpus > 1 and died_of_qemu_race(read_console(guest)):
        say("QEMU's own race killed the guest before yesdev was loaded, so it is booting again")
        run_qemu(guest, machine, output)
    return receive_status(guest)
