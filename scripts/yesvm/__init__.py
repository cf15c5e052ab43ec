# SPDX-License-Identifier: GPL-2.0-only
"""Builds yesdev for a chosen kernel, and runs it in a QEMU guest.

A run goes through these stages. Each has a module, and takes and returns typed values.

    choose.py       Settings          -> KernelChoice
    kernel.py       KernelChoice      -> Kernel        fetches it, or builds it
    workspace.py    Kernel            -> Workspace     a copy of the project, built for it
    initramfs.py    Workspace         -> Guest         packs the guest's files
    qemu.py         Guest, Machine    -> exit status   boots it
    paths.py        console, status   -> Verdict       judges a run of "make paths"
    comparison.py   two Measurements  -> Comparison    which report.py then describes

Each make target or script has a module in commands/. docs/hacking.md maps the other modules.
"""

from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
