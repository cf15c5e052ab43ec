# SPDX-License-Identifier: GPL-2.0-only
"""A kernel that holds many faults at once. A parameter at its boot turns one on, or none with 0."""

import re
from contextlib import contextmanager
from dataclasses import dataclass, replace

from long_runs import append, edit, edit_function
from yesvm import paths
from yesvm.behaviour.generate import generate
from yesvm.behaviour.server import open_server, pack_server
from yesvm.files import empty_folder
from yesvm.host import Host
from yesvm.paths import Workload
from yesvm.qemu import Guest, Machine
from yesvm.settings import KernelSettings, VerdictSettings
from yesvm.workspace import build_module, open_workspace

# These are the defaults of "make compare".
DEFAULTS = VerdictSettings()
WORKLOAD = Workload(int(DEFAULTS.seed), int(DEFAULTS.chains))
# To save time, only the first of its scenarios are run.
SCENARIOS = [generate(WORKLOAD.seed, number) for number in range(600)]


def is_on(number):
    return f"(planted == {number})"


def declare_parameter(file):
    edit(file, "1i extern int planted;")


def plant(linux, number, file, function, sed_command):
    """In the command, ON stands for a condition that is true when this fault is turned on."""
    edit_function(linux / file, function, re.sub(r"\bON\b", is_on(number), sed_command))
    declare_parameter(linux / file)


@dataclass(frozen=True)
class PlantedKernel:
    host: Host
    paths_guest: Guest
    machine: Machine

    def try_paths(self, number):
        """Returns the verdict, and the guest's output."""
        guest = replace(
            self.paths_guest,
            folder=empty_folder(self.paths_guest.folder / f"paths-{number}"),
            kernel_arguments=(f"planted={number}",),
        )
        log = guest.folder / "log"
        with log.open("wb") as output:
            verdict = paths.try_paths(self.host, guest, self.machine, output)
        return verdict, log.read_text(errors="replace")

    @contextmanager
    def open_server(self, number, name):
        folder = self.paths_guest.folder / name
        guest = pack_server(name, self.paths_guest.image, folder, [f"planted={number}"])
        with open_server(guest, self.machine) as server:
            yield server


def build_planted_kernel(host, settings, linux, name):
    append(linux / "fs/splice.c", "int planted;\ncore_param(planted, planted, int, 0);\n")
    settings = replace(settings, kernel=KernelSettings(tree=str(linux)))
    machine = paths.machine_for_paths(settings, WORKLOAD).counting_instructions()
    with open_workspace(
        host, settings, name=name, tools=paths.TOOLS, with_modules=True
    ) as workspace:
        build_module(workspace)
        return PlantedKernel(host, paths.pack_paths(workspace, WORKLOAD, machine), machine)
