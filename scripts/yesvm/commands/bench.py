# SPDX-License-Identifier: GPL-2.0-only
"""Running yesbench beside every peer. The arguments are further options for yesbench."""

from collections.abc import Sequence

from yesvm import TOP, peers, process
from yesvm.files import relative_to_top
from yesvm.host import Host
from yesvm.initramfs import GUEST_TOOLS, Contents, pack
from yesvm.messages import Failure, say
from yesvm.qemu import boot, machine_for
from yesvm.settings import Settings
from yesvm.workspace import build_all, open_workspace

# Rows on two CPUs swing widely, so rounds are added until a change of 10% would show.
ROUNDS = ("--repeats", "7", "--precision", "10")
READERS = ("cksum", "grep", "pv", "tr", "wc")


def run_yesbench_in_guest(
    host: Host, settings: Settings, options: list[str], wrapper: Sequence[str], tools: Sequence[str]
) -> int:
    with open_workspace(host, settings, tools=[*GUEST_TOOLS, "pv", *tools]) as workspace:
        build_all(workspace)
        peers.fetch_peers(host)
        folder = peers.link_cached_peers(host, workspace.folder / "peers")
        command = [*wrapper, "userspace/yesbench", *peers.yesbench_options(folder, "/peers")]
        command += [*ROUNDS, "--json", "/out/bench.json", *options]
        guest = pack(workspace, Contents(command, [*READERS, *tools], peers=folder))

    # The guest cannot see a busy host.
    say("The host: " + process.output_of([workspace.tree / "userspace/yesbench", "--machine"]))
    status = boot(host, guest, machine_for(settings, time_limit=7200))
    if status == 0:
        say(f"The results are in {relative_to_top(guest.out)}/bench.json")
    return status


def in_guest(host: Host, settings: Settings, options: list[str]) -> int:
    """make bench"""
    return run_yesbench_in_guest(host, settings, options, wrapper=[], tools=[])


def profile(host: Host, settings: Settings, options: list[str]) -> int:
    """make profile"""
    return run_yesbench_in_guest(
        host, settings, options, wrapper=["scripts/vm/profile"], tools=["perf"]
    )


def on_host(host: Host, settings: Settings, options: list[str]) -> int:
    """make bench-host"""
    try:
        host.need("expect", "fio", "gpg", "pinentry-curses", "pv")
    except Failure:
        say("The rows that need those programs will be skipped")
    peers.fetch_peers(host)
    folder = peers.link_cached_peers(host, TOP / "build/host/peers")
    results = "build/host/bench.json"
    command = ["userspace/yesbench", *peers.yesbench_options(folder, "build/host/peers")]
    status = process.status_of([*command, *ROUNDS, "--json", results, *options], cwd=TOP)
    if status == 0:
        say(f"The results are in {results}")
    return status
