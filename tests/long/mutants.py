# SPDX-License-Identifier: GPL-2.0-only
"""mutants.py SEED [COUNT]: how many one-line mutants of the pipe code does "make compare" find?

Each mutant drops one statement, or one check, from fs/pipe.c or fs/splice.c. The sample has 100
unless COUNT is given. This is a measurement, and no step of "make test-all".
"""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from long_runs import linux_tree, require
from planted_faults import SCENARIOS, build_planted_kernel, declare_parameter, is_on
from yesvm import process
from yesvm.behaviour.transcript import find_differences
from yesvm.compare.patch import CONTINUATIONS, strip_comments
from yesvm.entry import run_script
from yesvm.messages import Failure
from yesvm.paths import Verdict

FILES = ("fs/pipe.c", "fs/splice.c")
# The guests' kernel is built without these, so the code that they guard is no part of it.
LEFT_OUT = re.compile(r"#ifdef CONFIG_(WATCH_QUEUE|PROVE_LOCKING)")
CHECK = re.compile(r"(\t+(?:\} else )?if )(\(.*)")
# A call, an assignment or an increment. A declaration starts with two words.
STATEMENT = re.compile(
    r"(\t+)((?:\(void\) )?[*+-]*[A-Za-z_][\w.>\[\]& -]*?(?:\(|\+\+|--| \S?= ).*)"
)
NOT_A_STATEMENT = re.compile(r"\s*(\w+ +\**\w|(if|for|while|switch|return|DEFINE_\w+)\b)")
BATCH = 50


@dataclass(frozen=True)
class Mutant:
    file: str
    first: int  # the indexes of its first and last lines
    last: int
    is_check: bool
    function: str
    text: str


def find_end(code, first):
    """Returns the index of the line on which a statement or a condition ends."""
    last = first
    while (text := "".join(code[first : last + 1])).count("(") > text.count(")"):
        last += 1
    while not CHECK.match(code[first]) and not code[last].endswith(";"):
        last += 1
    return last


def list_mutants(file, code):
    mutants = []
    function = ""
    in_body = is_left_out = False
    for index, line in enumerate(code):
        if line.startswith("#"):
            is_left_out = bool(LEFT_OUT.match(line))
        elif name := re.match(r"SYSCALL_DEFINE\d\((\w+)|(?=\w).*?(\w+)\(", line):
            function = name[1] or name[2]
        elif line in ("{", "}"):
            in_body = line == "{"
        if not in_body or is_left_out or code[index - 1].endswith(CONTINUATIONS):
            continue
        is_check = bool(CHECK.match(line))
        if is_check or (STATEMENT.match(line) and not NOT_A_STATEMENT.match(line)):
            last = find_end(code, index)
            mutants.append(Mutant(file, index, last, is_check, function, line.strip()))
    return mutants


def add_switch(code, mutant, number):
    if mutant.is_check:
        code[mutant.first] = CHECK.sub(rf"\1(!{is_on(number)} && \2", code[mutant.first])
        condition, _, rest = code[mutant.last].rpartition(")")
        code[mutant.last] = f"{condition})){rest}"
    else:
        code[mutant.first] = f"{{ if (!{is_on(number)}) {code[mutant.first]}"
        code[mutant.last] += " }"


def plant_sample(linux, seed, count):
    code = {file: strip_comments((linux / file).read_text()) for file in FILES}
    population = [mutant for file in FILES for mutant in list_mutants(file, code[file])]
    print(f"A sample of {count} from {len(population)} mutants, with the seed {seed}")
    sample = random.Random(seed).sample(population, count)
    for number, mutant in enumerate(sample, 1):
        add_switch(code[mutant.file], mutant, number)
    for file in FILES:
        (linux / file).write_text("\n".join(code[file]) + "\n")
        declare_parameter(linux / file)
    return sample


def behaves_differently(kernel, number, expected):
    """This stops at the first difference that shows twice, and does not reduce it."""
    with kernel.open_server(number, f"scenarios-{number}") as server:
        for start in range(0, len(SCENARIOS), BATCH):
            batch = SCENARIOS[start : start + BATCH]
            transcripts = server.run(batch, max_deaths=1)
            for scenario, old, new in zip(batch, expected[start:], transcripts, strict=False):
                if find_differences(scenario, old, new) and server.run([scenario]) != [old]:
                    return True
    return False


def find_mutant(kernel, number, expected):
    try:
        if behaves_differently(kernel, number, expected):
            return "scenarios"
    except Failure:
        return "no boot"
    verdict, _ = kernel.try_paths(number)
    return "paths" if verdict == Verdict.WRONG else "SURVIVES"


def main(host, settings, arguments):
    require(1 <= len(arguments) <= 2, "the arguments SEED [COUNT]")
    seed, count = [*map(int, arguments), 100][:2]
    with linux_tree(host) as linux:
        sample = plant_sample(linux, seed, count)
        kernel = build_planted_kernel(host, settings, linux, "mutants")
    with kernel.open_server(0, "scenarios-old") as server:
        expected = server.run(SCENARIOS)
    require(find_mutant(kernel, 0, expected) == "SURVIVES", "the unchanged kernel to pass")

    found = 0
    with ThreadPoolExecutor(process.cpu_count()) as executor:
        results = executor.map(lambda n: find_mutant(kernel, n, expected), range(1, count + 1))
        for mutant, result in zip(sample, results, strict=True):
            place = f"{mutant.file}:{mutant.first + 1}"
            print(f"{result:<10}{place:<17}{mutant.function}: {mutant.text}", flush=True)
            if result in ("scenarios", "paths"):
                found += 1
    print(f"{found} of {count} were found")
    return 0


run_script(main)
