# SPDX-License-Identifier: GPL-2.0-only
"""The commands that run something in a guest, and show its output."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from yesvm import TOP, peers, process
from yesvm.files import empty_folder
from yesvm.host import Host
from yesvm.initramfs import GUEST_TOOLS, Contents, pack
from yesvm.messages import Failure, say
from yesvm.qemu import boot, machine_for
from yesvm.settings import Settings
from yesvm.testing import machine_for_tests, open_test_workspace, pack_with_test_programs
from yesvm.workspace import build_all, open_workspace


def run(host: Host, settings: Settings, command: list[str]) -> int:
    """scripts/vm/run COMMAND..."""
    with open_workspace(host, settings, tools=GUEST_TOOLS) as workspace:
        build_all(workspace)
        guest = pack(workspace, Contents(["scripts/vm/with-programs", *command]))
    return boot(host, guest, machine_for(settings))


def find_file_or_program(name: str) -> Path:
    path = name if os.path.exists(name) else shutil.which(name)
    if not path:
        raise Failure(f"no file or program '{name}'")
    return Path(path)


def shell(host: Host, settings: Settings, names: list[str]) -> int:
    """make shell WITH='NAME...'"""
    brought = [find_file_or_program(name) for name in names]
    interactive = sys.stdin.isatty()
    piped_commands = b""
    if not interactive:
        say("Reading the guest's commands from standard input")
        piped_commands = sys.stdin.buffer.read()
    with open_test_workspace(host, settings) as workspace:
        build_all(workspace)
        home = empty_folder(workspace.folder / "home")
        if brought:
            process.run(["cp", "--recursive", "--dereference", "-t", home, "--", *brought])
        command = [f"TERM={settings.terminal}", "scripts/vm/login"]
        if not interactive:
            # The serial port drops what arrives while the guest boots, so send a file instead.
            (home / ".commands").write_bytes(piped_commands)
            command.append("/root/.commands")
        guest = pack_with_test_programs(workspace, Contents(command, home=home))
    return boot(host, guest, replace(machine_for_tests(settings), interactive=interactive))


def demo(host: Host, settings: Settings, arguments: list[str]) -> int:
    """make demo. It uses whichever peers are in the cache, and fetches none."""
    programs = ["jq", "pv"]
    with open_workspace(host, settings, tools=[*GUEST_TOOLS, *programs]) as workspace:
        build_all(workspace)
        folder = peers.link_cached_peers(host, workspace.folder / "peers")
        command = ["scripts/vm/show-demo", *peers.yesbench_options(folder, "/peers")]
        guest = pack(workspace, Contents(command, programs, peers=folder))
    return boot(host, guest, machine_for(settings))


def relays(host: Host, settings: Settings, arguments: list[str]) -> int:
    """scripts/relays [proxies]"""
    programs = ["jq", "pv", "socat"]
    only_proxies = bool(arguments)
    with open_workspace(host, settings, tools=[*GUEST_TOOLS, *programs]) as workspace:
        build_all(workspace)
        if not only_proxies:
            peers.fetch_peers(host)
        folder = peers.link_cached_peers(host, workspace.folder / "peers")
        process.run(["gcc", "-O2", TOP / "examples/socket-relay.c", "-o", folder / "socket-relay"])
        home = empty_folder(workspace.folder / "home")
        libraries = peers.provide_proxies(host, home)
        command = ["scripts/vm/show-relays", *arguments]
        guest = pack(workspace, Contents(command, programs, home, folder, libraries))
    return boot(host, guest, machine_for_tests(settings, time_limit=3600))
