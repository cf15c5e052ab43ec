# SPDX-License-Identifier: GPL-2.0-only
"""The programs that we measure ours against, or try yescheck on, at pinned versions."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, process
from yesvm.debian import host_architecture, open_archive, remove_unpacked
from yesvm.files import empty_folder, remove
from yesvm.host import COMPLETE_MARK, Host
from yesvm.messages import Failure, say

UUTILS_VERSION = "0.12.0"
PV_LAUNCHER = """#!/bin/sh
exec "${0%/*}"/ld-linux* --library-path "${0%/*}" "${0%/*}/program" "$@"
"""


@dataclass(frozen=True)
class Peer:
    name: str
    fetched_with: str
    # This leaves programs in the folder, each under the name that yesbench knows it by.
    fetch: Callable[[Host, Path], None]


def fetch_gnu_9_1(host: Host, folder: Path) -> None:
    with open_archive(host, "bookworm", host_architecture()) as archive:
        archive.unpack(["coreutils"], folder)
    (folder / "bin/cat").rename(folder / "cat-9.1")
    (folder / "bin/yes").rename(folder / "gnu-9.1")
    remove_unpacked(folder)


def fetch_gnu_9_11(host: Host, folder: Path) -> None:
    prefix = folder / "prefix"
    process.run_quietly(
        ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "coreutils=9.11"]
    )
    shutil.copy(prefix / "bin/cat", folder / "cat-9.11")
    shutil.copy(prefix / "bin/yes", folder / "gnu-9.11")
    remove(prefix)


def build_uutils(folder: Path, our_names: dict[str, str]) -> None:
    options = ["--version", UUTILS_VERSION, "--root", "prefix", "--target-dir", "target"]
    for tool, our_name in our_names.items():
        process.run_quietly(["cargo", "install", f"uu_{tool}", *options], cwd=folder)
        shutil.copy(folder / "prefix/bin" / tool, folder / our_name)
    remove(folder / "prefix", folder / "target")


def fetch_uutils_yes(host: Host, folder: Path) -> None:
    build_uutils(folder, {"yes": "uutils"})


def fetch_uutils_readers(host: Host, folder: Path) -> None:
    build_uutils(folder, {tool: f"uu-{tool}" for tool in ("cat", "head", "tee", "wc")})


def fetch_pv(host: Host, folder: Path) -> None:
    """A current pv needs a newer C library, so it gets a folder of its own, and a launcher."""
    own = empty_folder(folder / "pv")
    with open_archive(host, "trixie", host_architecture()) as archive:
        archive.unpack(archive.with_dependencies("pv"), own)
    (own / "usr/bin/pv").rename(own / "program")
    for pattern in ("ld-linux*", "lib[cm].so.6"):
        for library in own.glob(f"usr/lib/*/{pattern}"):
            shutil.copy(library, own)
    remove_unpacked(own)
    (own / "run").write_text(PV_LAUNCHER)
    (own / "run").chmod(0o755)


PEERS = (
    Peer("gnu_9_1", "apt-get", fetch_gnu_9_1),
    Peer("gnu_9_11", "micromamba", fetch_gnu_9_11),
    Peer("uutils", "cargo", fetch_uutils_yes),
    Peer("uutils_readers", "cargo", fetch_uutils_readers),
    Peer("pv", "apt-get", fetch_pv),
)


def try_to_fetch(host: Host, peer: Peer) -> str | None:
    """Returns why the peer is not in the cache, or None if it now is."""
    if host.is_cached(f"peers/{peer.name}"):
        return None
    if host.install == "no":
        return "YESDEV_INSTALL is 'no'"
    if peer.fetched_with == "apt-get" and not host.suite:
        return "This host is not Debian"
    if not shutil.which(peer.fetched_with):
        return f"This host has no {peer.fetched_with}"
    say(f"Fetching the peer {peer.name}")
    try:
        host.cached(f"peers/{peer.name}", lambda folder: peer.fetch(host, folder))
    except Failure:
        return f"{peer.fetched_with} failed"
    return None


def fetch_peers(host: Host) -> None:
    for peer in PEERS:
        if reason := try_to_fetch(host, peer):
            say(f"{reason}, so the peer {peer.name} is left out")


def link_cached_peers(host: Host, folder: Path) -> Path:
    empty_folder(folder)
    for peer in PEERS:
        if not host.is_cached(f"peers/{peer.name}"):
            continue
        for path in (host.cache / "peers" / peer.name).iterdir():
            if path.name != COMPLETE_MARK:
                (folder / path.name).symlink_to(path)
    return folder


def yesbench_options(folder: Path, seen_at: str) -> list[str]:
    """Names the folder's peers to a yesbench that sees the folder at another path."""
    options = []
    for path in sorted(folder.iterdir()):
        if path.is_file():
            options += ["--peer", f"{path.name}={seen_at}/{path.name}"]
    if (folder / "pv").is_dir():
        options += ["--pv", f"{seen_at}/pv/run"]
    return options


def provide_proxies(host: Host, folder: Path) -> Path:
    """Puts real proxies in the folder, and returns the folder of their libraries.

    They are only unpacked, since installing them would start them.
    """

    def fill(root: Path) -> None:
        say("Fetching the proxies")
        with open_archive(host, host.suite, host_architecture()) as archive:
            packages = ["haproxy", "libnginx-mod-stream", "nginx", "redir"]
            archive.unpack(archive.with_dependencies(*packages), root)

    host.need("go")
    unpacked = host.cached("userlands/proxies", fill) / "usr"
    for name in (
        "sbin/haproxy",
        "sbin/nginx",
        "bin/redir",
        "lib/nginx/modules/ngx_stream_module.so",
    ):
        shutil.copy(unpacked / name, folder)
    process.run_quietly(
        ["go", "build", "-o", folder / "go-proxy", TOP / "examples/proxy.go"],
        env=process.environment_with(CGO_ENABLED="0"),
    )
    return unpacked / "lib"
