# SPDX-License-Identifier: GPL-2.0-only
"""With a planted bug that writes into a cache, yescheck does not say "intact"."""

from long_runs import edit
from yesvm.entry import run_script
from yesvm.initramfs import Contents
from yesvm.qemu import boot
from yesvm.testing import machine_for_tests, open_test_workspace, pack_with_test_programs
from yesvm.workspace import build_all

DAMAGE = "((char *)page_address(sink->stream->cache.page))[sink->stream->cache.size - 1] = 0;"
SCRIPT = """
    PATH=$PWD/userspace:$PATH
    yescheck --bytes 1M pv -q | grep 'wrote into the cache of /dev/yes, at byte 262083'
    yesfeed --bytes 1M | yescheck | grep 'wrote into the cache of /dev/yes, at byte 1048575'
"""


def main(host, settings, arguments):
    with open_test_workspace(host, settings, name="cache") as workspace:
        edit(workspace.tree / "yesdev_sink.c", f"/file->f_mode |= FMODE_LSEEK/a {DAMAGE}")
        build_all(workspace)
        guest = pack_with_test_programs(workspace, Contents(["bash", "-exc", SCRIPT]))
    return boot(host, guest, machine_for_tests(settings))


run_script(main)
