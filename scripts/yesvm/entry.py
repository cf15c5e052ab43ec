# SPDX-License-Identifier: GPL-2.0-only
"""The entry point of every command: it reads the environment, and turns errors into a status."""

import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from yesvm import process
from yesvm.host import Host, find_host
from yesvm.messages import report_failure
from yesvm.settings import Settings, read_settings

# A command takes its arguments, and returns its exit status.
Command = Callable[[Host, Settings, list[str]], int]

INTERRUPTED = 130


def interrupt(number: int, frame: object) -> NoReturn:
    process.stop_children()
    raise KeyboardInterrupt


def run_command(command: Command, name: str, arguments: list[str], failure_status: int) -> NoReturn:
    # The options of the make that started us must not reach the ones that we start.
    for variable in ("MAKEFLAGS", "MAKELEVEL"):
        os.environ.pop(variable, None)
    # Debian keeps some tools that any user may run off an ordinary user's PATH.
    os.environ["PATH"] = os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # nohup, for one, ignores a signal on purpose.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)

    try:
        settings = read_settings(os.environ)
        status = command(find_host(settings), settings, arguments)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as error:
        # Python's own status for an uncaught exception is 1, which can be a verdict.
        report_failure(name, error)
        status = failure_status
    sys.exit(int(status))


def run_script(command: Command) -> NoReturn:
    """Runs the main function of a script, such as one of the long tests."""
    run_command(command, Path(sys.argv[0]).stem, sys.argv[1:], 1)
