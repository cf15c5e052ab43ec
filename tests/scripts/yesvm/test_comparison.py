# SPDX-License-Identifier: GPL-2.0-only
"""Comparing two sides, and describing the result."""

import contextlib
import io
import json
import unittest

from yesvm.commands.compare import keeping_a_wrong_verdict
from yesvm.compare import comparison, report
from yesvm.compare.comparison import (
    Behaviour,
    BehaviourChange,
    Measurement,
    Operation,
    SampledStack,
    Side,
    parse_costs,
)
from yesvm.compare.timing import merge_boots
from yesvm.messages import Failure
from yesvm.paths import PathResult, Verdict, ZeroCopyMap

SIDE = Side("/home/someone/linux", "6.12", "commit 1", "gcc 12", "small")


def side(instructions=1000, stacks=None, outcome="intact", by_reference=1):
    paths = [PathResult("tee", outcome, by_reference, should_not_copy=True)]
    return Measurement(SIDE, ZeroCopyMap("6.12", paths), [Operation("tee", instructions, stacks)])


def compare(old, new, threshold, differences=()):
    return comparison.compare(old, new, threshold, Behaviour(1, list(differences)), None)


def difference(accepted):
    return BehaviourChange("title", ["a()"], 1, 1, "result", "0", "1", "a.c", None, accepted)


def only_keys_of(model, value):
    if isinstance(model, dict):
        return {key: only_keys_of(model[key], value[key]) for key in model}
    if isinstance(model, list):
        return [only_keys_of(*pair) for pair in zip(model, value, strict=True)]
    return value


class Compare(unittest.TestCase):
    def test_cost_must_pass_the_threshold(self):
        self.assertFalse(compare(side(), side(1009), threshold=1).worse)
        self.assertTrue(compare(side(), side(1011), threshold=1).worse)
        self.assertFalse(compare(side(), side(1011), threshold=3).worse)

    def test_path_is_worse_if_it_fails_or_copies_more(self):
        self.assertTrue(compare(side(), side(outcome="failed", by_reference=None), 1).worse)
        self.assertTrue(compare(side(), side(by_reference=0.5), 1).worse)
        self.assertFalse(compare(side(by_reference=0.5), side(), 1).worse)
        self.assertFalse(compare(side(), side(outcome="missing", by_reference=None), 1).worse)

    def test_only_a_gain_beyond_chance_is_named(self):
        old = side(8000, [SampledStack("do_tee", 4000, []), SampledStack("lock", 4000, [])])
        new = side(9100, [SampledStack("do_tee", 5000, []), SampledStack("lock", 4100, [])])
        gains = compare(old, new, 1).operations[0].functions
        self.assertEqual([(entry.name, entry.gain) for entry in gains], [("do_tee", 1000)])

    def test_difference_is_worse_unless_accepted(self):
        self.assertTrue(compare(side(), side(), 1, [difference(True), difference(False)]).worse)
        self.assertFalse(compare(side(), side(), 1, [difference(True)]).worse)

    def test_saved_file_has_the_released_keys(self):
        stacks = [SampledStack("do_tee", 100, ["caller"])]
        saved = json.loads(
            compare(side(1000, [SampledStack("other", 1, [])]), side(2000, stacks), 1).to_json()
        )
        state = {"outcome": "intact", "by_reference": 1}
        gain = {"name": "do_tee", "gain": 2000, "callers": ["caller"]}
        operation = {"name": "tee", "old": 1000, "new": 2000, "functions": [gain], "percent": 100}
        expected = {
            "version": 1,
            "old": {"side": SIDE.side, "kernel": "6.12"},
            "new": {"side": SIDE.side, "kernel": "6.12"},
            "threshold": 1,
            "paths": [{"name": "tee", "old": state, "new": state, "worse": False}],
            "operations": [operation | {"worse": True}],
            "worse": True,
        }
        self.assertEqual(only_keys_of(expected, saved), expected)

    def test_costs_are_one_object_after_another(self):
        text = """{"name": "a", "instructions": 1} {"name": "b",
            "instructions": 2} {"name": "c", "instructions": 3}
            {"name": "a"} {"name": "b", "functions": [{"name": "f", "samples": 4}]}"""
        stacks = [SampledStack("f", 4, [])]
        expected = [Operation("a", 1, None), Operation("b", 2, stacks), Operation("c", 3, [])]
        self.assertEqual(parse_costs(text), expected)


class Describe(unittest.TestCase):
    def test_new_copy_is_traced_to_its_callers(self):
        old = side(1000, [SampledStack("do_tee", 1000, [])])
        stacks = [SampledStack("alloc", 3000, ["x"]), SampledStack("memcpy", 1000, ["do_tee"])]
        text = report.describe(compare(old, side(4000, stacks, by_reference=0), 1))
        self.assertEqual(
            text.splitlines()[6:13],
            [
                "tee                             1000      4000   +300.0%  COSTS MORE",
                "    alloc +3000, memcpy +1000, do_tee -1000",
                "",
                "The zero-copy map has changed:",
                "  tee: 100% by reference, and now 0% by reference",
                "    memcpy",
                "      called by do_tee",
            ],
        )

    def test_function_that_got_cheaper_is_named(self):
        old = side(8000, [SampledStack("alloc", 4000, []), SampledStack("copy", 4000, [])])
        new = side(4000, [SampledStack("copy", 8000, [])])
        self.assertIn("-50.0%\n    alloc -4000\n", report.describe(compare(old, new, 1)))

    def test_heading_has_no_path(self):
        text = report.describe(compare(side(), side(), 1))
        self.assertIn("new: Linux 6.12, commit 1\ncompiler: gcc 12\nconfiguration: small\n", text)
        self.assertNotIn("/home", text)

    def test_tiny_gain_has_no_minus_sign(self):
        self.assertIn("+0.0%\n", report.describe(compare(side(100000), side(99999), 1)))


class MergeBoots(unittest.TestCase):
    def test_each_boot_gives_one_sample(self):
        def boot(median):
            cell = {"producer": "yesdev", "failed": False, "median": median, "samples": [1, 2]}
            return {"version": 1, "means": [], "rows": [{"name": "copy-1", "results": [cell]}]}

        cell = {"producer": "yesdev", "failed": False, "samples": [5, 7]}
        expected = {"version": 1, "rows": [{"name": "copy-1", "results": [cell]}]}
        self.assertEqual(merge_boots([boot(5), boot(7)]), expected)


class ErrorAfterTheVerdict(unittest.TestCase):
    ERRORS = (Failure("no boot"), FileNotFoundError("no results"), ValueError("damaged results"))

    def test_wrong_verdict_stands_and_the_error_is_reported(self):
        for error in self.ERRORS:
            messages = io.StringIO()
            with contextlib.redirect_stderr(messages), keeping_a_wrong_verdict(Verdict.WRONG):
                raise error
            self.assertRegex(messages.getvalue(), f"(?s)^compare: timing failed.*{error}\n$")
            self.assertEqual("Traceback" in messages.getvalue(), isinstance(error, ValueError))

    def test_any_other_verdict_gives_way_to_the_error(self):
        for verdict in (Verdict.SOUND, Verdict.UNKNOWN):
            for error in self.ERRORS:
                with self.assertRaises(type(error)), keeping_a_wrong_verdict(verdict):
                    raise error
