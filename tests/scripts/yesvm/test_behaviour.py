# SPDX-License-Identifier: GPL-2.0-only
"""Drawing scenarios, and finding, reducing and writing out their differences."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from yesvm.behaviour.calls import Call, encode, number, optional_flags
from yesvm.behaviour.examples import Example, find_examples, group_by_cause
from yesvm.behaviour.generate import generate
from yesvm.behaviour.reproducer import write_program
from yesvm.behaviour.search import search
from yesvm.behaviour.server import BATCH, REPLY, REQUEST
from yesvm.behaviour.transcript import Difference, find_differences
from yesvm.compare.differences import Run, require_working_guest
from yesvm.messages import Failure

READ, WRITE, CLOSE = (Call(name, (), "pipe") for name in ("read", "write", "close"))
PACKET_PIPE = Call("pipe2", (optional_flags("O_DIRECT"),))


def transcript(*steps):
    """Each step is its lines, separated by semicolons."""
    lines = []
    for step_number, step in enumerate(steps, 1):
        lines += [f"step {step_number}", *(f"  {line}" for line in step.split(";") if line)]
    return "\n".join(lines) + "\n"


class Generate(unittest.TestCase):
    def test_seed_decides_the_scenario(self):
        self.assertEqual(generate(1, 5), generate(1, 5))
        self.assertNotEqual(generate(1, 5), generate(2, 5))

    def test_scenarios_fit_the_interpreter(self):
        for scenario in (generate(7, count) for count in range(1000)):
            # These are MAX_CALLS and MAX_FDS in userspace/scenarios.
            self.assertLess(len(scenario), 512)
            self.assertLess(max(fd for call in scenario for fd in call.fds), 64)
            self.assertLess(len(encode(scenario)) * BATCH, REPLY - REQUEST)


class FindDifferences(unittest.TestCase):
    def test_call_that_sleeps_on(self):
        old = transcript("", "2 result: 0;1 result: 0;1 sleeps: 1")
        new = transcript("", "2 result: 0")
        (example,) = find_examples((READ, CLOSE), old, new)
        self.assertEqual(example.difference, Difference(2, 1, "result", "0", "asleep"))
        self.assertEqual(example.title, "a call sleeps on after close")

    def test_comparison_goes_on_after_a_side_effect_but_not_after_a_result(self):
        old = transcript("1 result: 1;1 signal: SIGPOLL", "2 result: 1", "3 result: 1")
        new = transcript("1 result: 1", "2 result: 2", "3 result: 3")
        found = find_differences((READ, READ, READ), old, new)
        self.assertEqual([(one.step, one.aspect) for one in found], [(1, "signal"), (2, "result")])

    def test_title_says_which_events_were_lost_and_gained(self):
        def title(old, new):
            return find_examples((READ,), transcript(old), transcript(new))[0].title

        self.assertEqual(title("1 signal: SIGPOLL", ""), "read loses SIGPOLL")
        self.assertEqual(title("", "1 signal: SIGPIPE"), "read gains SIGPIPE")
        twice = "1 inotify: IN_MODIFY for watch 1;1 inotify: IN_MODIFY for watch 2"
        self.assertEqual(title(twice, "1 inotify: IN_MODIFY for watch 1"), "read loses IN_MODIFY")

    def test_kernel_that_dies_is_a_difference(self):
        new = transcript("") + "end: the kernel hung\n"
        (example,) = find_examples((READ, READ), transcript("1 result: 1", "2 result: 1"), new)
        self.assertEqual(example.title, "at read (pipe), the kernel hung")

    def test_guests_that_cannot_run_scenarios_do_not_agree(self):
        with self.assertRaisesRegex(Failure, "real-time"):
            require_working_guest(Run(None, ["cannot run the scenario: real-time scheduling\n"]))


def run_on_model(scenario, is_broken):
    """In this model of a kernel, read() is wrong after a write to a packet pipe."""
    steps = []
    for index, call in enumerate(scenario):
        earlier = scenario[:index]
        is_wrong = is_broken and call.name == "read" and PACKET_PIPE in earlier and WRITE in earlier
        steps.append(f"{index + 1} result: {2 if is_wrong else 1}")
    return transcript(*steps)


def run_both(scenario):
    return run_on_model(scenario, False), run_on_model(scenario, True)


class Search(unittest.TestCase):
    def test_difference_is_reported_once_with_the_fewest_calls(self):
        flagged_read = Call("read", (optional_flags("RWF_NOWAIT"),), "pipe")
        scenario = (CLOSE, PACKET_PIPE, READ, CLOSE, WRITE, WRITE, CLOSE, flagged_read, WRITE)
        scenarios = [scenario, (CLOSE, *scenario), (READ, WRITE)]
        findings = search(scenarios, [run_both(one) for one in scenarios], frozenset(), run_both)
        (example,) = findings.confirmed
        self.assertEqual(example.scenario, (PACKET_PIPE, WRITE, Call("read", (number(0),), "pipe")))
        self.assertEqual(example.title, "read (pipe) returns more, with O_DIRECT")

    def test_difference_that_does_not_come_back_is_not_confirmed(self):
        findings = search(
            [(READ,)], [(transcript("1 result: 1"), transcript(""))], frozenset(), run_both
        )
        self.assertEqual(findings.confirmed, [])
        self.assertEqual(findings.unrepeatable, ["read (pipe) was a count, and is asleep"])

    def test_symptoms_are_grouped_by_what_they_need(self):
        def example(symptom, *calls):
            return Example(symptom, calls, Difference(len(calls), len(calls), "result", "1", "2"))

        first = example("first", PACKET_PIPE, READ)
        same_cause = example("same", PACKET_PIPE, WRITE, WRITE)
        other_cause = example("other", CLOSE, WRITE, WRITE, READ)
        groups = group_by_cause([other_cause, same_cause, first])
        self.assertEqual(groups, [[first, same_cause], [other_cause]])


class Reproducer(unittest.TestCase):
    def test_programs_compile_alone_with_nothing_unused(self):
        """Between them, these use every helper. A name must not end the opening comment."""
        scenarios = {}
        for scenario in (generate(1, count) for count in range(600)):
            words = {word for word in encode(scenario).split() if word[0].isalpha()}
            if not words <= set().union(*scenarios):
                scenarios[frozenset(words)] = scenario
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"{count}.c") for count in range(len(scenarios))]
            for file, calls in zip(files, scenarios.values(), strict=True):
                example = Example("a", calls, Difference(len(calls), 1, "result", "1", "2"))
                file.write_text(write_program(example, "old */", "new"))
            # A scenario makes mistakes on purpose, such as reading into too little memory.
            options = ["-Werror=unused", "-Werror=implicit", "-Werror=int-conversion", "-S"]
            result = subprocess.run(["cc", *options, *files], cwd=folder, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr.decode())
