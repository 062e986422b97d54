"""The least of speech that a setting must leave audible."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairfit.audibility.sii import sii_of_gains
from pairfit.errors import require_range
from pairfit.hearing.aid import joining_ratios, loud_gains_db
from pairfit.hearing.audiogram import Audiogram
from pairfit.sound.bands import BANDS, SPEECH_LEVELS_DB_SPL, speech_output_db_spl
from pairfit.sound.fitting import UNAIDED, Fitting
from pairfit.sound.speech_gain import band_gains_db, compression_db
from pairfit.units import Array

LEVELS_DB_SPL = SPEECH_LEVELS_DB_SPL[:2]
"""Soft and average speech."""

MAX_SII_DROP = 0.1

SAME_SII = 0.005
"""Half of the last digit shown. In a normal ear any gain lowers the index by a trace, which the
standard counts as distortion."""

_ROUNDING = 1e-9
"""Sums over one setting and over many can differ in the last bit."""


@dataclass(frozen=True)
class Floor:
    """In each ear, an SII no lower than with no aid, for soft and for average speech.

    For average speech it is also at most `max_drop` below the baseline's, unless that is `None`.
    A baseline is never under its own floor: one that a clinician set lower takes the floor down.
    The methods that take arrays take many settings at once, shaped (..., ear, band), and give
    them the baseline's attack and release.
    """

    audiogram: Audiogram
    max_drop: float | None = MAX_SII_DROP

    def __post_init__(self) -> None:
        if self.max_drop is not None:
            require_range("The greatest fall in the SII", self.max_drop, 0, 1)

    def shortfall(
        self, baseline: Fitting, soft_gains_db: Array, ratios: Array, thresholds_db_spl: Array
    ) -> Array:
        """How far each ear's SII is under the floor, or 0, shaped (..., ear)."""
        found = _siis(self.audiogram, soft_gains_db, ratios, thresholds_db_spl, baseline)
        return np.asarray(np.maximum(_least_siis(self, baseline) - found, 0).max(axis=-2))

    def holds(
        self, baseline: Fitting, soft_gains_db: Array, ratios: Array, thresholds_db_spl: Array
    ) -> NDArray[np.bool_]:
        """Whether each setting is on or above the floor in both ears, shaped (...)."""
        shortfall = self.shortfall(baseline, soft_gains_db, ratios, thresholds_db_spl)
        return np.asarray((shortfall == 0).all(axis=-1))

    def is_met(self, baseline: Fitting, fitting: Fitting, ceiling_db_spl: ArrayLike) -> bool:
        """The last word on a setting: after the limiter, and with no excuse for a low baseline."""
        found = []
        for level in LEVELS_DB_SPL:
            gains_db = band_gains_db(fitting, level)[:, 0]
            output_db_spl = speech_output_db_spl(gains_db, level)
            limiting_db = np.maximum(output_db_spl - np.asarray(ceiling_db_spl), 0)
            found.append(sii_of_gains(gains_db - limiting_db[:, None], self.audiogram, level))
        return bool((np.array(found) >= _wanted_siis(self, baseline) - _ROUNDING).all())


def no_worse_than_unaided(fitting: Fitting, audiogram: Audiogram) -> Fitting:
    """The fitting, with any ear that would hear less than with no aid taken toward no aid.

    Cuts go first, then gain. An aid that delivers the fitting delivers the result too.
    """
    soft_db, ratios, knees = _tables(fitting)
    least = _siis_of(audiogram, UNAIDED) - SAME_SII
    if (_siis_of(audiogram, fitting) >= least).all():
        return fitting
    ends_db = np.array([soft_db, loud_gains_db(soft_db, ratios, knees)])
    shares = np.linspace(1, 0, 21)[:, None, None, None]
    cuts_db, gains_db = np.minimum(ends_db, 0), np.maximum(ends_db, 0)
    path_db = np.concatenate([gains_db + shares * cuts_db, shares * gains_db])
    softs_db, all_ratios = path_db[:, 0], joining_ratios(path_db[:, 0], path_db[:, 1], knees)
    softs_db[0], all_ratios[0] = soft_db, ratios
    found = _siis(audiogram, softs_db, all_ratios, knees, fitting)
    first = (found >= least).all(axis=-2).argmax(axis=0)
    ears = np.arange(len(first))
    return fitting.changed(soft_gains_db=softs_db[first, ears], ratios=all_ratios[first, ears])


@lru_cache(maxsize=16)
def _wanted_siis(floor: Floor, baseline: Fitting) -> Array:
    least = _siis_of(floor.audiogram, UNAIDED) - SAME_SII
    if floor.max_drop is not None:
        of_baseline = _siis_of(floor.audiogram, baseline)
        least[-1] = np.maximum(least[-1], of_baseline[-1] - floor.max_drop)
    return least


@lru_cache(maxsize=16)
def _least_siis(floor: Floor, baseline: Fitting) -> Array:
    of_baseline = _siis_of(floor.audiogram, baseline)
    return np.asarray(np.minimum(_wanted_siis(floor, baseline), of_baseline - _ROUNDING))


@lru_cache(maxsize=2)  # Each copy of a plan asks, of its baseline and of no aid.
def _siis_of(audiogram: Audiogram, fitting: Fitting) -> Array:
    return _siis(audiogram, *_tables(fitting), fitting)


def _siis(
    audiogram: Audiogram, soft_gains_db: Array, ratios: Array, knees_db_spl: Array, timed: Fitting
) -> Array:
    """With the attack and release of `timed`, shaped (..., level, ear)."""
    times_ms, by_level = (timed.attack_ms, timed.release_ms), []
    for level in LEVELS_DB_SPL:
        excess_db = level - knees_db_spl + np.zeros(BANDS)
        gains_db = soft_gains_db - compression_db(1 - 1 / ratios, excess_db, *times_ms)
        by_level.append(sii_of_gains(gains_db, audiogram, level))
    return np.stack(by_level, axis=-2)


def _tables(fitting: Fitting) -> tuple[Array, Array, Array]:
    return fitting.soft_gains_db, fitting.ratios, fitting.threshold_db_spl
