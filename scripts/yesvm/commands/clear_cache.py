# SPDX-License-Identifier: GPL-2.0-only
"""Removing the download cache, for "make distclean"."""

from yesvm.files import remove
from yesvm.host import CACHE_FOLDERS, Host
from yesvm.settings import Settings


def main(host: Host, settings: Settings, arguments: list[str]) -> int:
    # YESDEV_CACHE may point at a folder that holds other things too, so ours go by name.
    for name in CACHE_FOLDERS:
        remove(host.cache / name, host.cache / f"{name}.lock")
    if host.cache.is_dir() and not any(host.cache.iterdir()):
        host.cache.rmdir()
    return 0
