# SPDX-License-Identifier: GPL-2.0-only
"""A scenario's calls. Each has two spellings: in C, and for userspace/scenarios/interpreter.c."""

import fcntl
import os
import resource
import select
import signal
import socket
import termios
from dataclasses import dataclass

# These are the constants that Python's own modules lack. Guests that run scenarios are x86-64.
OTHER_CONSTANTS = {
    "EPOLL_CTL_ADD": 1,
    "EPOLL_CTL_DEL": 2,
    "EPOLL_CTL_MOD": 3,
    "IN_ALL_EVENTS": 0xFFF,
    "IN_NONBLOCK": os.O_NONBLOCK,
    "SA_RESTART": 0x10000000,
    "SPLICE_F_GIFT": 8,
    "SYS_pipe": 22,
}


@dataclass(frozen=True)
class Argument:
    in_c: str
    encoded: str
    fds: frozenset[int] = frozenset()  # the indexes in fd[] that it reads or fills
    is_optional_flags: bool = False  # a reduction may try 0 instead
    is_too_short: bool = False  # the call will run off the end of this memory


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Argument, ...]
    subject: str = ""  # what it acts on, such as "pipe" or "pipe to file"
    result_fd: int | None = None  # the index in fd[] that gets its result
    only_observes: bool = False
    # The calls that sleep get a signal just before, and so may wake for two reasons at once.
    interrupts_first: bool = False

    @property
    def fds(self) -> frozenset[int]:
        own = frozenset(() if self.result_fd is None else (self.result_fd,))
        return own.union(*(argument.fds for argument in self.arguments))

    @property
    def in_c(self) -> str:
        expression = f"{self.name}({', '.join(argument.in_c for argument in self.arguments)})"
        if self.result_fd is not None:
            expression = f"fd[{self.result_fd}] = {expression}"
        return f"interrupt_sleepers(0), {expression}" if self.interrupts_first else expression

    @property
    def encoded(self) -> str:
        index = -1 if self.result_fd is None else self.result_fd
        head = [str(int(self.interrupts_first)), str(index), self.name]
        return " ".join(head + [argument.encoded for argument in self.arguments])


Scenario = tuple[Call, ...]

NULL = Argument("NULL", "0")


def encode(scenario: Scenario) -> str:
    return "\n".join(call.encoded for call in scenario)


def number(value: int) -> Argument:
    return Argument(str(value), str(value))


def as_argument(value: Argument | int) -> Argument:
    return number(value) if isinstance(value, int) else value


def value_of(name: str) -> int:
    if name.startswith("0x"):
        return int(name, 16)
    for module in (os, fcntl, select, socket, signal, resource, termios):
        if hasattr(module, name):
            return int(getattr(module, name))
    return OTHER_CONSTANTS[name]


def constant(*names: str) -> Argument:
    """Joins C's constants with "|". An empty name is left out."""
    given = [name for name in names if name]
    value = 0
    for name in given:
        value |= value_of(name)
    return Argument(" | ".join(given) or "0", str(value))


def optional_flags(*names: str) -> Argument:
    joined = constant(*names)
    return Argument(joined.in_c, joined.encoded, is_optional_flags=any(names))


def path(text: str) -> Argument:
    return Argument(f'"{text}"', text)


def variable(name: str) -> Argument:
    return Argument(name, name)


def fd(index: int) -> Argument:
    return Argument(f"fd[{index}]", f"fd {index}", frozenset({index}))


def fd_pair(index: int) -> Argument:
    return Argument(f"&fd[{index}]", f"&fd {index}", frozenset({index, index + 1}))


def helper(name: str, *values: Argument | int) -> Argument:
    """Returns what a function of userspace/scenarios/runtime.h makes, such as buffer(16)."""
    arguments = [as_argument(value) for value in values]
    return Argument(
        in_c=f"{name}({', '.join(argument.in_c for argument in arguments)})",
        encoded=" ".join([name, *(argument.encoded for argument in arguments)]),
        fds=frozenset().union(*(argument.fds for argument in arguments)),
        is_too_short=any(argument.is_too_short for argument in arguments),
    )
