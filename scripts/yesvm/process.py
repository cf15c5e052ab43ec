# SPDX-License-Identifier: GPL-2.0-only
"""Running other programs. A program that fails raises Failure, unless the caller asks otherwise."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from yesvm.messages import Failure, show_progress

Words = Sequence[str | Path]
Environment = Mapping[str, str]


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


def status_of(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> int:
    sys.stdout.flush()
    return subprocess.run(words, cwd=cwd, env=env, check=False).returncode


def run(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> None:
    require_success(words, status_of(words, cwd=cwd, env=env))


def run_quietly(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> None:
    """Shows the elapsed time while the program runs, and its output only if it fails."""
    with show_progress(lambda: f"{Path(words[0]).name} is running"):
        result = subprocess.run(
            words,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    if result.returncode != 0:
        sys.stderr.buffer.write(result.stdout)
        sys.stderr.flush()
    require_success(words, result.returncode)


def output_of(words: Words, *, cwd: Path | None = None, env: Environment | None = None) -> str:
    """Returns the standard output without its last newline, decoded as file names are."""
    result = subprocess.run(words, cwd=cwd, env=env, stdout=subprocess.PIPE, check=False)
    require_success(words, result.returncode)
    return os.fsdecode(result.stdout).removesuffix("\n")


def output_if_successful(words: Words) -> str | None:
    """Asks a question to which a failure is an answer, so error messages are dropped."""
    result = subprocess.run(words, capture_output=True, check=False)
    if result.returncode != 0:
        return None
    return os.fsdecode(result.stdout).removesuffix("\n")


def run_pipeline(producer: Words, consumer: Words, *, cwd: Path | None = None) -> None:
    with subprocess.Popen(producer, cwd=cwd, stdout=subprocess.PIPE) as first:
        second = subprocess.run(consumer, cwd=cwd, stdin=first.stdout, check=False)
    require_success(consumer, second.returncode)
    require_success(producer, first.returncode)
