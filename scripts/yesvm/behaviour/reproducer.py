# SPDX-License-Identifier: GPL-2.0-only
"""Writing an example as a standalone C program, which can go into a bug report."""

import re

from yesvm import TOP
from yesvm.behaviour.examples import Example
from yesvm.behaviour.transcript import ASLEEP, NOTHING

RUNTIME = TOP / "userspace/scenarios/runtime.h"
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
# In this order: a macro, a function, and a variable, whose name comes last.
DEFINED_NAME = (
    r"\A#define (\w+)",
    r"\Astatic [\w *]+?\b(\w+)\(",
    r"(\w+)(?:\[\w+\])?;\Z",
)

PROGRAM = """\
/*
 * {title}.
 *
 * Build this with "cc -pthread", and run it as root. Under "step {step}":
 *   {old_name}: {old}
 *   {new_name}: {new}
 */
#define _GNU_SOURCE
{includes}

{definitions}

static long make_call(int number)
{{
	switch (number) {{
{cases}
	}}
	abort();
}}

int main(void)
{{
	run_scenario({step});
	return 0;
}}
"""


def defined_name(paragraph: str) -> str:
    code = COMMENT.sub("", paragraph).strip()
    matches = (re.search(pattern, code) for pattern in DEFINED_NAME)
    return next(match[1] for match in matches if match)


def keep_what_is_used(paragraphs: list[str], user: str) -> list[str]:
    """C defines a name before its use, so one pass from the end finds everything."""
    kept: list[str] = []
    for paragraph in reversed(paragraphs):
        if re.search(rf"(?<![.\w]){defined_name(paragraph)}\b", user):
            kept.insert(0, paragraph)
            user += re.sub(r'"[^"\n]*"', "", COMMENT.sub("", paragraph))
    return kept


def describe_outcome(example: Example, value: str) -> str:
    call, aspect = example.difference.call, example.difference.aspect
    if aspect == "end":
        return value
    if value in (ASLEEP, NOTHING):
        return f'no line starts with "{call} {aspect}"'
    return f'"{call} {aspect}: {value}"'


def write_program(example: Example, old_name: str, new_name: str) -> str:
    # A blank line inside a function is followed by an indented one.
    head, *paragraphs = re.split(r"\n\n(?=\S)", RUNTIME.read_text().strip())
    cases = "\n".join(
        f"\tcase {number}: return {call.in_c};" for number, call in enumerate(example.scenario, 1)
    )
    return PROGRAM.format(
        title=f"The difference: {example.title}",
        step=example.difference.step,
        old_name=old_name.replace("*/", "* /"),
        new_name=new_name.replace("*/", "* /"),
        old=describe_outcome(example, example.difference.old),
        new=describe_outcome(example, example.difference.new),
        includes="\n".join(re.findall("^#include .*", head, re.MULTILINE)),
        definitions="\n\n".join(keep_what_is_used(paragraphs, f"{cases} run_scenario")),
        cases=cases,
    )
