# SPDX-License-Identifier: GPL-2.0-only
"""The calls that a scenario makes on its objects.

Their arguments are usually sensible, and sometimes an ordinary programming mistake.
"""

from dataclasses import replace

from yesvm.behaviour.calls import NULL, Argument, constant, fd_pair, helper, optional_flags
from yesvm.behaviour.objects import PAGE, Descriptor, Draft

# Each kind of mistake is made in about one call out of this many.
RARELY = 25
UNKNOWN_FLAG = "0x400000"
LARGEST_OFFSET = 2**63 - 1
# runtime.h has MAX_FDS descriptors, and this one is never opened.
BAD_DESCRIPTOR = Descriptor(63, "bad descriptor")


def choose(draft: Draft, candidates: list[Descriptor], kind: str) -> Descriptor:
    """Prefers a descriptor of that kind. An empty kind prefers none."""
    if draft.one_in(RARELY) or not candidates:
        return draft.pick(*draft.readers, *draft.writers, BAD_DESCRIPTOR)
    return draft.pick(*([one for one in candidates if one.kind == kind] or candidates))


def choose_reader(draft: Draft, kind: str = "") -> Descriptor:
    return choose(draft, draft.readers, kind)


def choose_writer(draft: Draft, kind: str = "") -> Descriptor:
    return choose(draft, draft.writers, kind)


def choose_end(draft: Draft, kind: str = "") -> Descriptor:
    return choose(draft, draft.readers + draft.writers, kind)


def choose_length(draft: Draft, target: Descriptor) -> int:
    """Many bugs need an exact size: a whole page, a whole pipe, or the 16 slots of an array."""
    if draft.one_in(RARELY):
        return 0
    exact = draft.pick(PAGE, PAGE, 2 * PAGE, target.capacity, target.capacity, 16 * PAGE, 33 * PAGE)
    small = draft.pick(1, 2, 100, draft.random.randrange(1, PAGE))
    return draft.pick(small, small, exact, exact, exact + draft.pick(-1, 1, small))


def choose_memory(draft: Draft, name: str, length: int) -> Argument:
    """name is "data" or "buffer". By mistake, the memory may be shorter than the length."""
    if length and draft.one_in(RARELY):
        return replace(helper(name, draft.pick(0, length // 2)), is_too_short=True)
    return helper(name, length + draft.pick(0, draft.random.randrange(PAGE)))


def choose_pieces(draft: Draft, name: str, target: Descriptor) -> tuple[Argument, int]:
    """Returns an array of struct iovec, and its length."""
    length = choose_length(draft, target)
    # The kernel keeps up to 8 on its stack.
    count = 0 if draft.one_in(RARELY) else draft.pick(1, 1, 2, 3, 9, 20)
    if draft.one_in(2 * RARELY):
        return helper("data", 0), count
    return helper("pieces", choose_memory(draft, name, length), length, count), count


def choose_offset(draft: Draft, target: Descriptor, which: int) -> Argument:
    if not draft.one_in(2 if target.kind == "file" else RARELY):
        return NULL
    if draft.one_in(RARELY // 2):
        return draft.pick(
            helper("offset", which, -1), helper("offset", which, LARGEST_OFFSET), helper("data", 0)
        )
    return helper("offset", which, draft.pick(0, 0, 1, 99, PAGE, 4999, 70000))


def choose_splice_flags(draft: Draft) -> Argument:
    return optional_flags(
        draft.sometimes("SPLICE_F_NONBLOCK", 4),
        draft.sometimes(draft.pick("SPLICE_F_MOVE", "SPLICE_F_MORE", "SPLICE_F_GIFT"), 8),
        draft.sometimes(UNKNOWN_FLAG, RARELY),
    )


def direction(source: Descriptor, target: Descriptor) -> str:
    return f"{source.kind} to {target.kind}"


def read(draft: Draft) -> None:
    source = choose_reader(draft, draft.pick("pipe", "pipe", ""))
    length = choose_length(draft, source)
    draft.add("read", source.kind, source.argument, choose_memory(draft, "buffer", length), length)


def write(draft: Draft) -> None:
    target = choose_writer(draft, draft.pick("pipe", "pipe", ""))
    length = choose_length(draft, target)
    draft.add("write", target.kind, target.argument, choose_memory(draft, "data", length), length)


def read_or_write_pieces(draft: Draft) -> None:
    if draft.one_in(2):
        name, memory, end = "preadv2", "buffer", choose_reader(draft, "pipe")
    else:
        name, memory, end = "pwritev2", "data", choose_writer(draft, "pipe")
    # An offset of -1 stands for the file's position, and any other is a mistake on a pipe.
    offset = 0 if draft.one_in(RARELY // 2) else -1
    flags = optional_flags(draft.sometimes("RWF_NOWAIT", 2))
    draft.add(name, end.kind, end.argument, *choose_pieces(draft, memory, end), offset, flags)


def choose_two_pipes(draft: Draft) -> tuple[Descriptor, Descriptor]:
    """They are seldom the two ends of one pipe, whose indexes are next to each other."""
    source = choose_reader(draft, "pipe")
    others = [end for end in draft.writers if end.index != source.index + 1]
    return source, choose(draft, others, "pipe")


def splice(draft: Draft) -> None:
    other_kind = draft.pick("pipe", "pipe", *(end.kind for end in draft.readers))
    if other_kind == "pipe":
        source, target = choose_two_pipes(draft)
    elif draft.one_in(2):
        source, target = choose_reader(draft, other_kind), choose_writer(draft, "pipe")
    else:
        source, target = choose_reader(draft, "pipe"), choose_writer(draft, other_kind)
    length = choose_length(draft, target)
    if draft.one_in(RARELY // 2):
        length = draft.pick(2**31, 2**32, LARGEST_OFFSET, -1)
    draft.add(
        "splice",
        direction(source, target),
        *(source.argument, choose_offset(draft, source, 0)),
        *(target.argument, choose_offset(draft, target, 1)),
        length,
        choose_splice_flags(draft),
    )


def tee(draft: Draft) -> None:
    source, target = choose_two_pipes(draft)
    length = 2**31 - 1 if draft.one_in(6) else choose_length(draft, source)
    flags = choose_splice_flags(draft)
    draft.add("tee", direction(source, target), source.argument, target.argument, length, flags)


def vmsplice(draft: Draft) -> None:
    if draft.one_in(3):
        end = choose_reader(draft, "pipe")
        subject, memory = f"{end.kind} to memory", "buffer"
    else:
        end = choose_writer(draft, "pipe")
        subject, memory = f"memory to {end.kind}", "data"
    pieces = choose_pieces(draft, memory, end)
    draft.add("vmsplice", subject, end.argument, *pieces, choose_splice_flags(draft))


def sendfile(draft: Draft) -> None:
    source = choose_reader(draft, draft.pick("file", "file", "special file", ""))
    # If a file is sent onto itself, the bytes depend on how memory happens to be copied.
    others = [end for end in draft.writers if end != source]
    target = choose(draft, others, draft.pick("pipe", "file", "socket", "special file"))
    length = -1 if draft.one_in(RARELY) else choose_length(draft, target)
    offset = choose_offset(draft, source, 0)
    draft.add(
        "sendfile", direction(source, target), target.argument, source.argument, offset, length
    )


def copy_file_range(draft: Draft) -> None:
    source, target = choose_reader(draft, "file"), choose_writer(draft, "file")
    draft.add(
        "copy_file_range",
        direction(source, target),
        *(source.argument, choose_offset(draft, source, 0)),
        *(target.argument, choose_offset(draft, target, 1)),
        choose_length(draft, target),
        optional_flags(draft.sometimes(UNKNOWN_FLAG, RARELY)),
    )


def close(draft: Draft) -> None:
    end = choose_end(draft, draft.pick("pipe", "pipe", ""))
    draft.add("close", end.kind, end.argument)
    # A later call that used it would fail before it reached anything of interest.
    for ends in (draft.readers, draft.writers, draft.inodes):
        if end in ends:
            ends.remove(end)


def open_again(draft: Draft) -> None:
    if not draft.inodes:
        return
    mode = draft.pick("O_RDONLY", "O_WRONLY", "O_RDONLY", "O_WRONLY", "O_RDWR")
    if draft.one_in(RARELY):
        mode = "O_ACCMODE"
    opened = draft.reopen(draft.pick(*draft.inodes), mode, draft.sometimes("O_NONBLOCK", 3))
    if mode != "O_WRONLY":
        draft.readers.append(opened)
    if mode != "O_RDONLY":
        draft.writers.append(opened)


def make_pipe(draft: Draft) -> None:
    first = draft.reserve_fds(2)
    ends = helper("data", 4) if draft.one_in(5) else fd_pair(first)
    flag = draft.pick("", "", "O_CLOEXEC", "O_NONBLOCK", "O_DIRECT", "O_APPEND", "O_EXCL")
    if draft.one_in(6):
        # The C library's pipe() calls pipe2().
        draft.add("syscall", "pipe", constant("SYS_pipe"), ends)
    else:
        draft.add("pipe2", "", ends, optional_flags(flag))
    draft.readers.append(Descriptor(first, "pipe"))
    draft.writers.append(Descriptor(first + 1, "pipe"))
    for end in (draft.readers[-1], draft.writers[-1]):
        draft.fcntl(end, draft.pick("F_GETFL", "F_GETFD", "F_GETPIPE_SZ"), 0)


def resize(draft: Draft) -> None:
    size = PAGE * draft.pick(1, 2, 3, 4, 8, 16, 32, 64)
    if draft.one_in(4):
        size = draft.pick(0, 1, 256 * PAGE, 256 * PAGE + 1, 2**30, 2**31 + 1, -1)
    draft.fcntl(choose_end(draft, "pipe"), "F_SETPIPE_SZ", size)


def change_flags(draft: Draft) -> None:
    end = choose_end(draft, "pipe")
    if end.kind == "pipe":
        flags = (draft.sometimes("O_NONBLOCK", 2), draft.sometimes("O_DIRECT", 3))
        draft.fcntl(end, "F_SETFL", optional_flags(*flags))


def ask(draft: Draft) -> None:
    end = choose_end(draft, "pipe")
    if draft.one_in(2):
        draft.fcntl(end, draft.pick("F_GETPIPE_SZ", "F_GETFL"), 0)
    elif draft.one_in(5):
        draft.add("lseek", end.kind, end.argument, 0, constant("SEEK_CUR"))
    else:
        command = "TCGETS" if draft.one_in(5) else "FIONREAD"
        subject = f"{end.kind}, {command}"
        draft.observe("ioctl", subject, end.argument, constant(command), helper("integer", -1))


def interrupt(draft: Draft) -> None:
    draft.add("interrupt_sleepers", "", optional_flags(draft.sometimes("SA_RESTART", 2)))
