# SPDX-License-Identifier: GPL-2.0-only
"""A scenario that is being drawn, and the calls that make its pipes, files and sockets."""

import random
from dataclasses import dataclass, field
from typing import TypeVar

from yesvm.behaviour.calls import (
    NULL,
    Argument,
    Call,
    as_argument,
    constant,
    fd,
    fd_pair,
    helper,
    number,
    optional_flags,
    path,
    variable,
)

PAGE = 4096
DEFAULT_PIPE_SIZE = 16 * PAGE
Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Descriptor:
    index: int  # in fd[]
    kind: str  # "pipe", which includes FIFOs, "file", "socket" or "special file"
    capacity: int = DEFAULT_PIPE_SIZE  # what a pipe held when it was made

    @property
    def argument(self) -> Argument:
        return fd(self.index)


@dataclass
class Draft:
    random: random.Random
    calls: list[Call] = field(default_factory=list)
    fd_count: int = 0
    readers: list[Descriptor] = field(default_factory=list)
    writers: list[Descriptor] = field(default_factory=list)
    # One descriptor for each pipe, FIFO and file, through which it can be opened again.
    inodes: list[Descriptor] = field(default_factory=list)

    def one_in(self, count: int) -> bool:
        return self.random.randrange(count) == 0

    def pick(self, *choices: Choice) -> Choice:
        return self.random.choice(choices)

    def sometimes(self, flag: str, one_in: int) -> str:
        return flag if self.one_in(one_in) else ""

    def reserve_fds(self, count: int) -> int:
        self.fd_count += count
        return self.fd_count - count

    def add(self, name: str, subject: str, *values: Argument | int) -> None:
        self.calls.append(Call(name, tuple(map(as_argument, values)), subject))

    def observe(self, name: str, subject: str, *values: Argument | int) -> None:
        self.calls.append(Call(name, tuple(map(as_argument, values)), subject, only_observes=True))

    def open_with(self, name: str, kind: str, *values: Argument | int) -> Descriptor:
        index = self.reserve_fds(1)
        self.calls.append(Call(name, tuple(map(as_argument, values)), kind, result_fd=index))
        return Descriptor(index, kind)

    def fcntl(self, target: Descriptor, command: str, value: Argument | int) -> None:
        self.add("fcntl", f"{target.kind}, {command}", target.argument, constant(command), value)

    def write(self, target: Descriptor, size: int) -> None:
        # The surplus makes each write start at another place in the data.
        source = helper("data", size + self.random.randrange(PAGE))
        self.add("write", target.kind, target.argument, source, size)

    def reopen(self, inode: Descriptor, *flags: str) -> Descriptor:
        name = helper("path_of", inode.argument)
        return self.open_with("open", inode.kind, name, constant(*flags))


def size_and_fill(draft: Draft, reader: int, writer: int) -> None:
    """A small pipe that starts full, or nearly so, soon makes calls sleep."""
    capacity = draft.pick(PAGE, PAGE, 2 * PAGE, 2 * PAGE, 4 * PAGE, 16 * PAGE, 16 * PAGE, 32 * PAGE)
    write_end = Descriptor(writer, "pipe", capacity)
    if capacity != DEFAULT_PIPE_SIZE:
        draft.add("fcntl", "new pipe", write_end.argument, constant("F_SETPIPE_SZ"), capacity)
    if size := draft.pick(0, 0, 0, 100, capacity // 2, capacity - 100, capacity, capacity):
        draft.write(write_end, size)
    draft.readers.append(Descriptor(reader, "pipe", capacity))
    draft.writers.append(write_end)


def add_empty_pipe(draft: Draft, *flags: str) -> int:
    """Returns the index of the read end. The write end follows it."""
    first = draft.reserve_fds(2)
    draft.add("pipe2", "", fd_pair(first), optional_flags(*flags))
    draft.inodes.append(Descriptor(first, "pipe"))
    return first


def add_pipe(draft: Draft) -> None:
    first = add_empty_pipe(draft, draft.sometimes("O_DIRECT", 4), draft.sometimes("O_NONBLOCK", 5))
    size_and_fill(draft, first, first + 1)


def add_worn_pipes(draft: Draft) -> None:
    """Their ring indexes are about to pass 65535, which matters if they have 16 bits."""
    ends = [Descriptor(add_empty_pipe(draft), "pipe") for _ in range(2)]
    both_ends = [fd(reader.index + end) for reader in ends for end in (0, 1)]
    draft.add("wear_pipes", "", *both_ends, 65536 - draft.pick(1, 2, 3, 9))
    for reader in ends:
        draft.readers.append(reader)
        draft.writers.append(Descriptor(reader.index + 1, "pipe"))
        draft.write(draft.writers[-1], draft.pick(PAGE, 9 * PAGE, 16 * PAGE))


def add_unopened_fifo(draft: Draft) -> Descriptor:
    fifo = draft.open_with("make_fifo", "pipe")
    draft.inodes.append(fifo)
    return fifo


def add_fifo(draft: Draft) -> None:
    fifo = add_unopened_fifo(draft)
    reader = draft.reopen(fifo, "O_RDONLY", "O_NONBLOCK")
    writer = draft.reopen(fifo, draft.pick("O_WRONLY", "O_WRONLY", "O_RDWR"))
    draft.fcntl(reader, "F_SETFL", 0)
    size_and_fill(draft, reader.index, writer.index)


def add_file(draft: Draft) -> None:
    folder = path(draft.pick("/dev/shm", "/tmp"))
    flags = constant("O_TMPFILE", "O_RDWR", draft.sometimes("O_APPEND", 8))
    file = draft.open_with("open", "file", folder, flags, Argument("0600", str(0o600)))
    if size := draft.pick(0, 100, PAGE, 5000, 70000, 150000):
        draft.write(file, size)
    if draft.one_in(3):
        draft.add("ftruncate", "file", file.argument, size + draft.pick(1, 3 * PAGE))
    if size and not draft.one_in(5):
        draft.add("lseek", "file", file.argument, draft.pick(0, 0, 7), constant("SEEK_SET"))
    if draft.one_in(6):
        draft.fcntl(file, "F_SETFL", constant("O_DIRECT"))
    draft.inodes.append(file)
    draft.readers.append(file)
    draft.writers.append(file)


def set_socket_option(draft: Draft, end: Descriptor, level: str, name: str, value: int) -> None:
    option = (constant(level), constant(name), helper("integer", value), number(4))
    draft.add("setsockopt", "socket", end.argument, *option)


def use_sockets(draft: Draft, reader: Descriptor, writer: Descriptor) -> None:
    if draft.one_in(2):
        set_socket_option(draft, writer, "SOL_SOCKET", "SO_SNDBUF", PAGE)
    for _ in range(draft.pick(0, 1, 2)):
        draft.write(writer, draft.pick(100, 3000, 20000))
    draft.readers.append(reader)
    draft.writers.append(writer)


def add_unix_sockets(draft: Draft) -> None:
    """A splice that sleeps on a socket holds its pipe's lock, and stops the other calls on it."""
    first = draft.reserve_fds(2)
    nonblocking = draft.sometimes("SOCK_NONBLOCK", 2)
    kind = constant(draft.pick("SOCK_STREAM", "SOCK_STREAM", "SOCK_DGRAM"), nonblocking)
    draft.add("socketpair", "", constant("AF_UNIX"), kind, 0, fd_pair(first))
    use_sockets(draft, Descriptor(first, "socket"), Descriptor(first + 1, "socket"))


def add_tcp_sockets(draft: Draft) -> None:
    """These never block, because TCP's timers would decide when a call wakes."""
    kind = (constant("AF_INET"), constant("SOCK_STREAM", "SOCK_NONBLOCK"), number(0))
    address = variable("&address")
    listener = draft.open_with("socket", "socket", *kind)
    draft.add("listen", "socket", listener.argument, 1)
    draft.add("getsockname", "socket", listener.argument, address, helper("integer", 16))
    writer = draft.open_with("socket", "socket", *kind)
    draft.add("connect", "socket", writer.argument, address, 16)
    flags = constant("SOCK_NONBLOCK")
    reader = draft.open_with("accept4", "socket", listener.argument, NULL, NULL, flags)
    set_socket_option(draft, writer, "IPPROTO_TCP", "TCP_NODELAY", 1)
    use_sockets(draft, reader, writer)


def add_special_file(draft: Draft) -> None:
    name = draft.pick("/dev/zero", "/dev/null", "/dev/full", "/proc/sys/kernel/ostype", "/tmp", "")
    if name:
        mode = constant("O_RDWR" if name.startswith("/dev/") else "O_RDONLY")
        special = draft.open_with("open", "special file", path(name), mode)
    else:
        special = draft.open_with("eventfd", "special file", 1, constant("EFD_NONBLOCK"))
    draft.readers.append(special)
    draft.writers.append(special)
