# SPDX-License-Identifier: GPL-2.0-only
"""Running other programs. A program that fails raises Failure, unless the caller asks otherwise."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from yesvm.messages import Failure, show_progress

Words = Sequence[str | Path]
Environment = Mapping[str, str]
Redirection = int | IO[bytes] | None

# Only the main thread hears of a signal, so it ends the other threads' programs through these.
running_children: set[subprocess.Popen[bytes]] = set()
is_stopping = threading.Event()


def cpu_count() -> int:
    return len(os.sched_getaffinity(0))


def clean_environment() -> dict[str, str]:
    """Returns the environment for a build.

    kbuild obeys KCONFIG_CONFIG, KBUILD_OUTPUT, ARCH and many more. Any of them could make us build
    the wrong thing, or overwrite the user's own files, so only known variables are kept.
    """
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    return kept | {"LC_ALL": "C", "PYTHONDONTWRITEBYTECODE": "1"}


def environment_with(**variables: str | Path) -> dict[str, str]:
    return dict(os.environ) | {name: str(value) for name, value in variables.items()}


def require_success(words: Words, status: int) -> None:
    if status != 0:
        raise Failure(f"{Path(words[0]).name} failed with status {status}")


def stop_children() -> None:
    """Asks every running program to end, and lets no thread start another."""
    is_stopping.set()
    for child in list(running_children):
        child.terminate()


@contextmanager
def start(
    words: Words,
    *,
    cwd: Path | None = None,
    env: Environment | None = None,
    stdin: Redirection = None,
    stdout: Redirection = None,
    stderr: Redirection = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a program, and waits for it at the end of the block.

    After an exception it gets SIGTERM and time to clean up, where subprocess.run() would kill it.
    """
    if is_stopping.is_set():
        raise KeyboardInterrupt
    sys.stdout.flush()
    child = subprocess.Popen(words, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr)
    running_children.add(child)
    try:
        yield child
    except BaseException:
        child.terminate()
        raise
    finally:
        if child.stdout:
            child.stdout.close()
        child.wait()
        running_children.discard(child)


def status_of(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> int:
    with start(words, cwd=cwd, env=env) as child:
        return child.wait()


def run(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> None:
    require_success(words, status_of(words, cwd=cwd, env=env))


def capture(
    words: Words,
    *,
    cwd: Path | None = None,
    env: Environment | None = None,
    stderr: Redirection = None,
) -> tuple[int, bytes]:
    """Returns the status and the standard output. The program gets no input."""
    with start(
        words, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr
    ) as child:
        output, _ = child.communicate()
    return child.returncode, output


def run_quietly(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> None:
    """Shows the elapsed time while the program runs, and its output only if it fails."""
    with show_progress(lambda: f"{Path(words[0]).name} is running"):
        status, output = capture(words, cwd=cwd, env=env, stderr=subprocess.STDOUT)
    if status != 0:
        sys.stderr.buffer.write(output)
        sys.stderr.flush()
    require_success(words, status)


def output_of(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> str:
    """Returns the standard output without its last newline, decoded as file names are."""
    status, output = capture(words, cwd=cwd, env=env)
    require_success(words, status)
    return os.fsdecode(output).removesuffix("\n")


def output_if_successful(words: Words) -> str | None:
    """Asks a question to which a failure is an answer, so error messages are dropped."""
    status, output = capture(words, stderr=subprocess.DEVNULL)
    if status != 0:
        return None
    return os.fsdecode(output).removesuffix("\n")


def run_pipeline(producer: Words, consumer: Words, *, cwd: Path | None = None) -> None:
    with (
        start(producer, cwd=cwd, stdout=subprocess.PIPE) as first,
        start(consumer, cwd=cwd, stdin=first.stdout) as second,
    ):
        second.wait()
    require_success(consumer, second.returncode)
    require_success(producer, first.returncode)
