# SPDX-License-Identifier: GPL-2.0-only
"""The stages of "make compare", which commands/compare.py joins.

request.py      what the user asked for
patch.py        the lines that differ between two revisions of a tree
measure.py      building one side, and running its guests
origin.py       saying which source, compiler and configuration a side has
reuse.py        keeping the results of an old side that has not changed
differences.py  comparing the sides' behaviour, with the package behaviour
coverage.py     which of the patch's lines were executed
comparison.py   comparing the paths and their costs
timing.py       timing pipelines
report.py       describing it all
"""
