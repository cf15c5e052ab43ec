# SPDX-License-Identifier: GPL-2.0-only
"""Drawing whole scenarios from a seed.

Each scenario has a theme, and uses only some kinds of call. That reaches deep states, such as three
sleepers on one pipe, far more often than an even mix of everything would.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from yesvm.behaviour import actions, objects, observers
from yesvm.behaviour.calls import Scenario, constant, helper, path
from yesvm.behaviour.objects import Descriptor, Draft

Action = Callable[[Draft], None]

ACTIONS_PER_SCENARIO = 20
READS_AND_WRITES = (actions.read, actions.write)
PIPE_TRANSFERS = (actions.splice, actions.tee, actions.vmsplice, actions.read_or_write_pieces)
PIPE_CONTROLS = (actions.resize, actions.change_flags, actions.ask, actions.interrupt)
SYSCTLS = (
    *(("pipe-max-size", size) for size in (0, 5000, 32768, 32768, 2**31 + 1)),
    *(("pipe-user-pages-hard", pages) for pages in (20, 16384, 16388)),
    ("pipe-user-pages-soft", 20),
)
# More than this many bytes are never left in a pipe.
DRAINED_BYTES = 1 << 20


def some_of(draft: Draft, choices: Sequence[Action]) -> list[Action]:
    return [action for action in choices if draft.one_in(2)]


def add_pipe_or_fifo(draft: Draft) -> None:
    draft.pick(objects.add_pipe, objects.add_pipe, objects.add_fifo)(draft)


# A theme makes the objects, and returns the actions to choose from. One may be listed twice.


def one_pipe(draft: Draft) -> list[Action]:
    add_pipe_or_fifo(draft)
    extras = (actions.vmsplice, actions.read_or_write_pieces, actions.open_again, *PIPE_CONTROLS)
    return [*READS_AND_WRITES * 3, *some_of(draft, extras)]


def crowded_pipe(draft: Draft) -> list[Action]:
    """Calls and epoll watchers sleep on one side of a pipe, and then the other side starts work."""
    first = objects.add_empty_pipe(draft)
    draft.readers.append(Descriptor(first, "pipe"))
    draft.writers.append(Descriptor(first + 1, "pipe"))
    sleeper, waker = draft.pick(READS_AND_WRITES, READS_AND_WRITES[::-1])
    watched = draft.readers
    if sleeper == actions.write:
        draft.write(draft.writers[0], objects.DEFAULT_PIPE_SIZE)
        watched = draft.writers
    for _ in range(draft.pick(1, 2)):
        wait_in_epoll = observers.watch_ends_with_epoll(draft, watched, blocks_one_in=1)
        wait_in_epoll()
    for _ in range(draft.pick(1, 2, 3)):
        sleeper(draft)
    for _ in range(3):
        waker(draft)
    return [sleeper, waker, waker, *some_of(draft, (actions.vmsplice, actions.resize))]


def two_pipes(draft: Draft) -> list[Action]:
    for _ in range(2):
        add_pipe_or_fifo(draft)
    transfers = [actions.splice, actions.tee, *some_of(draft, PIPE_TRANSFERS)]
    return [*READS_AND_WRITES * 2, *transfers, *some_of(draft, PIPE_CONTROLS)]


def pipe_and_another_object(draft: Draft) -> list[Action]:
    add_pipe_or_fifo(draft)
    others = (objects.add_file, objects.add_special_file, objects.add_unix_sockets)
    draft.pick(*others, *others, objects.add_tcp_sockets)(draft)
    extras = some_of(draft, (actions.vmsplice, actions.sendfile, *PIPE_CONTROLS))
    return [*READS_AND_WRITES, *[actions.splice] * 5, *extras]


def files_and_sockets(draft: Draft) -> list[Action]:
    objects.add_file(draft)
    objects.add_file(draft)
    sockets = (objects.add_unix_sockets, objects.add_tcp_sockets)
    draft.pick(objects.add_pipe, objects.add_special_file, *sockets)(draft)
    transfers = (actions.copy_file_range, *[actions.sendfile] * 3, actions.splice)
    return [*READS_AND_WRITES, *transfers, actions.open_again]


def fifo_opens(draft: Draft) -> list[Action]:
    objects.add_unopened_fifo(draft)
    opens = [actions.open_again] * 3 + [actions.close] * 2
    return [*opens, *READS_AND_WRITES, *some_of(draft, (actions.interrupt, actions.ask))]


def near_the_pipe_quota(draft: Draft) -> list[Action]:
    if draft.one_in(2):
        name, value = draft.pick(*SYSCTLS)
        draft.add("set_sysctl", "", path(f"/proc/sys/fs/{name}"), value)
    if not draft.one_in(4):
        draft.add("use_up_quota", "", draft.pick(0, 0, 16, 31, 32, 48, 64, 600, 16384))
    add_pipe_or_fifo(draft)
    return [
        *[actions.make_pipe] * 2,
        *[actions.resize] * 3,
        actions.ask,
        actions.write,
        actions.open_again,
    ]


def near_other_limits(draft: Draft) -> list[Action]:
    objects.add_pipe(draft)
    objects.add_file(draft)
    draft.add("setrlimit", "", constant("RLIMIT_NOFILE"), helper("limit", draft.pick(7, 8, 9, 10)))
    draft.add("setrlimit", "", constant("RLIMIT_FSIZE"), helper("limit", draft.pick(5000, 70000)))
    return [actions.make_pipe, actions.open_again, actions.write, actions.splice, actions.sendfile]


def worn_pipes(draft: Draft) -> list[Action]:
    objects.add_worn_pipes(draft)
    return [*READS_AND_WRITES, *PIPE_TRANSFERS, actions.ask, actions.ask]


# Each theme has its share of 100 scenarios. Wearing pipes takes as long as ten other scenarios.
THEMES = {
    one_pipe: 15,
    crowded_pipe: 8,
    two_pipes: 22,
    pipe_and_another_object: 25,
    files_and_sockets: 10,
    fifo_opens: 8,
    near_the_pipe_quota: 7,
    near_other_limits: 3,
    worn_pipes: 2,
}


def start_observers(draft: Draft) -> list[observers.Observer]:
    """Polling a pipe changes when it sends wake-ups, so half of the scenarios never poll."""
    starters: list[Callable[[Draft], observers.Observer]] = []
    if draft.one_in(2):
        starters.append(
            observers.watch_with_poll if draft.one_in(2) else observers.watch_with_epoll
        )
    if draft.one_in(5):
        starters.append(observers.watch_with_signals)
    if draft.one_in(4):
        starters.append(draft.pick(observers.watch_with_inotify, observers.watch_timestamps))
    return [start(draft) for start in starters]


def finish(draft: Draft) -> None:
    """Ends the calls that still sleep, and looks at what each object holds."""
    draft.add("interrupt_sleepers", "", 0)
    for reader in draft.readers:
        if reader.kind == "special file":
            continue
        if reader.kind == "file":
            draft.add("lseek", "file", reader.argument, 0, constant("SEEK_CUR"))
            draft.add("lseek", "file", reader.argument, 0, constant("SEEK_SET"))
        rest = helper("buffer", DRAINED_BYTES)
        draft.add("read", reader.kind, reader.argument, rest, DRAINED_BYTES)


def generate(seed: int, number: int) -> Scenario:
    draft = Draft(random.Random(f"{seed} {number}"))
    theme = draft.random.choices(list(THEMES), list(THEMES.values()))[0]
    chosen_actions = theme(draft)
    started = start_observers(draft)
    # Little can happen after a close, so most scenarios have theirs near the end.
    closes_after = draft.random.randrange(ACTIONS_PER_SCENARIO // 3, ACTIONS_PER_SCENARIO)
    interrupts = draft.one_in(4)
    action = draft.pick(*chosen_actions)
    for count in range(ACTIONS_PER_SCENARIO):
        if count >= closes_after and draft.one_in(4):
            actions.close(draft)
        else:
            # Repeating an action makes several calls sleep in the same place.
            if not draft.one_in(4):
                action = draft.pick(*chosen_actions)
            action(draft)
        if interrupts and draft.one_in(6):
            draft.calls[-1] = replace(draft.calls[-1], interrupts_first=True)
        for observe in started:
            observe()
    finish(draft)
    return tuple(draft.calls)
