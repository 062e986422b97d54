"""The advice as a real-ear system would measure it, and how near the client's aid came.

Gains are rounded to whole decibels once, here, so that every table of them agrees with the rest.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairfit.hearing.aid import PASSING_GAIN_DB
from pairfit.hearing.curves import interpolate
from pairfit.hearing.levels import reference_offset_db
from pairfit.prescribing.achieved import Achieved, MeasuredCurve
from pairfit.prescribing.measures import MEASURES, MeasureName
from pairfit.records.advice.output_limit import needs_measuring
from pairfit.records.record import SessionRecord
from pairfit.sound.bands import SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import FREQUENCIES_HZ, IN_BANDS, speech_gains_db
from pairfit.units import EARS, RIGHT_FIRST
from pairfit.wording import counted, listed

WholeDb = NDArray[np.int_]

# pairfit's own choice: one step of an audiogram, as far as the top band reaches.
TOLERANCE_DB = 5
TOLERANCE_UP_TO_HZ = 6000


@dataclass(frozen=True)
class Targets:
    """What a fitting does to speech, for one client. Tables are shaped (ear, level, frequency)."""

    record: SessionRecord
    fitting: Fitting
    limited: bool = True
    """Comparisons leave the limiter out, or turning one band down would seem to raise the rest."""

    def table(self, kind: MeasureName, levels_db_spl: ArrayLike = SPEECH_LEVELS_DB_SPL) -> WholeDb:
        measure, record = MEASURES[kind], self.record
        levels = measure.band_levels_db_spl(levels_db_spl)
        limit_db_spl = record.plan.ceiling_db_spl if self.limited else np.inf
        gains_db = speech_gains_db(self.fitting, limit_db_spl, levels)
        if aid := record.plan.aid:
            # No aid can make speech softer than what passes its fitting.
            passing_db = interpolate(PASSING_GAIN_DB[aid.coupling], FREQUENCIES_HZ)
            gains_db = np.maximum(gains_db, passing_db)
            gains_db[~np.isin(EARS, record.plan.aided_ears)] = 0
        offsets_db = [measure.offset_db(level, FREQUENCIES_HZ) for level in np.ravel(levels_db_spl)]
        return np.asarray(np.rint(gains_db) + np.rint(offsets_db), dtype=int)

    @property
    def in_bands_db(self) -> WholeDb:
        """Insertion gains at the one frequency that stands for each band."""
        return self.table("insertion")[..., IN_BANDS]

    def greatest_output_db_spl(self, kind: MeasureName) -> WholeDb:
        """For a tone, shaped (ear, frequency), and rounded down. Empty if it needs measuring."""
        if needs_measuring(self.record):
            return np.full((len(EARS), len(FREQUENCIES_HZ)), None)
        offsets_db = reference_offset_db(MEASURES[kind].reference, FREQUENCIES_HZ)
        return np.floor(np.add.outer(self.record.plan.ceiling_db_spl, offsets_db)).astype(int)


def advised(record: SessionRecord) -> Targets:
    return Targets(record, record.recommended)


def band_gains_db(record: SessionRecord, fittings: Mapping[str, Fitting]) -> dict[str, WholeDb]:
    """Of each fitting, without the limiter: for the differences between them."""
    return {
        name: Targets(record, fitting, limited=False).in_bands_db
        for name, fitting in fittings.items()
    }


def changes_db(record: SessionRecord) -> WholeDb:
    """From the baseline, as it was before any adjustment by hand, to the advice."""
    before, after = (
        Targets(record, fitting, limited=False).table("insertion")
        for fitting in (record.plan.unadjusted, record.recommended)
    )
    return after - before


@dataclass(frozen=True)
class Miss:
    """What was achieved, less the targets, in whole dB."""

    measure: MeasureName
    curves: tuple[MeasuredCurve, ...]

    @property
    def rms_db(self) -> float:
        return round(float(np.sqrt(np.mean([miss**2 for miss, *_ in self._points]))), 1)

    @property
    def outside(self) -> list[tuple[int, int]]:
        """The curve and frequency, by index, of each value outside the tolerance."""
        return [
            (self.curves.index(curve), FREQUENCIES_HZ.index(hz))
            for miss_db, curve, hz in self._points
            if abs(miss_db) > TOLERANCE_DB and hz <= TOLERANCE_UP_TO_HZ
        ]

    @property
    def sentence(self) -> str:
        miss_db, curve, hz = max(self._points, key=lambda point: abs(point[0]))
        measured = f"Measured {self._basis}, the aid"
        if not miss_db:
            return f"{measured} meets every target."
        text = (
            f"{measured} is {self.rms_db:g} dB RMS from the targets. It is farthest in the "
            f"{curve.ear} ear at {hz} Hz, for speech at {curve.level_db_spl:g} dB SPL: "
            f"{abs(miss_db):g} dB too {'high' if miss_db > 0 else 'low'}."
        )
        if self.outside:
            text += (
                f" At {counted(len(self.outside), 'point')} up to {TOLERANCE_UP_TO_HZ} Hz "
                f"it is more than {TOLERANCE_DB} dB off."
            )
        return text

    @property
    def _basis(self) -> str:
        """The ears and speech levels that were measured."""
        levels = {
            f"the {ear} ear": [f"{each.level_db_spl:g}" for each in self.curves if each.ear == ear]
            for ear in RIGHT_FIRST
        }
        right, left = levels.values()
        if right == left:
            levels = {"both ears": right}
        return " and ".join(
            f"in {ears} at {listed(each)} dB SPL" for ears, each in levels.items() if each
        )

    @property
    def _points(self) -> list[tuple[float, MeasuredCurve, int]]:
        return [
            (miss_db, curve, hz)
            for curve in self.curves
            for hz, miss_db in zip(FREQUENCIES_HZ, curve.values_db, strict=True)
            if miss_db is not None
        ]


def miss_of(record: SessionRecord, achieved: Achieved) -> Miss:
    """Against today's advice, at whatever speech levels were measured."""
    levels = [curve.level_db_spl for curve in achieved.curves]
    table = advised(record).table(achieved.measure, levels)
    curves = []
    for at, curve in enumerate(achieved.curves):
        pairs = zip(curve.values_db, table[EARS.index(curve.ear), at].tolist(), strict=True)
        misses = tuple(None if value is None else round(value) - aim for value, aim in pairs)
        curves.append(replace(curve, values_db=misses))
    return Miss(achieved.measure, tuple(curves))
