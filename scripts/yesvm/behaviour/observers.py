# SPDX-License-Identifier: GPL-2.0-only
"""The ways in which a scenario watches its objects: poll, epoll, inotify, signals and timestamps.

Each function starts the watching. It returns an observer, which adds calls after each action.
"""

from collections.abc import Callable

from yesvm.behaviour.actions import choose_end
from yesvm.behaviour.calls import Argument, constant, helper, variable
from yesvm.behaviour.objects import Descriptor, Draft

Observer = Callable[[], None]

POLL_EVENTS = constant("POLLIN", "POLLOUT", "POLLRDNORM", "POLLWRNORM", "POLLPRI")


def do_nothing() -> None:
    pass


def poll(draft: Draft, end: Descriptor, events: Argument, timeout: int) -> None:
    draft.observe("poll", end.kind, helper("poll_for", end.argument, events), 1, timeout)


def watch_with_poll(draft: Draft) -> Observer:
    def observe() -> None:
        end = choose_end(draft, "pipe")
        if draft.one_in(4):
            poll(draft, end, constant("POLLIN" if end in draft.readers else "POLLOUT"), -1)
        else:
            poll(draft, end, POLL_EVENTS, 0)

    return observe


def watch_with_epoll(draft: Draft) -> Observer:
    pipe_ends = {end.index: end for end in draft.readers + draft.writers if end.kind == "pipe"}
    watched = [end for end in pipe_ends.values() if not draft.one_in(3)]
    return watch_ends_with_epoll(draft, watched, blocks_one_in=5)


def watch_ends_with_epoll(draft: Draft, watched: list[Descriptor], blocks_one_in: int) -> Observer:
    epoll = draft.open_with("epoll_create1", "", 0)
    mode = draft.pick("", "EPOLLET", "EPOLLET", "EPOLLONESHOT", "EPOLLEXCLUSIVE", "EPOLLEXCLUSIVE")

    def control(operation: str, end: Descriptor) -> None:
        events = constant("EPOLLIN" if end in draft.readers else "EPOLLOUT", mode)
        interest = helper("interest", events, end.index)
        draft.add("epoll_ctl", "pipe", epoll.argument, constant(operation), end.argument, interest)

    def observe() -> None:
        if watched and draft.one_in(4 if mode == "EPOLLONESHOT" else 30):
            operation = draft.pick("EPOLL_CTL_MOD", "EPOLL_CTL_MOD", "EPOLL_CTL_DEL")
            control(operation, draft.pick(*watched))
        timeout = -1 if draft.one_in(blocks_one_in) else 0
        draft.observe("epoll_wait", "", epoll.argument, helper("ready_events"), 8, timeout)

    for end in watched:
        control("EPOLL_CTL_ADD", end)
    return observe


def watch_with_inotify(draft: Draft) -> Observer:
    inotify = draft.open_with("inotify_init1", "", constant("IN_NONBLOCK"))
    for inode in draft.inodes:
        name = helper("path_of", inode.argument)
        draft.add(
            "inotify_add_watch", inode.kind, inotify.argument, name, constant("IN_ALL_EVENTS")
        )
    return lambda: draft.observe(
        "read", "inotify", inotify.argument, helper("inotify_events"), 1024
    )


def watch_with_signals(draft: Draft) -> Observer:
    """The transcript has every signal, so no call needs to follow an action."""
    for end in draft.readers + draft.writers:
        if end.kind == "pipe":
            draft.fcntl(end, "F_SETOWN", helper("getpid"))
            # Unlike SIGIO, a real-time signal is queued each time, and says which event it is for.
            if not draft.one_in(4):
                draft.fcntl(end, "F_SETSIG", constant("SIGRTMIN"))
            draft.fcntl(end, "F_SETFL", constant("O_ASYNC"))
    return do_nothing


def watch_timestamps(draft: Draft) -> Observer:
    candidates = [end for end in draft.readers if end.kind in ("pipe", "file")]
    if not candidates:
        return do_nothing
    inode = draft.pick(*candidates)

    def reset() -> None:
        draft.observe("futimens", inode.kind, inode.argument, variable("zero_times"))

    def observe() -> None:
        draft.observe("fstat", inode.kind, inode.argument, helper("status"))
        reset()

    reset()
    return observe
