# SPDX-License-Identifier: GPL-2.0-only
"""repeat.py PATTERN: splice three copies of PATTERN to standard output, which must be a pipe."""

import array
import fcntl
import os
import struct
import sys

YESDEV_SET_CONFIG = 0x403859E0
YESDEV_PATTERN = 0x1
YESDEV_LENGTH = 0x2


def configure(fd: int, pattern: bytes, length: int) -> None:
    # The ioctl takes the pattern's address, which an array can give.
    memory = array.array("B", pattern)
    address, size = memory.buffer_info()
    flags = YESDEV_PATTERN | YESDEV_LENGTH
    # struct yesdev_config has 56 bytes. Each "x" is a zero byte, in a field that is not used here.
    config = struct.pack("=8xIIQQ24x", flags, size, address, length)
    fcntl.ioctl(fd, YESDEV_SET_CONFIG, config)


pattern = os.fsencode(sys.argv[1])
with open("/dev/yes", "rb", buffering=0) as yes:
    configure(yes.fileno(), pattern, length=3 * len(pattern))
    while os.splice(yes.fileno(), sys.stdout.fileno(), 1 << 20) > 0:
        pass
