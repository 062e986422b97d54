"""Regret against pairs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from pairfit.saving import require_figure_name, saving
from pairfit.units import Array

Curves = Sequence[Mapping[int, float]]
"""Each listener's regret, by the number of pairs answered."""


def mean_and_error(values: ArrayLike) -> tuple[Array, Array]:
    """The mean over the first axis, and its standard error (0 for a single value)."""
    table = np.asarray(values, dtype=np.float64)
    return table.mean(0), table.std(0) / np.sqrt(max(len(table) - 1, 1))


def save_regret_plot(
    path: Path, panels: Mapping[str, Mapping[str, Curves]], *, replace: bool = False
) -> None:
    """One panel for each title, two to a row, and in it one line for each method."""
    require_figure_name(path)
    columns, rows = min(len(panels), 2), (len(panels) + 1) // 2
    figure = Figure(figsize=(5.5 * columns, 3.8 * rows), layout="constrained")
    methods = dict.fromkeys(method for panel in panels.values() for method in panel)
    colours = {method: f"C{index}" for index, method in enumerate(methods)}
    for index, (title, panel) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, columns, index)
        for method, curves in panel.items():
            _draw(axes, curves, method, colours[method])
        axes.set_title(title, parse_math=False)
        axes.set(xlabel="Pairs", ylabel="Mean regret ± SE (0 best, 1 random)", xlim=0, ylim=0)
        axes.grid(alpha=0.3)
        axes.legend()
    with saving(path, replace=replace) as draft:
        figure.savefig(draft, dpi=110)


def _draw(axes: Axes, curves: Curves, method: str, colour: str) -> None:
    pairs = sorted(curves[0])
    mean, error = mean_and_error([[curve[count] for count in pairs] for curve in curves])
    axes.plot(pairs, mean, ".-", color=colour, label=f"{method} ({len(curves)} simulated)")
    axes.fill_between(pairs, mean - error, mean + error, color=colour, alpha=0.2, linewidth=0)
