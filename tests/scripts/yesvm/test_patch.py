# SPDX-License-Identifier: GPL-2.0-only
"""Finding a patch's lines, and judging whether they ran."""

import subprocess
import tempfile
import unittest
from collections import Counter
from dataclasses import replace
from pathlib import Path

from long_runs import GIT
from yesvm.choose import UserTree, find_commit
from yesvm.compare.coverage import borrow_count, judge_patch
from yesvm.compare.patch import ChangedFile, Patch, find_changed_lines, find_patch, strip_comments

# A line that has a count in gcov is marked with that count.
SOURCE = """\
#define LIMIT 16
int f(int a) /* 1 */
{
	int b;

	if (a > LIMIT) { /* 1 */
		rare(); /* 0 */
		last_of_rare(); /* 0 */
	}
#ifdef OTHER
	left_out();
#endif
	b = g(a, /* 1 */
		"// text");
	if (done) /* 1 */
		stop(); /* 0 */
	return b; /* 1 */
}
"""


def judge(old_text, new_text):
    new = SOURCE.replace(old_text, new_text)
    counts = Counter()
    for number, line in enumerate(new.splitlines(), 1):
        if line.endswith((" /* 0 */", " /* 1 */")):
            counts[number] = int(line[-4])
    code = strip_comments(new)
    lines = find_changed_lines(strip_comments(SOURCE), code)
    return judge_patch(Patch([ChangedFile("f.c", code, lines)] if lines else []), {"f.c": counts})


def executed(old_text, new_text):
    return [line.executed for line in judge(old_text, new_text).lines]


class JudgePatch(unittest.TestCase):
    def test_changed_statement_has_its_own_count(self):
        self.assertEqual(executed("return b", "return a"), [True])
        self.assertEqual(executed("\trare()", "\trarer()"), [False])

    def test_line_without_a_count_has_that_of_its_statement_or_block(self):
        self.assertEqual(executed("// text", "// other text"), [True])
        self.assertEqual(executed("int b", "long b"), [True])

    def test_removed_line_has_the_count_of_its_own_block(self):
        self.assertEqual(executed("\t\tlast_of_rare(); /* 0 */\n", ""), [False])
        self.assertEqual(executed("\treturn b; /* 1 */\n", ""), [True])

    def test_lines_around_statements_that_never_ran_do_not_clear_a_patch(self):
        declared = judge(
            "b;\n\n\tif (a > LIMIT) { /* 1 */\n",
            "b, c;\n\tif (a > LIMIT) { /* 1 */\n\t\tc(); /* 0 */\n",
        )
        self.assertEqual([line.executed for line in declared.lines], [None, False])
        self.assertEqual(executed("\t}\n", "\t}\n\telse\n\t\tbad(); /* 0 */\n"), [None, False])

    def test_removed_block_was_reached_only_as_far_as_its_condition(self):
        block = SOURCE[SOURCE.index("\tif (done") : SOURCE.index("\treturn b")]
        self.assertEqual(executed(block, ""), [True, None])
        # The line that follows is as deep as the removed body, but that is only by chance.
        code, counts = ["\t\tnext();"], Counter({1: 1})
        body = find_changed_lines(["\tif (a)", "\t\tb();", *code], code)[1]
        self.assertIsNone(borrow_count(code, counts, body))

    def test_macro_or_code_that_is_not_built_cannot_be_traced(self):
        self.assertEqual(executed("LIMIT 16", "LIMIT 32"), [None])
        self.assertEqual(executed("left_out", "still_left_out"), [None])

    def test_patch_is_untested_if_it_has_code_and_none_ran(self):
        self.assertTrue(judge("rare()", "rarer()").is_untested)
        self.assertTrue(judge("LIMIT 16", "LIMIT 32").is_untested)
        self.assertFalse(judge("LIMIT", "MOST").is_untested)
        self.assertFalse(judge("\tint b;", "\t/* A\n\t * comment */\n\tint b;").is_untested)
        self.assertTrue(judge_patch(Patch([], is_too_large=True), {}).is_untested)


class FindPatch(unittest.TestCase):
    def test_edited_new_and_removed_code_counts_and_nothing_else(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "tools").mkdir()
            for file in ("edited.c", "touched.c", "removed.c", "Makefile", "README", "tools/a.c"):
                (folder / file).write_text("a();\n")
            for step in (["init"], ["add", "."], ["commit", "--message=base"]):
                subprocess.run([*GIT, *step], cwd=folder, check=True, capture_output=True)
            for file in ("edited.c", "new.h", "Makefile", "README", "tools/a.c"):
                (folder / file).write_text("b();\n")
            (folder / "touched.c").write_text("a();\n")
            (folder / "removed.c").unlink()

            working = UserTree(folder, "", None, kasan=False, gdb=False)
            patch = find_patch(
                replace(working, commit=find_commit(folder, "HEAD")), working, folder
            )
        names = [file.name for file in patch.files]
        self.assertEqual(names, ["Makefile", "edited.c", "new.h", "removed.c"])
