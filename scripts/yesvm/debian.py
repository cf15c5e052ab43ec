# SPDX-License-Identifier: GPL-2.0-only
"""Unpacking packages of any Debian suite and architecture, without installing them."""

import os
import pwd
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from yesvm import process
from yesvm.files import locked, remove
from yesvm.host import Host
from yesvm.messages import Failure

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
LINKS_INTO_USR = ("bin", "sbin", "lib", "lib64")


@dataclass(frozen=True)
class Archive:
    """One suite and architecture, with an apt state of its own."""

    config: Path

    def apt_get(self, *arguments: str) -> list[str | Path]:
        return ["apt-get", "-c", self.config, "-q", *arguments]

    def with_dependencies(self, *packages: str, matching: str = "") -> list[str]:
        """Returns all that installing the packages would bring, or those that match a regex."""
        plan = process.output_of(
            self.apt_get("--simulate", "--no-install-recommends", "install", *packages)
        )
        names = re.findall(r"^Inst (\S+)", plan, re.MULTILINE)
        return [name for name in names if re.match(matching, name)]

    def download(self, packages: Sequence[str], folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        process.run_quietly(self.apt_get("download", *packages), cwd=folder)

    def unpack(self, packages: Sequence[str], folder: Path, *, with_modules: bool = False) -> None:
        """Unpacks with /usr merged. Documentation is left out, and kernel modules by default."""
        unwanted = ["./usr/share/doc", "./usr/share/locale", "./usr/share/man"]
        if not with_modules:
            unwanted += ["*.ko", "*.ko.xz"]
        extract = ["tar", "-x", "--keep-directory-symlink", "--no-same-owner"]
        extract += [f"--exclude={pattern}" for pattern in unwanted]

        for name in LINKS_INTO_USR:
            (folder / "usr" / name).mkdir(parents=True, exist_ok=True)
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(f"usr/{name}")
        self.download(packages, folder)
        for package in sorted(folder.glob("*.deb")):
            process.run_pipeline(["dpkg-deb", "--fsys-tarfile", package], extract, cwd=folder)
            package.unlink()


def remove_unpacked(folder: Path) -> None:
    """Removes what unpack() made, once the wanted files have been moved out of it."""
    remove(*(folder / name for name in ("usr", "etc", *LINKS_INTO_USR)))


def host_architecture() -> str:
    return process.output_of(["dpkg", "--print-architecture"])


def sources_for(suite: str, host_suite: str, host_targets: str) -> str:
    """Returns a sources.list. host_targets has a line "SUITE ADDRESS" for each of the host's."""

    def mirror(suites: str) -> str | None:
        match = re.search(rf"^(?:{suites}) (\S+)", host_targets, re.MULTILINE)
        return match[1] if match else None

    main = mirror(f"{host_suite}|(?:old|un)?stable|testing|sid")
    security = mirror(r"\S+-security")
    if not main:
        raise Failure("apt's sources name no Debian mirror")

    base = suite.removesuffix("-backports")
    sources = [(main, base)]
    if suite != base:
        sources.append((main, suite))
    # Debian 12 has its 6.12 kernel in the security archive alone.
    if base == "bookworm" and security:
        sources.append((security, "bookworm-security"))
    return "".join(f"deb [signed-by={KEYRING}] {url} {name} main\n" for url, name in sources)


def sources_list(host: Host, suite: str) -> str:
    """Returns a sources.list for the suite, with the mirrors that the host itself uses."""
    if not host.suite:
        raise Failure("this step takes packages from Debian, and needs a Debian host")
    query = ["indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    return sources_for(suite, host.suite, process.output_of(["apt-get", *query, "Component: main"]))


def apt_config(state: Path, suite: str, architecture: str) -> str:
    lines = [
        f'APT::Architecture "{architecture}";',
        f'APT::Architectures {{ "{architecture}"; }};',
        f'APT::Sandbox::User "{pwd.getpwuid(os.geteuid()).pw_name}";',
        'Acquire::Languages "none";',
        f'Dir::Cache "{state}";',
        f'Dir::State "{state}";',
        f'Dir::State::status "{state}/status";',
        f'Dir::Etc::SourceList "{state}/sources.list";',
        'Dir::Etc::SourceParts "/dev/null";',
        'Dir::Etc::PreferencesParts "/dev/null";',
        "#clear APT::Update::Post-Invoke;",
        "#clear APT::Update::Post-Invoke-Success;",
    ]
    # For any other suite, this would rank it above its own security updates.
    if suite.endswith("-backports"):
        lines.append(f'APT::Default-Release "{suite}";')
    return "\n".join(lines) + "\n"


@contextmanager
def open_archive(host: Host, suite: str, architecture: str) -> Iterator[Archive]:
    sources = sources_list(host, suite)
    state = host.cache / "apt" / f"{suite}-{architecture}"
    with locked(state / "yesvm.lock"):
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        (state / "sources.list").write_text(sources)
        (state / "status").write_text("")
        (state / "apt.conf").write_text(apt_config(state, suite, architecture))
        archive = Archive(state / "apt.conf")
        process.run_quietly(archive.apt_get("update"))
        yield archive
