# SPDX-License-Identifier: GPL-2.0-only
"""Messages for the user: steps, progress and failures. They all go to standard error."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_UPDATES_ON_A_TERMINAL = 2
SECONDS_BETWEEN_UPDATES_IN_A_LOG = 30
ERASE_LINE = "\r\033[K"


class Failure(Exception):
    """An error that ends the command. It has a cause, and perhaps lines of advice."""

    def __init__(self, cause: str, *advice: str) -> None:
        super().__init__("\n  ".join((cause, *advice)))


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)


def describe_error(error: Exception) -> str:
    """Any unusual kind of error may be our own bug, so it comes with its traceback."""
    if isinstance(error, Failure | OSError):
        return str(error)
    return "".join(traceback.format_exception(error)).rstrip()


def report_failure(command_name: str, error: Exception) -> None:
    print(f"{command_name}: {describe_error(error)}", file=sys.stderr, flush=True)


def erase_progress() -> None:
    if sys.stderr.isatty():
        print(ERASE_LINE, end="", file=sys.stderr, flush=True)


@contextmanager
def show_progress(describe: Callable[[], str]) -> Iterator[None]:
    """Regularly shows describe() and the elapsed time. A quick step shows nothing."""
    start = time.monotonic()
    finished = threading.Event()
    shown = threading.Event()

    def update() -> None:
        interval, ending = SECONDS_BETWEEN_UPDATES_IN_A_LOG, "\n"
        if sys.stderr.isatty():
            interval, ending = SECONDS_BETWEEN_UPDATES_ON_A_TERMINAL, ""
        while not finished.wait(interval):
            shown.set()
            erase_progress()
            text = f"    {describe()}, {time.monotonic() - start:.0f} s"
            print(text, end=ending, file=sys.stderr, flush=True)

    thread = threading.Thread(target=update)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        if shown.is_set():
            erase_progress()
