# SPDX-License-Identifier: GPL-2.0-only
"""Finding what a program could see differently on two kernels.

A scenario is a list of system calls, drawn from a seed. Both kernels run it, and each gives a
transcript. The old kernel is the specification, so no model of the right behaviour is needed.

    calls.py        what a call is
    objects.py      the calls that make a scenario's pipes, files and sockets
    actions.py      the calls that it makes on them
    observers.py    the calls that watch them
    generate.py     whole scenarios
    server.py       running them in a guest
    transcript.py   the differences between two transcripts
    examples.py     naming a difference, and telling which ones have the same cause
    reduce.py       cutting an example down to the fewest calls
    search.py       finding one reduced example of each distinct difference
    reproducer.py   writing a scenario as a standalone C program
"""
