# SPDX-License-Identifier: GPL-2.0-only
"""Timing pipelines on both sides of a comparison, with yesbench.

Unlike counts of instructions, times know of caches and of a second CPU, but only with KVM.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from yesvm import TOP, process
from yesvm.host import Host
from yesvm.messages import Failure
from yesvm.qemu import Guest, Machine, boot
from yesvm.workspace import make

ROWS = "discard-1,copy-1,splice-pv-1,socket-1,tcp-1,file-1,pipe-size/discard/1048576"
PRODUCERS = "yesdev,yesdev-alone,/dev/yes,vmsplice,write,device-splice,device-tee"

# The JSON that yesbench(1) describes.
BenchResults = dict[str, Any]


def yesbench_command(options: Sequence[str]) -> list[str]:
    sampling = ["--repeats", "1", "--window", "10", "--rows", ROWS, "--only", PRODUCERS]
    return ["userspace/yesbench", *sampling, "--json", "/out/bench.json", *options]


def merge_boots(boots: Sequence[BenchResults]) -> BenchResults:
    """One boot's samples share its luck, so each boot counts as one sample: its median."""
    rows = []
    for same_row in zip(*(results["rows"] for results in boots), strict=True):
        cells = [
            {
                "producer": same_cell[0]["producer"],
                "failed": same_cell[0]["failed"],
                "samples": [cell["median"] for cell in same_cell],
            }
            for same_cell in zip(*(row["results"] for row in same_row), strict=True)
        ]
        rows.append(same_row[0] | {"results": cells})
    merged = {key: value for key, value in boots[0].items() if not key.endswith("means")}
    return merged | {"rows": rows}


def describe_skipped_rows(side: str, boots: Sequence[BenchResults]) -> list[str]:
    return sorted(
        {
            f"{row['name']} was skipped on the {side} side, because {row['skipped']}"
            for results in boots
            for row in results["rows"]
            if row["skipped"]
        }
    )


def measure_once(host: Host, guest: Guest, machine: Machine, log: Path) -> BenchResults:
    with log.open("wb") as output:
        status = boot(host, guest, machine, output)
    if status != 0:
        raise Failure(f"the benchmark fails on {guest.name}:", log.read_text(errors="replace"))
    text = (guest.out / "bench.json").read_text()
    log.with_suffix(".json").write_text(text)
    results: BenchResults = json.loads(text)
    return results


def time_both_sides(
    host: Host, guests: Mapping[str, Guest], machine: Machine, boots: int, folder: Path
) -> None:
    """guests has the keys "old" and "new". The comparison is printed."""
    if not machine.use_kvm:
        machine = machine.counting_instructions()
    results: dict[str, list[BenchResults]] = {side: [] for side in guests}
    order = list(guests)
    for number in range(1, boots + 1):
        for side in order:
            log = folder / f"{side}-{number}.log"
            results[side].append(measure_once(host, guests[side], machine, log))
        # Each side goes first in turn, so that a steady drift cancels.
        order.reverse()

    print()
    for side, side_results in results.items():
        (folder / f"{side}.json").write_text(json.dumps(merge_boots(side_results), indent=2))
        for line in describe_skipped_rows(side, side_results):
            print(line)
    if not machine.use_kvm:
        print("These guests are emulated, and their clocks count instructions.")
    make(TOP / "userspace", "yesbench")
    process.run([TOP / "userspace/yesbench", "--compare", folder / "old.json", folder / "new.json"])
