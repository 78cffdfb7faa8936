"""Prints measured ratios beside their targets, and the largest step of each sweep.

It also plots each sweep, and some of the rows beside cuDF.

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
# Some rows of each family, and every row in which cuDF is faster. 134M is 2^27, and 34M is 2^25.
PLOTTED_BESIDE_CUDF = {
    "cudf-group-100": "Sum of 134M rows in 100 groups",
    "cudf-group-1m": "Sum of 134M rows in 1M groups",
    "cudf-sweep-group-64m-lognormal-1-aggregates": "134M log-normal rows in 58M ordered groups",
    "cudf-text-group-100": "Sum of 34M rows by 100 strings",
    "cudf-small-group": "Sum of 16,384 rows in 100 groups",
    "cudf-group-256-host-batches": "Group-by of 256 host batches of 8,192 rows",
    "cudf-join-1m": "Join of 134M rows with 1M",
    "cudf-join-many-to-many": "Join of 8M rows with 4M, giving 134M",
    "cudf-expr-charge": "p * (1 - d) * (1 + t) on 134M rows",
    "cudf-expr-charge-jit": "p * (1 - d) * (1 + t) on 134M rows, cuDF's JIT",
    "cudf-text-like": "LIKE on 34M strings of 47 bytes",
    "cudf-text-argsort-1m": "Argsort of 34M strings of 12 bytes",
    "cudf-roll-by-250": "250-row means of 134M rows in 1,000 groups",
    "cudf-roll-time-20": "Means over time of 134M rows, 20 a window",
    "cudf-fill-forward": "Forward fill of 134M rows",
    "cudf-top-100-i64": "Top 100 of 134M integers",
    "cudf-top-100k": "Top 100,000 of 134M integers",
}


class Row(NamedTuple):
    name: str
    colwarp_ms: float
    peer_ms: float
    ratio: float
    failure: str


class Point(NamedTuple):
    x: int
    row: Row


def read_published_rows(path: Path) -> list[Row]:
    """Return the rows of a Markdown page whose tables have a name, the work, milliseconds and a ratio."""
    found = re.findall(r"(?m)^\| ([\w-]+) \|[^|]*\| ([\d.]+) \| ([\d.]+) \|$", path.read_text())
    return [Row(name, float(ms), float(ms) * float(ratio), float(ratio), "") for name, ms, ratio in found]


def read_rows(path: Path) -> list[Row]:
    if path.suffix == ".md":
        return read_published_rows(path)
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
    save(figure, path)


def plot_beside_cudf(rows: Iterable[Row], path: Path) -> None:
    """Draw each ratio as a bar from 1, so that a loss points left."""
    rows = sorted(rows, key=lambda row: row.ratio)
    figure = Figure(figsize=(7.6, 0.7 + 0.26 * len(rows)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlim=(0.1, 300), ylim=(-0.7, len(rows) - 0.3))
    bars = axes.barh(
        [PLOTTED_BESIDE_CUDF[row.name] for row in rows],
        [row.ratio - 1 for row in rows],
        left=1,
        height=0.65,
        color=[OURS if row.ratio >= 1 else PEER for row in rows],
    )
    axes.bar_label(bars, [f"{row.ratio:.{1 if row.ratio >= 10 else 2}f}" for row in rows], padding=3)
    axes.axvline(1, color=INK, linewidth=1)
    axes.set_xticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])
    axes.set_xlabel("cuDF's time / colwarp's time")
    axes.minorticks_off()
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, transparent=True, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    print(f"Drew {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables",
        nargs="+",
        type=Path,
        help="TSV with row, colwarp_ms, peer_ms and ratio, or docs/performance.md",
    )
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

    matplotlib.rcParams.update(STYLE)
    for family, points in sweeps.items():
        plot(family, points, options.plots / f"{family}.svg")
    if beside_cudf := [row for row in rows if row.name in PLOTTED_BESIDE_CUDF and not row.failure]:
        plot_beside_cudf(beside_cudf, options.plots / "cudf.svg")


if __name__ == "__main__":
    main()
