# SPDX-License-Identifier: GPL-2.0-only
"""scripts/paths: try a kernel's I/O paths, print its zero-copy map, and save that as JSON."""

from yesvm import paths
from yesvm.files import relative_to_top
from yesvm.host import Host
from yesvm.messages import Failure, say
from yesvm.paths import Verdict
from yesvm.settings import Settings
from yesvm.workspace import build_module, open_workspace

CONCLUSIONS = {
    Verdict.SOUND: "All is well",
    Verdict.WRONG: "This kernel is wrong, or copies",
    Verdict.UNKNOWN: "This kernel could not be judged",
}


def main(host: Host, settings: Settings, arguments: list[str]) -> int:
    workload = paths.read_workload(settings)
    if arguments:
        raise Failure(
            "it takes no arguments; set KERNEL or KERNEL_TREE", "See docs/experiments.md."
        )
    machine = paths.machine_for_paths(settings, workload)
    # On this clock a run is repeatable, and no byte is late because the host is busy.
    if settings.guest.cpus in (None, 1):
        machine = machine.counting_instructions()

    with open_workspace(host, settings, tools=paths.TOOLS, with_modules=True) as workspace:
        say(f"Building for {workspace.kernel.choice.name}")
        build_module(workspace)
        guest = paths.pack_paths(workspace, workload, machine)
    verdict = paths.try_paths(host, guest, machine)

    map_file = guest.out / "paths.json"
    if zero_copy_map := paths.read_map(map_file):
        say(f"The map is in {relative_to_top(map_file)}")
        if verdict == Verdict.SOUND and any(path.copies_wrongly for path in zero_copy_map.paths):
            verdict = Verdict.WRONG
    say(CONCLUSIONS[verdict])
    return verdict
