"""A chart as plain values. A role, such as "prescribed" or "left", decides a part's colour."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pairfit.tables.numbers import number
from pairfit.units import Array

DASHES = {
    "unaided": (1, 1.5),
    "prescribed": (3, 1.7),
    "discomfort": (4, 1.5, 1, 1.5),
}
"""Ink and gap in line widths, so that no meaning rests on colour. Other roles are solid."""
PANEL_GAP = 0.15
"""In panel widths."""

Stroke = Sequence[tuple[float, float]]
"""Points to join, in half-widths of a symbol from its centre: rightwards, downwards."""


def role_name(role: str) -> str:
    """As a reader sees it. What code and files call prescribed need not be a prescription."""
    return "baseline" if role == "prescribed" else role


@dataclass(frozen=True)
class Axis:
    """It runs from `start`, at the left or the bottom, to `end`."""

    label: str
    start: float
    end: float
    ticks: Mapping[float, str]
    log: bool = False

    def share(self, values: ArrayLike) -> Array:
        """How far along the axis each value lies. Those beyond an end are held there."""
        scale = np.log if self.log else np.positive
        start, end = scale(self.start), scale(self.end)
        shares: Array = np.clip((scale(values) - start) / (end - start), 0, 1)
        return shares


def linear_axis(label: str, start: float, end: float, step: int) -> Axis:
    steps = range(ceil(min(start, end) / step), floor(max(start, end) / step) + 1)
    return Axis(label, start, end, {step * count: number(step * count) for count in steps})


def frequency_axis(low_hz: float, high_hz: float, ticks_hz: Sequence[float]) -> Axis:
    ticks = {hz: f"{hz / 1000:g}" for hz in ticks_hz if low_hz <= hz <= high_hz}
    return Axis("Frequency (kHz)", low_hz, high_hz, ticks, log=True)


class Series(NamedTuple):
    """Points joined by a line or, as one of a chart's `areas`, the outline of a shading."""

    role: str
    x: ArrayLike
    y: ArrayLike
    panel: int = 0


def area(role: str, x: ArrayLike, low: ArrayLike, high: ArrayLike) -> Series:
    return Series(role, np.append(x, np.flip(x)), np.append(low, np.flip(high)))


class Symbol(NamedTuple):
    role: str
    strokes: Sequence[Stroke]


class Mark(NamedTuple):
    symbol: Symbol
    x: float
    y: float


@dataclass(frozen=True)
class Chart:
    """`panels` titles the plots that stand side by side on one vertical axis."""

    title: str
    x: Axis
    y: Axis
    lines: Sequence[Series]
    areas: Sequence[Series] = ()
    marks: Sequence[Mark] = ()
    panels: Sequence[str] = ("",)

    def place(self, x: ArrayLike, y: ArrayLike, panel: int = 0) -> Array:
        """Shaped (point, 2): shares of the whole plot, from its bottom left corner."""
        return np.column_stack([self._across(self.x.share(x), panel), self.y.share(y)])

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        return [
            (float(self._across(self.x.share(value), panel)), text)
            for panel in range(len(self.panels))
            for value, text in self.x.ticks.items()
        ]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        return [(float(self.y.share(value)), text) for value, text in self.y.ticks.items()]

    @property
    def panel_titles(self) -> list[tuple[float, str]]:
        return [(float(self._across(0.5, at)), title) for at, title in enumerate(self.panels)]

    def _across(self, shares: Array | float, panel: int) -> Array | float:
        pitch = 1 + PANEL_GAP
        return (panel * pitch + shares) / (len(self.panels) * pitch - PANEL_GAP)
