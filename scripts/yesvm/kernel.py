# SPDX-License-Identifier: GPL-2.0-only
"""The second stage: fetching or building the chosen kernel, with what builds modules for it."""

import os
import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from yesvm import TOP, kbuild, kconfig, linux_source, process
from yesvm.choose import DebianPackage, DebianSource, KernelChoice, UserImage, UserTree
from yesvm.debian import open_archive
from yesvm.files import locked, remove, short_hash
from yesvm.host import Host
from yesvm.kbuild import KernelBuild
from yesvm.messages import Failure, say
from yesvm.user_tree import build_tree

CROSS_COMPILERS = {"arm64": "aarch64-linux-gnu", "i386": "i686-linux-gnu"}
TOOLCHAIN_PACKAGES = (
    *("bash", "coreutils", "dash", "diffutils", "findutils", "gawk", "grep", "sed"),
    *("dwarves", "gcc", "libdw1", "libelf1", "make"),
)


@dataclass(frozen=True)
class Kernel:
    choice: KernelChoice
    image: Path
    headers: Path
    # The folder that holds lib/modules. It is None if the modules were not asked for.
    module_root: Path | None
    # A module is built with: *make_prefix, "make", *make_flags
    make_prefix: tuple[str | Path, ...] = ()
    make_flags: tuple[str, ...] = kbuild.COMMON_FLAGS
    build: KernelBuild | None = None  # that of a user's tree


def release_of(headers: Path) -> str:
    return (headers / "include/generated/utsrelease.h").read_text().split('"')[1]


def find_user_image(choice: KernelChoice, origin: UserImage) -> Kernel:
    running = platform.release()
    image = origin.image or Path(f"/lib/modules/{running}/vmlinuz")
    if not origin.image and not image.exists():
        image = Path(f"/boot/vmlinuz-{running}")
    headers = (origin.headers or Path(f"/lib/modules/{running}/build")).resolve()
    if not os.access(image, os.R_OK):
        raise Failure(f"cannot read {image}; set KERNEL_IMAGE to a kernel image")
    if not headers.is_dir():
        raise Failure(f"no headers in {headers}; set KDIR to those of {image}")
    return Kernel(choice, image.absolute(), headers, Path("/"))


def unpack_kernel(host: Host, origin: DebianPackage, architecture: str, folder: Path) -> None:
    say(f"Fetching linux-image-{origin.flavour} from {origin.suite}")
    with open_archive(host, origin.suite, architecture) as archive:
        names = archive.with_dependencies(
            f"linux-image-{origin.flavour}", f"linux-headers-{origin.flavour}"
        )
        parts = [name for name in names if re.match(r"linux-(base|binary|image|headers)-\d", name)]
        archive.unpack(parts, folder)
    # kbuild's own programs run on the host.
    with open_archive(host, origin.suite, "amd64") as archive:
        archive.unpack([name for name in names if name.startswith("linux-kbuild-")], folder)

    image = next(path for path in folder.rglob("vmlinuz*") if not path.is_symlink())
    headers = next(folder.glob("usr/src/*/Module.symvers")).parent
    (folder / "vmlinuz").symlink_to(image.relative_to(folder))
    (folder / "headers").symlink_to(headers.relative_to(folder))
    # The headers name their common half by the path at which it would be installed.
    makefile = headers / "Makefile"
    moved = re.sub("(?<=[ =])/usr/src/", lambda _: f"{folder}/usr/src/", makefile.read_text())
    makefile.write_text(moved)


def provide_toolchain(host: Host, suite: str) -> tuple[str | Path, ...]:
    """Returns a command prefix that runs a program among another suite's compiler and tools."""

    def fill(folder: Path) -> None:
        say(f"Fetching the compiler of {suite}")
        with open_archive(host, suite.removesuffix("-backports"), "amd64") as archive:
            archive.unpack(archive.with_dependencies(*TOOLCHAIN_PACKAGES), folder)
        (folder / "usr/bin/awk").symlink_to("gawk")

    host.need("bwrap")
    root = host.cached(f"toolchains/{suite}", fill)
    return (
        *("bwrap", "--bind", root, "/"),
        *("--dev", "/dev", "--tmpfs", "/tmp", "--ro-bind", "/proc", "/proc"),
        *("--bind", host.cache, host.cache, "--bind", TOP, TOP),
    )


def provide_debian_modules(host: Host, suite: str, architecture: str, release: str) -> Path:
    def fill(folder: Path) -> None:
        say(f"Fetching the modules of Linux {release}")
        with open_archive(host, suite, architecture) as archive:
            try:
                names = archive.with_dependencies(
                    f"linux-image-{release}", matching=r"linux-(base|binary|image|modules)-\d"
                )
            except Failure as error:
                advice = "Run 'make distclean', to get a newer one."
                raise Failure(f"Debian no longer has Linux {release}", advice) from error
            archive.unpack(names, folder, with_modules=True)
        process.run(["depmod", "-b", folder, release])

    host.need("depmod")
    return host.cached(f"modules/{release}", fill)


def fetch_debian_package(
    host: Host, choice: KernelChoice, origin: DebianPackage, with_modules: bool
) -> Kernel:
    folder = host.cached(
        f"kernels/{origin.suite}-{origin.flavour}",
        lambda folder: unpack_kernel(host, origin, choice.architecture, folder),
    )
    headers = (folder / "headers").resolve()

    make_prefix: tuple[str | Path, ...] = ()
    if origin.suite == host.suite:
        host.need("/usr/lib/x86_64-linux-gnu/libelf.so.1")
    else:
        make_prefix = provide_toolchain(host, origin.suite)
    make_flags: tuple[str, ...] = kbuild.COMMON_FLAGS
    if choice.architecture in CROSS_COMPILERS:
        make_flags += (f"CROSS_COMPILE={CROSS_COMPILERS[choice.architecture]}-",)

    module_root = None
    if with_modules:
        release = release_of(headers)
        module_root = provide_debian_modules(host, origin.suite, choice.architecture, release)
    return Kernel(choice, folder / "vmlinuz", headers, module_root, make_prefix, make_flags)


def compile_debian_source(host: Host, options: str, flags: tuple[str, ...], folder: Path) -> None:
    """Leaves only the image, the modules and the headers in the folder."""
    build = KernelBuild(folder / "linux", folder / "out", flags)
    archive = linux_source.provide_debian_source(host) / linux_source.ARCHIVE_NAME
    linux_source.extract_source(archive, build.source)
    build.output.mkdir()
    build.configure(options)
    wanted = kconfig.parse_options(options)
    enabled = {name: value for name, value in wanted.items() if value != "n"}
    kconfig.require_options(enabled, build.output)
    if not build.compile():
        raise Failure("Debian's kernel source does not build")

    build.install_modules(folder)
    install_headers = f"{build.source}/scripts/package/install-extmod-build {folder}/headers"
    build.make_quietly("run-command", f"KBUILD_RUN_COMMAND={install_headers}")
    shutil.copy(build.output / ".config", folder / "headers")
    shutil.copy(build.output / kbuild.IMAGE, folder / "vmlinuz")
    remove(build.source, build.output)


def build_debian_source(
    host: Host, choice: KernelChoice, origin: DebianSource, with_modules: bool
) -> Kernel:
    host.need(*kbuild.TOOLS)
    flags: tuple[str, ...] = kbuild.COMMON_FLAGS
    if origin.config == "clang":
        host.need("clang", "ld.lld", "llvm-ar")
        flags += ("LLVM=1",)
    options = kconfig.our_fragments("base", origin.config)
    if with_modules:
        options += kconfig.our_fragments("modules")

    def fill(folder: Path) -> None:
        say(f"Building the {origin.config} kernel; this first build takes some minutes")
        compile_debian_source(host, options, flags, folder)

    folder = host.cached(f"kernels/source-{origin.config}-{short_hash(options)}", fill)
    # The driver's coverage is measured on the debug kernel.
    module_flags = (*flags, "GCOV_PROFILE=y") if origin.config == "debug" else flags
    return Kernel(choice, folder / "vmlinuz", folder / "headers", folder, make_flags=module_flags)


@contextmanager
def build_user_tree(
    host: Host, choice: KernelChoice, origin: UserTree, with_modules: bool
) -> Iterator[Kernel]:
    user_options = kconfig.read_user_fragment(origin.config) if origin.config else ""
    host.need(*kbuild.TOOLS, "git")
    name = f"trees/{choice.name}-{short_hash(str(origin.folder))}"
    with locked(host.cache / f"{name}.lock"):
        build = build_tree(origin, user_options, host.cache / name)
        module_root = None
        if with_modules:
            module_root = build.output / "installed"
            build.install_modules(module_root)
        yield Kernel(choice, build.output / kbuild.IMAGE, build.output, module_root, build=build)


@contextmanager
def provide_kernel(host: Host, choice: KernelChoice, with_modules: bool) -> Iterator[Kernel]:
    """The kernel's files are valid only within the "with" block.

    That is because all revisions of a user's tree share one build, which the block keeps locked.
    """
    origin = choice.origin
    if isinstance(origin, UserTree):
        with build_user_tree(host, choice, origin, with_modules) as kernel:
            yield kernel
    elif isinstance(origin, UserImage):
        yield find_user_image(choice, origin)
    elif isinstance(origin, DebianSource):
        yield build_debian_source(host, choice, origin, with_modules)
    else:
        yield fetch_debian_package(host, choice, origin, with_modules)
