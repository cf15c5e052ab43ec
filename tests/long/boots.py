# SPDX-License-Identifier: GPL-2.0-only
"""boots.py [COUNT]: a guest with two CPUs boots that many times in a row, with no second try.

Each kernel must have had one CPU until init. scripts/yesvm/qemu.py says why.
"""

from long_runs import require
from yesvm.entry import run_script
from yesvm.files import empty_folder
from yesvm.initramfs import GUEST_TOOLS, Contents, pack
from yesvm.qemu import machine_for, receive_status, run_qemu
from yesvm.workspace import build_all, open_workspace

SCRIPT = 'dmesg | grep -q "Brought up 1 node, 1 CPU" && [ "$(nproc)" = 2 ]'


def main(host, settings, arguments):
    count = int(arguments[0]) if arguments else 10
    with open_workspace(host, settings, name="boots", tools=GUEST_TOOLS) as workspace:
        build_all(workspace)
        guest = pack(workspace, Contents(["sh", "-c", SCRIPT]))
    for number in range(1, count + 1):
        empty_folder(guest.out)
        with (guest.folder / "boot.log").open("wb") as log:
            run_qemu(guest, machine_for(settings), log)
        require(receive_status(guest) == 0, f"boot {number} to succeed")
    print(f"{count} boots in a row")
    return 0


run_script(main)
