"""Prints measured ratios beside their targets, and the largest step of each sweep, and plots the sweeps.

A row named `sweep-<family>-<number>` is one point of a sweep. The number is a window's length in the families
that start with `window`, a power of two of keys in `groups`, and a power of two of rows in any other.
"""

import argparse
import csv
import fnmatch
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator

# These colours read well on white and on black.
INK, OURS, PEER = "#7d8590", "#2f81f7", "#d9730d"
STYLE = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 11,
    "svg.fonttype": "none",
    "svg.hashsalt": "colwarp",
}
AXIS_NAMES = {
    "groups": "keys",
    **dict.fromkeys(("window", "window-var", "window-median"), "rows in a window"),
}
PEER_NAMES = {"window": "a loop for each row"}


class Row(NamedTuple):
    name: str
    colwarp_ms: float
    peer_ms: float
    ratio: float
    failure: str


class Point(NamedTuple):
    x: int
    row: Row


def read_rows(path: Path) -> list[Row]:
    return [
        Row(
            line["row"],
            float(line["colwarp_ms"]),
            float(line["peer_ms"]),
            float(line["ratio"]),
            " ".join(line.get("failure", ())),
        )
        for line in csv.DictReader(path.read_text().splitlines(), delimiter="\t", restkey="failure")
    ]


def read_targets() -> dict[str, tuple[float, float]]:
    """Return the `must` and the `goal` of each row, whose name may have a wildcard."""
    lines = csv.DictReader(Path(__file__).with_name("targets.tsv").read_text().splitlines(), delimiter="\t")
    return {line["row"]: (float(line["must"]), float(line["goal"])) for line in lines}


def shown(number: float) -> str:
    return "" if math.isnan(number) else f"{number:,.0f}" if number >= 1000 else f"{number:.3g}"


def print_table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    """Print Markdown, with numbers in all columns but the first and the last."""
    table = [header, *lines]
    first, *widths, last = (max(4, *map(len, column)) for column in zip(*table, strict=True))
    table.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths), "-" * last])
    for name, *numbers, remark in table:
        print("|", " | ".join([name.ljust(first), *map(str.rjust, numbers, widths), remark.ljust(last)]), "|")
    print()


def print_ratios(rows: Iterable[Row]) -> None:
    targets = read_targets()
    lines = []
    for row in rows:
        matches = (both for pattern, both in targets.items() if fnmatch.fnmatchcase(row.name, pattern))
        must, goal = next(matches, (math.nan, math.nan))
        reached = "goal" if row.ratio >= goal else "must" if row.ratio >= must else "NEITHER"
        numbers = map(shown, (row.colwarp_ms, row.peer_ms, row.ratio, must, goal))
        lines.append([row.name, *numbers, row.failure or ("" if math.isnan(must) else reached)])
    print_table(["Row", "ms", "Peer's ms", "Ratio", "Must", "Goal", "Reaches"], lines)


def largest_step(family: str, points: Sequence[Point]) -> list[str]:
    """Where the rows grow, a step is the rise in time beyond theirs. Otherwise it is any rise or fall."""

    def step(pair: tuple[Point, Point]) -> float:
        before, after = pair
        rise = after.row.colwarp_ms / before.row.colwarp_ms
        return max(rise, 1 / rise) if family in AXIS_NAMES else rise * before.x / after.x

    worst = max(itertools.pairwise(points), key=step)
    return [family, f"{step(worst):.2f}", " and ".join(point.row.name for point in worst)]


def plot(family: str, points: Sequence[Point], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel=AXIS_NAMES.get(family, "rows"), ylabel="ms")
    for label, colour, dashes, times in (
        (PEER_NAMES.get(family, "peer"), PEER, "--", {x: row.peer_ms for x, row in points}),
        ("colwarp", OURS, "-", {x: row.colwarp_ms for x, row in points}),
    ):
        if known := {x: ms for x, ms in times.items() if ms > 0}:
            axes.plot(list(known), list(known.values()), dashes, color=colour, linewidth=2, label=label)
    lowest, highest = axes.get_ylim()
    axes.set_ylim(10 ** math.floor(math.log10(lowest)), 10 ** math.ceil(math.log10(highest)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(numticks=8))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda number, _: shown(number)))
    axes.minorticks_off()
    axes.grid(axis="y", color=INK, alpha=0.25)
    axes.legend(loc="upper left", frameon=False, labelcolor="linecolor")
    figure.savefig(path, transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path, help="TSV with row, colwarp_ms, peer_ms and ratio")
    parser.add_argument(
        "--plots", type=Path, default=Path("build/bench"), help="the folder for the SVG files"
    )
    options = parser.parse_args()

    rows: list[Row] = []
    sweeps: dict[str, list[Point]] = {}
    for row in itertools.chain.from_iterable(map(read_rows, options.tables)):
        if (match := re.fullmatch(r"sweep-([\w-]+)-(\d+)", row.name)) and not row.failure:
            family, number = match[1], int(match[2])
            sweeps.setdefault(family, []).append(
                Point(number if family.startswith("window") else 2**number, row)
            )
        else:
            rows.append(row)
    if not rows and not sweeps:
        raise SystemExit("No row was measured.")
    if rows:
        print_ratios(rows)

    sweeps = {family: sorted(points) for family, points in sweeps.items() if len(points) > 1}
    if sweeps:
        print_table(["Sweep", "Largest step", "Between"], itertools.starmap(largest_step, sweeps.items()))
        options.plots.mkdir(parents=True, exist_ok=True)
        matplotlib.rcParams.update(STYLE)
        for family, points in sweeps.items():
            plot(family, points, options.plots / f"{family}.svg")
        print(f"The plots are in {options.plots}.")


if __name__ == "__main__":
    main()
