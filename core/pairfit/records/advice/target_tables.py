"""The targets as the tables that the window, the report and each file show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pairfit.prescribing.achieved import Achieved, MeasuredCurve
from pairfit.prescribing.measures import MEASURES, MeasureName
from pairfit.records.advice.output_limit import needs_measuring
from pairfit.records.advice.plain_words import LEAST_TONE_DB
from pairfit.records.advice.targets import (
    Miss,
    Targets,
    WholeDb,
    advised,
    band_gains_db,
    changes_db,
    miss_of,
)
from pairfit.records.record import SessionRecord
from pairfit.sound.bands import LEVEL_NAMES, SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import FREQUENCIES_HZ
from pairfit.tables.numbers import number
from pairfit.tables.writing import Cell
from pairfit.units import EARS, RIGHT_FIRST, Ear

SPEECH_NAMES = tuple(
    f"{name.title()} ({level:g} dB)"
    for name, level in zip(LEVEL_NAMES, SPEECH_LEVELS_DB_SPL, strict=True)
)
HEADER = ("Ear", "Speech", *(f"{hz} Hz" for hz in FREQUENCIES_HZ))
GREATEST_OUTPUT = "Greatest output (dB SPL)"
UNMEASURED_OUTPUT = "Greatest output: measure it"
LOUD_ON_A_VERIFIT = "Loud, on a Verifit"
TITLE = "Change in gain from the baseline, in dB"
UNADJUSTED_TITLE = "Change in gain from the baseline before its adjustment by hand, in dB"
BASIS = (
    "Targets are for running speech with the average spectrum, in third octaves and an average "
    "adult's ear."
)
_SAME_LIMIT = "It is the same limit as the ceiling, which is stated for a free field."
LIMITED = "Gains are after the limiter, and changes are before it."
NOTES: dict[MeasureName, str] = {
    "output": (
        "A Verifit raises the voice for loud speech, so it has a row of its own. The greatest "
        f"output is for a tone at the eardrum. {_SAME_LIMIT}"
    ),
    "coupler": (
        "Coupler gains are for a sealed mould. The greatest output is for a tone in the coupler. "
        f"{_SAME_LIMIT}"
    ),
}
"""What one table of targets needs, beyond `BASIS`."""

Line = tuple[Ear, str, Sequence[float | None]]
"""An ear, the speech, and whole decibels at each frequency."""


@dataclass(frozen=True)
class Grid:
    """One table of the sheet. The right ear comes first, and an unaided ear is left out."""

    title: str
    lines: tuple[Line, ...]
    signed: bool = False

    @property
    def rows(self) -> tuple[tuple[str, ...], ...]:
        """To show under `HEADER`."""
        return tuple(
            (ear.title(), speech, *map(self._shown, values)) for ear, speech, values in self.lines
        )

    def rows_with(self, changes: "Grid") -> tuple[tuple[str, ...], ...]:
        """With each change in brackets, beside the target that it leads to."""
        by_place = {row[:2]: row[2:] for row in changes.rows}
        rows = []
        for ear, speech, *cells in self.rows:
            pairs = zip(cells, by_place.get((ear, speech), ["0"] * len(cells)), strict=True)
            shown = (cell if change == "0" else f"{cell} ({change})" for cell, change in pairs)
            rows.append((ear, speech, *shown))
        return tuple(rows)

    @property
    def page(self) -> list[tuple[Cell, ...]]:
        """With its title and header, and the values as numbers."""
        lines = ((ear.title(), speech, *values) for ear, speech, values in self.lines)
        return [(self.title,), HEADER, *lines]

    @property
    def by_ear(self) -> dict[str, dict[str, Sequence[float | None]]]:
        found: dict[str, dict[str, Sequence[float | None]]] = {}
        for ear, speech, values in self.lines:
            found.setdefault(ear, {})[speech] = values
        return found

    def _shown(self, value: float | None) -> str:
        if value is None:
            return ""
        return (f"{value:+g}" if self.signed and value else f"{value:g}").replace("-", "−")


@dataclass(frozen=True)
class TargetTables:
    """The recommended setting, as what running speech gets from it."""

    changes: Grid
    targets: dict[MeasureName, Grid]
    miss: Grid | None
    miss_sentence: str
    is_outside_tolerance: bool

    @property
    def results(self) -> dict[str, Any]:
        """For the JSON export."""
        grids = [*self.targets.items(), ("change", self.changes), ("miss", self.miss)]
        tables = {name: {"title": grid.title} | grid.by_ear for name, grid in grids if grid}
        return {"frequencies_hz": FREQUENCIES_HZ} | tables


def target_tables(record: SessionRecord) -> TargetTables:
    plan, targets = record.plan, advised(record)

    def grid(title: str, table: WholeDb, more: dict[str, WholeDb], signed: bool = False) -> Grid:
        rows = dict(zip(SPEECH_NAMES, table.swapaxes(0, 1), strict=True)) | more
        lines = tuple(
            (ear, speech, tuple(values[EARS.index(ear)].tolist()))
            for ear in RIGHT_FIRST
            for speech, values in rows.items()
            if ear in plan.aided_ears
        )
        return Grid(title, lines, signed)

    greatest = UNMEASURED_OUTPUT if needs_measuring(record) else GREATEST_OUTPUT
    more_rows: dict[MeasureName, dict[str, WholeDb]] = {
        "output": {
            LOUD_ON_A_VERIFIT: targets.table("verifit")[:, -1],
            greatest: targets.greatest_output_db_spl("output"),
        },
        "coupler": {greatest: targets.greatest_output_db_spl("coupler")},
        "insertion": {},
    }
    grids = {
        kind: grid(f"{MEASURES[kind].title}, in {MEASURES[kind].unit}", targets.table(kind), more)
        for kind, more in more_rows.items()
    }
    miss = miss_of(record, record.achieved) if record.achieved else None
    changes = grid(
        UNADJUSTED_TITLE if plan.adjusted_from else TITLE, changes_db(record), {}, signed=True
    )
    return TargetTables(
        changes,
        grids,
        miss=miss_grid(miss) if miss else None,
        miss_sentence=miss.sentence if miss else "",
        is_outside_tolerance=bool(miss and miss.outside),
    )


@dataclass(frozen=True)
class EarView:
    """One ear's setting against its baseline, with the numbers of the targets for the aid."""

    gains_db: dict[str, WholeDb] = field(compare=False)
    """Of "prescribed", if it differs, and of the setting under the ear's name. For `gain_chart`."""
    rows: dict[str, list[str]]
    """A cell for each band, with any change in brackets."""
    noticed: list[tuple[int, int]]
    """The row and band of each gain whose change is large enough to hear."""
    is_limited: bool
    """Whether the limiter makes the two settings' gains differ by other than the changes."""
    baseline_name: str


def both_ears(record: SessionRecord, before: Fitting, after: Fitting) -> dict[Ear, EarView]:
    """The aided ears, right first."""
    before_db, after_db = (Targets(record, each).in_bands_db for each in (before, after))
    unlimited_db = band_gains_db(record, {"before": before, "after": after})
    changes_db = unlimited_db["after"] - unlimited_db["before"]
    views = {}
    for ear in (ear for ear in RIGHT_FIRST if ear in record.plan.aided_ears):
        at = RIGHT_FIRST[ear]
        rows = {
            f"{name.title()} speech": list(map(_with_change, gains_db, by_db))
            for name, gains_db, by_db in zip(LEVEL_NAMES, after_db[at], changes_db[at], strict=True)
        }
        old, new = (each.ratios[at].round(1) for each in (before, after))
        rows["Ratio"] = list(map(partial(_with_change, decimals=1), new, new - old))
        places = np.argwhere(np.abs(changes_db[at]) >= LEAST_TONE_DB).tolist()
        noticed = [(level, band) for level, band in places]
        baseline = {} if before == after else {"prescribed": before_db}
        is_limited = bool((after_db - before_db != changes_db)[at].any())
        name = "Unadjusted baseline" if before == record.plan.adjusted_from else "Baseline"
        views[ear] = EarView({**baseline, ear: after_db}, rows, noticed, is_limited, name)
    return views


def _with_change(value: float, change: float, decimals: int = 0) -> str:
    text = number(value, decimals)
    return f"{text} ({'+' if change > 0 else ''}{number(change, decimals)})" if change else text


def miss_grid(miss: Miss) -> Grid:
    title = f"Measured minus target, in dB: {MEASURES[miss.measure].title}"
    return Grid(title, _lines(miss.curves), signed=True)


def achieved_grid(achieved: Achieved) -> Grid:
    """In whole decibels, like the targets."""
    measure = MEASURES[achieved.measure]
    lines = tuple(
        (ear, speech, [None if value is None else round(value) for value in values])
        for ear, speech, values in _lines(achieved.curves)
    )
    return Grid(f"Measured: {measure.title}, in {measure.unit}", lines)


def _lines(curves: Sequence[MeasuredCurve]) -> tuple[Line, ...]:
    names = dict(zip(SPEECH_LEVELS_DB_SPL, SPEECH_NAMES, strict=True))
    return tuple(
        (curve.ear, names.get(curve.level_db_spl, f"{curve.level_db_spl:g} dB"), curve.values_db)
        for curve in curves
    )
