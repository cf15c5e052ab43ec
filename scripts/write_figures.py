# SPDX-License-Identifier: GPL-2.0-only
"""write_figures.py RESULTS PAGE...: write the saved benchmark results into the manual.

RESULTS is the folder that has yesbench's guest.json and host.json. In each Markdown PAGE, the lines
between "<!-- figures: NAME -->" and "<!-- end of figures -->" are replaced with the block NAME.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WITH_MODULE = "yesdev"
WITHOUT_MODULE = "yesdev-alone"
OTHER_YES_PROGRAMS = ("gnu-9.11", "uutils")
FORMAT_VERSION = 1
MARKED_BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end of figures -->)", re.DOTALL)

# Each maps the name of a yesbench row, without its number of CPUs, to its label in the manual.
SPLICING_READERS = {
    "splice-pv": "`pv`",
    "splice-gnu-cat": "GNU `cat` 9.11",
    "splice-uu-cat": "uutils `cat`",
    "splice-uu-head-c": "uutils `head -c`",
    "splice-uu-tee": "uutils `tee`",
    "splice-uu-wc-c": "uutils `wc -c`",
    "discard": "a loop that splices to `/dev/null`",
}
COPYING_READERS = {
    "real-cat": "GNU `cat` 9.1",
    "real-dd-64K": "`dd bs=64K`",
    "real-head-c": "`head -c`",
    "real-wc-l": "`wc -l`",
    "real-tr": "`tr y n`",
}
# These map the full name of a row to its label.
OTHER_OUTPUTS = {
    "copy-1": "a pipe to a `read` loop, 1 CPU",
    "copy-2": "a pipe to a `read` loop",
    "packet-pipe-2": "a pipe in packet mode",
    "one-page-pipe-2": "a pipe that starts with one page",
    "line-13": "a pipe to a `splice` loop, with a line of 13 bytes",
    "long-40K-2": "a pipe to a `splice` loop, with a line of 40 KiB",
    "long-128K-2": "a pipe to a `splice` loop, with a line of 128 KiB",
    "file": "a file in tmpfs",
    "append-2": "a file in tmpfs, in append mode",
    "terminal-2": "a terminal",
    "socket": "a Unix stream socket",
    "datagram-2": "a Unix datagram socket",
    "tcp-1": "loopback TCP, 1 CPU",
    "tcp": "loopback TCP",
    "tcp-sndbuf-16K-1": "loopback TCP with a 16 KiB send buffer, 1 CPU",
    "tcp-sndbuf-16K-2": "loopback TCP with a 16 KiB send buffer",
}
NEIGHBOURS = {
    "beside-clients": "eight TCP clients that have stopped reading from `sendfile`",
    "beside-bytes": "2,048 splices of one byte each, left in pipes",
    "beside-paused": "seven pipelines whose copying readers are paused",
}
HEAD_SIZES = ("2", "64K", "256K", "1M", "4M", "16M")


class FigureError(Exception):
    """The results lack something that the manual shows."""


def rounded(value: float, digits: int) -> str:
    """Returns `value` to that many significant digits, with no exponent."""
    scientific = f"{value:.{digits - 1}e}"
    exponent = int(scientific.partition("e")[2])
    return f"{float(scientific):,.{max(0, digits - 1 - exponent)}f}"


def format_speed(speed: float) -> str:
    return f"{speed:,.0f}" if speed >= 10 else rounded(speed, 2)


def times(ratio: float) -> str:
    return rounded(ratio, 2) + "×"


class Run:
    """One file that yesbench --json saved."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data: dict[str, Any] = json.loads(path.read_text())
        if self.data.get("version") != FORMAT_VERSION:
            raise FigureError(f"{path} is not in format version {FORMAT_VERSION}")

    def result(self, row_name: str, producer: str) -> dict[str, Any]:
        for row in self.data["rows"]:
            if row["name"] != row_name:
                continue
            for result in row["results"]:
                if result["producer"] == producer and not result["failed"]:
                    return dict(result)
        raise FigureError(f"{self.path} has no result for {producer} on the row {row_name}")

    def median(self, row: str, producer: str) -> float:
        return float(self.result(row, producer)["median"])

    def speed(self, row: str, producer: str) -> str:
        return format_speed(self.median(row, producer))

    def speed_of_fastest_other(self, row: str) -> str:
        return format_speed(max(self.median(row, other) for other in OTHER_YES_PROGRAMS))

    def ratio_with_interval(self, row: str, producer: str) -> str:
        result = self.result(row, producer)
        low, high = rounded(result["ratio_low"], 2), rounded(result["ratio_high"], 2)
        return f"{times(result['ratio'])} ({low}–{high})"

    def comparison(self, row: str, producer: str) -> list[str]:
        """Returns the cells that COMPARISON_HEADINGS names."""
        speeds = [self.speed_of_fastest_other(row), self.speed(row, producer)]
        return [*speeds, self.ratio_with_interval(row, producer)]

    def mean(self, key: str, cpus: int, producer: str) -> str:
        for mean in self.data[key]:
            if mean["cpus"] == cpus and mean["producer"] == producer:
                return f"{times(mean['ratio'])} ±{mean['uncertainty']:.0%}"
        raise FigureError(f"{self.path} has no {key} for {producer} on {cpus} CPUs")


@dataclass(frozen=True)
class Results:
    emulated: Run
    native: Run


COMPARISON_HEADINGS = ("other `yes`, GiB/s", "`fastyes`, GiB/s", "ratio")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` columns are aligned left, and the figures after them right."""
    rule = ["---"] * text_columns + ["--:"] * (len(headings) - text_columns)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (headings, rule, *rows))


def headline(results: Results) -> str:
    cases = (
        ("`pv`, which splices", "emulated, with the module", results.emulated, "splice-pv-1"),
        ("`pv`, which splices", "native, without the module", results.native, "splice-pv-1"),
        ("`wc -l`, which copies", "native, without the module", results.native, "real-wc-l-1"),
    )
    rows = []
    for reader, where, run, row in cases:
        producer = WITH_MODULE if run is results.emulated else WITHOUT_MODULE
        speeds = [f"{run.speed_of_fastest_other(row)} GiB/s", f"{run.speed(row, producer)} GiB/s"]
        rows.append([reader, where, *speeds, run.ratio_with_interval(row, producer)])
    headings = ("piped into", "on one CPU", "fastest other `yes`", "`fastyes`", "ratio")
    return table(headings, rows, text_columns=2)


def machines(results: Results) -> str:
    rows = []
    for name, run in (("emulated", results.emulated), ("native", results.native)):
        machine = run.data["machine"]
        kernel = ".".join(machine["kernel"].split(".")[:2])
        cpus = f"{machine['cpus']} × {machine['cpu']} ({machine['platform']})"
        samples = f"[{run.path.name}](charts/{run.path.name})"
        rows.append([name, run.data["yesdev"], kernel, cpus, samples])
    return table(("run", "yesdev", "Linux", "CPUs", "samples"), rows, text_columns=5)


def means(results: Results) -> str:
    sources = (
        ("`fastyes` with the module, emulated", results.emulated, WITH_MODULE),
        ("`fastyes` without the module, emulated", results.emulated, WITHOUT_MODULE),
        ("`fastyes` without the module, native", results.native, WITHOUT_MODULE),
        ("`READER </dev/yes`, emulated", results.emulated, "/dev/yes"),
        ("`cat /dev/yes` with GNU `cat` 9.11, emulated", results.emulated, "cat-9.11"),
    )
    columns = [(key, cpus) for key in ("splicing_means", "means") for cpus in (1, 2)]
    rows = [
        [label, *(run.mean(key, cpus, producer) for key, cpus in columns)]
        for label, run, producer in sources
    ]
    headings = [f"{kind}, {cpus}" for kind in ("splice", "copy") for cpus in ("1 CPU", "2 CPUs")]
    return table(("the reader's input", *headings), rows)


def readers(run: Run, producer: str, labels: dict[str, str]) -> str:
    rows = [
        [
            label,
            *run.comparison(f"{row}-1", producer),
            run.ratio_with_interval(f"{row}-2", producer),
        ]
        for row, label in labels.items()
    ]
    return table(("reader", *COMPARISON_HEADINGS, "ratio on 2 CPUs"), rows)


def emulated_readers(results: Results) -> str:
    return readers(results.emulated, WITH_MODULE, SPLICING_READERS | COPYING_READERS)


def native_readers(results: Results) -> str:
    return readers(results.native, WITHOUT_MODULE, SPLICING_READERS | COPYING_READERS)


def eight_pipelines(results: Results) -> str:
    labels = {"pipelines/discard/8": "`splice` loops", "pipelines/copy/8": "`read` loops"}
    rows = [
        [label, *results.emulated.comparison(row, WITH_MODULE)] for row, label in labels.items()
    ]
    return table(("readers", *COMPARISON_HEADINGS), rows)


def neighbours(results: Results) -> str:
    alone = results.emulated.median("discard-1", WITH_MODULE)
    rows = [
        [label, times(results.emulated.median(row, WITH_MODULE) / alone)]
        for row, label in NEIGHBOURS.items()
    ]
    return table(("also using the device", "speed, relative to running alone"), rows)


def other_outputs(results: Results) -> str:
    rows = [
        [label, *results.native.comparison(row, WITHOUT_MODULE)]
        for row, label in OTHER_OUTPUTS.items()
    ]
    for row in ("tcp-1", "tcp"):
        label = f"{OTHER_OUTPUTS[row]}, emulated, with the module"
        rows.append([label, *results.emulated.comparison(row, WITH_MODULE)])
    return table(("output", *COMPARISON_HEADINGS), rows)


def short_pipelines(results: Results) -> str:
    rows = []
    for size in HEAD_SIZES:
        names = (f"head-{size}-1", f"head-{size}-2")
        ratios = [results.native.ratio_with_interval(name, WITHOUT_MODULE) for name in names]
        rows.append([f"`yes \\| head -c {size}`", *ratios])
    return table(("pipeline", "ratio on 1 CPU", "ratio on 2 CPUs"), rows)


def other_programs(results: Results) -> str:
    native = results.native.ratio_with_interval
    emulated = results.emulated.ratio_with_interval
    fio = "fio with `verify=crc32c`"
    tapped = "a pipeline that splices, with `yescheck --tap` in it"
    untapped = "the pipeline without the tap"
    checked = "`yescheck -- cat` with GNU `cat` 9.11, emulated, with the module"
    unchecked = "`fastyes` piped into that `cat`"
    rows = (
        ("`yescheck --emit --seed`, to tmpfs", fio, native("storage-write", "yescheck")),
        ("`yescheck --verify --seed`, from tmpfs", fio, native("storage-verify", "yescheck")),
        (tapped, untapped, native("tap", "yescheck")),
        (f"{tapped}, emulated, with the module", untapped, emulated("tap", "yescheck")),
        (f"{checked}, 1 CPU", unchecked, emulated("relay-cat-1", "checked")),
        (f"{checked}, 2 CPUs", unchecked, emulated("relay-cat-2", "checked")),
        (
            "`yesfeed` answering 2,000 questions",
            "an `expect` script that knows the prompt",
            native("questions", "yesfeed"),
        ),
        (
            "`yesfeed` relaying 500 MB of output, by CPU time",
            "`script`",
            native("flood", "yesfeed"),
        ),
    )
    return table(("task", "compared with", "relative speed"), rows, text_columns=2)


BLOCKS: dict[str, Callable[[Results], str]] = {
    block.__name__: block
    for block in (
        headline,
        machines,
        means,
        emulated_readers,
        native_readers,
        eight_pipelines,
        neighbours,
        other_outputs,
        short_pipelines,
        other_programs,
    )
}


def fill_blocks(page: Path, results: Results) -> str:
    def fill(match: re.Match[str]) -> str:
        start, name, end = match.groups()
        if name not in BLOCKS:
            raise FigureError(f"{page} asks for the figures '{name}', which this script lacks")
        return f"{start}\n{BLOCKS[name](results)}\n{end}"

    text, count = MARKED_BLOCK.subn(fill, page.read_text())
    if count == 0:
        raise FigureError(f"{page} has no marked figures")
    return text


def main(folder: Path, pages: list[Path]) -> None:
    results = Results(Run(folder / "guest.json"), Run(folder / "host.json"))
    # Fill every page before writing any, so that a missing result leaves them all unchanged.
    texts = {page: fill_blocks(page, results) for page in pages}
    for page, text in texts.items():
        page.write_text(text)


if __name__ == "__main__":
    match sys.argv[1:]:
        case [folder, first_page, *other_pages]:
            try:
                main(Path(folder), [Path(page) for page in (first_page, *other_pages)])
            except (FigureError, OSError, json.JSONDecodeError) as error:
                sys.exit(f"write_figures.py: {error}")
        case _:
            sys.exit("usage: write_figures.py RESULTS PAGE...")
