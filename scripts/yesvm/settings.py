# SPDX-License-Identifier: GPL-2.0-only
"""The environment variables. The package reads them only here, when a command starts.

docs/hacking.md and docs/experiments.md describe them. An empty variable counts as unset.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from yesvm.messages import Failure


@dataclass(frozen=True)
class KernelSettings:
    name: str = ""
    image: Path | None = None
    headers: Path | None = None
    tree: str = ""  # a folder, and perhaps @REVISION
    config: Path | None = None
    kasan: bool = False
    gdb: bool = False
    # The old side of a comparison may predate an option in config.
    may_lack_options: bool = False


@dataclass(frozen=True)
class GuestSettings:
    name: str = ""  # of its folder in build/; by default, the kernel's name
    files: Path | None = None
    libraries: Path | None = None
    programs: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    cpus: int | None = None
    memory: str = "2G"
    arguments: str = ""
    emulate: bool = False
    seconds: int | None = None
    # These are passed on to the guest's command, each as NAME=VALUE.
    environment: tuple[str, ...] = ()


@dataclass(frozen=True)
class VerdictSettings:
    """The variables of "make paths" and "make compare", as they were typed.

    Another program may use a name such as SEED, so only those two commands check the values.
    """

    seed: str = "1"
    chains: str = "40"
    threshold: str = "1"
    boots: str = ""
    only: str = ""
    scenarios: str = "1500"
    program: str = ""
    accept: Path | None = None


@dataclass(frozen=True)
class Settings:
    cache: Path
    install: str = "ask"
    kernel_source: Path | None = None
    terminal: str = "vt100"
    kernel: KernelSettings = KernelSettings()
    guest: GuestSettings = GuestSettings()
    verdict: VerdictSettings = VerdictSettings()


def require_format(name: str, value: str, pattern: str, description: str) -> str:
    if not re.fullmatch(pattern, value):
        raise Failure(f"{name} must be {description}, not '{value}'")
    return value


def read_settings(environment: Mapping[str, str]) -> Settings:
    def text(name: str, default: str = "") -> str:
        return environment.get(name) or default

    def path(name: str) -> Path | None:
        # The shell does not expand the ~ in "make NAME=~/x".
        return Path(os.path.expanduser(text(name))) if text(name) else None

    def flag(name: str) -> bool:
        return text(name, "0") != "0"

    def count(name: str) -> int | None:
        if not text(name):
            return None
        return int(require_format(name, text(name), "0*[1-9][0-9]*", "a number above 0"))

    default_cache = (path("XDG_CACHE_HOME") or Path.home() / ".cache") / "yesdev"
    return Settings(
        cache=(path("YESDEV_CACHE") or default_cache).resolve(),
        install=text("YESDEV_INSTALL", "ask"),
        kernel_source=path("KERNEL_SOURCE"),
        terminal=text("TERM", "vt100"),
        kernel=KernelSettings(
            name=text("KERNEL"),
            image=path("KERNEL_IMAGE"),
            headers=path("KDIR"),
            tree=text("KERNEL_TREE"),
            config=path("KERNEL_CONFIG"),
            kasan=flag("KASAN"),
            gdb=flag("GDB"),
        ),
        guest=GuestSettings(
            name=text("GUEST_NAME"),
            files=path("GUEST_FILES"),
            libraries=path("GUEST_LIBRARIES"),
            programs=tuple(text("GUEST_PROGRAMS").split()),
            modules=tuple(text("MODULES").split()),
            cpus=count("GUEST_CPUS"),
            memory=text("GUEST_MEMORY", "2G"),
            arguments=text("GUEST_ARGUMENTS"),
            emulate=flag("GUEST_EMULATE"),
            seconds=count("GUEST_SECONDS"),
            environment=tuple(
                f"{name}={text(name)}"
                for name in ("YESDEV_SEED", "YESDEV_LONG", "TAP_ROUNDS", "TAP_JOBS")
                if text(name)
            ),
        ),
        verdict=VerdictSettings(
            seed=text("SEED", "1"),
            chains=text("CHAINS", "40"),
            threshold=text("THRESHOLD", "1"),
            boots=text("BOOTS"),
            only=text("ONLY"),
            scenarios=text("SCENARIOS", VerdictSettings.scenarios),
            program=text("PROGRAM"),
            accept=path("ACCEPT"),
        ),
    )
