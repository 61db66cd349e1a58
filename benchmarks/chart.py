"""One chart of every case's ratio, beside its floor and goal."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.results import Standing


def save_chart(standings: list[Standing], path: Path) -> None:
    shown = [one for one in standings if one.pairs]
    figure = Figure(figsize=(10, 1.6 + 0.3 * len(shown)), layout="constrained")
    ax = figure.subplots()
    cases = [(pair.ratio, row) for row, one in enumerate(shown) for pair in one.pairs]
    means = [(one.mean, row) for row, one in enumerate(shown)]
    floors = [(one.target.floor, row) for row, one in enumerate(shown) if one.target.floor]
    goals = [(one.target.goal, row) for row, one in enumerate(shown) if one.target.goal]
    for label, points, style in [
        ("one case", cases, {"s": 22, "color": "#56b4e9", "alpha": 0.7, "linewidths": 0}),
        ("geometric mean", means, {"s": 26, "color": "#08306b", "marker": "D"}),
        ("floor", floors, {"s": 170, "color": "#d55e00", "marker": "|"}),
        ("goal", goals, {"s": 170, "color": "#009e73", "marker": "|"}),
    ]:
        if points:
            ax.scatter(*zip(*points, strict=True), label=label, zorder=3, **style)
    for row in range(0, len(shown), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="0.96", zorder=0)
    ax.axvline(1, color="0.3", linewidth=0.8)
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.xaxis.set_minor_formatter(NullFormatter())
    labels = [f"{one.target.work}  vs  {one.target.against.name}" for one in shown]
    ax.set_yticks(range(len(shown)), labels)
    ax.set_ylim(len(shown) - 0.5, -0.5)
    ax.set_xlabel("Rival's time over linloss's: right of 1×, linloss is faster")
    ax.tick_params(labelsize=9, left=False)
    ax.grid(axis="x", color="0.88", linewidth=0.6)
    ax.spines[["top", "right", "left"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=4, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
