"""Figures 6 and 7 of Akbarzadeh et al. 2022, for any study."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pairfit.records.report.fonts import FIRST_CHOICE, code_of, family_with
from pairfit.records.report.palette import COLOURS
from pairfit.records.study.summary import Bars, Study
from pairfit.records.trials import TASK_NAMES

MOST_BARS = 30
"""With more clients than this, each series is drawn as its spread instead."""
FEWEST_PLACES = 5
"""Room for so many clients, so that the bars of one or two stand by their labels."""
LONGEST_LABEL = 20
WIDTH_INCHES = 8
PRINT_DPI = 200

_SERIES = (
    ("Personalised", COLOURS["personalised"], ""),
    ("Baseline", COLOURS["prescribed"], "////"),
    ("No preference", "#b5bcc6", ""),
)


def figure_files(study: Study) -> dict[str, bytes]:
    return {
        f"{name}.{suffix}": _saved(figure, suffix, PRINT_DPI)
        for name, figure in _figures(study).items()
        for suffix in ("png", "pdf")
    }


def pictures(study: Study, width_px: int) -> list[bytes]:
    """The figures as PNG, for a screen."""
    return [_saved(figure, "png", width_px / WIDTH_INCHES) for figure in _figures(study).values()]


def _saved(figure: Figure, suffix: str, dpi: float) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=suffix, dpi=dpi)
    figure.set_layout_engine("none")  # The layout is the slow part, and stays the same.
    return file.getvalue()


def _figures(study: Study) -> dict[str, Figure]:
    parts = {f": {name}": part for name, part in study.conditions.items()} or {"": study}
    panels = {
        "figure-6": {
            f"Preference in blind pairs{of}": part.preference for of, part in parts.items()
        },
        "figure-7": {
            TASK_NAMES[task] + of: part.words[task]
            for task in study.words
            for of, part in parts.items()
        },
    }
    labelled = zip(panels.items(), ("Pairs, %", "Words right, %"), strict=True)
    return {name: _figure(bars, label, study.simulated) for (name, bars), label in labelled}


def _figure(panels: dict[str, Bars], label: str, simulated: bool) -> Figure:
    figure = Figure(figsize=(WIDTH_INCHES, 0.8 + 3 * len(panels)), layout="constrained")
    for at, (title, bars) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(len(panels), 1, at, ylim=(0, 102), ylabel=label, axisbelow=True)
        (shown,), font = _as_text([f"{title} (simulated)" if simulated else title])
        # A condition's name would run into the legend, so the title goes above that.
        axes.set_title(shown, loc="left", fontsize=11, pad=24 if ":" in title else None, **font)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color=COLOURS["rule"])
        series = [each for each in (bars.personalised, bars.prescribed, bars.same) if each]
        if not series:
            axes.set_xticks([])
            axes.text(0.5, 0.5, "No finished test", ha="center", transform=axes.transAxes)
        elif len(bars.clients) > MOST_BARS:
            _spreads(axes, series)
        else:
            _bars(axes, bars.clients, series)
    return figure


def _as_text(names: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Users' words, and how to draw them as they are."""
    shown = [
        "".join(each if family_with(each) else code_of(each) for each in name) for name in names
    ]
    families = dict.fromkeys([FIRST_CHOICE, *filter(None, map(family_with, "".join(names)))])
    return shown, {"parse_math": False, "fontfamily": list(families)}


def _bars(axes: Axes, clients: Sequence[str], series: Sequence[Sequence[float]]) -> None:
    places, width = np.arange(len(clients)), 0.8 / len(series)
    for at, (percents, (name, colour, hatch)) in enumerate(zip(series, _SERIES, strict=False)):
        centres = places - 0.4 + (at + 0.5) * width
        axes.bar(centres, percents, width, label=name, color=colour, hatch=hatch, edgecolor="white")
    spare = max(FEWEST_PLACES - len(clients), 0) / 2
    axes.set_xlim(-0.6 - spare, len(clients) - 0.4 + spare)
    short = [code if len(code) <= LONGEST_LABEL else f"{code[:9]}…{code[-10:]}" for code in clients]
    slanted = max(map(len, short)) * len(short) > 70
    shown, font = _as_text(short)
    axes.set_xticks(places, shown, **font)
    if slanted:
        for tick in axes.get_xticklabels():
            tick.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")
    axes.legend(ncols=3, frameon=False, fontsize=9, loc="lower right", bbox_to_anchor=(1.01, 0.98))


def _spreads(axes: Axes, series: Sequence[Sequence[float]]) -> None:
    names = [name for name, *_ in _SERIES[: len(series)]]
    axes.boxplot(
        series, tick_labels=names, showfliers=False, widths=0.5, medianprops={"color": "k"}
    )
    for at, (percents, (_, colour, _)) in enumerate(zip(series, _SERIES, strict=False), start=1):
        axes.plot(
            at + np.linspace(-0.2, 0.2, len(percents)),
            percents,
            ".",
            color=colour,
            alpha=0.6,
            clip_on=False,
        )
    axes.set_xlabel(f"A dot for each of {len(series[0])} clients")
