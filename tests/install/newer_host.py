# SPDX-License-Identifier: GPL-2.0-only
"""In a fresh Debian 13 root, the demo, the host's tests and the packages work.

The root is a throwaway, and nothing in it is loaded or registered with DKMS.
"""

from yesvm import TOP, process
from yesvm.debian import sources_list
from yesvm.entry import run_script
from yesvm.files import empty_folder

FOLDER = "build/newer-host"
SCRIPT = "cd /yesdev; git init -q; make demo test-host; tests/install/packages"
ENVIRONMENT = "PATH=/usr/bin HOME=/root YESDEV_INSTALL=yes"
HOOKS = (
    'mkdir "$1/yesdev"',
    f"tar-in {FOLDER}/tree.tar /yesdev",
    f'chroot "$1" env -i {ENVIRONMENT} sh -ec "{SCRIPT}" </dev/null',
)


def main(host, settings, arguments):
    host.need("git", "mmdebstrap")
    sources = empty_folder(TOP / FOLDER) / "sources.list"
    sources.write_text(sources_list(host, "trixie"))
    process.run_pipeline(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"],
        ["tar", "-cf", f"{FOLDER}/tree.tar", "--files-from=-"],
        cwd=TOP,
    )
    options = ["--quiet", "--variant=apt", "--format=null", "--include=ca-certificates,git,make"]
    options += [f"--customize-hook={hook}" for hook in HOOKS]
    return process.status_of(["mmdebstrap", *options, "trixie", "/dev/null", sources], cwd=TOP)


run_script(main)
