"""Which settings may play at which levels, worked out from their gains."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from pairfit.search.pairs import TooLoud
from pairfit.search.plan import LEVEL_RANGE_DB_SPL, SearchPlan
from pairfit.search.spaces import space_of
from pairfit.search.spaces.base import Space
from pairfit.search.spaces.settings import Mask
from pairfit.search.spaces.settings import gains_db as gains_of
from pairfit.sound.bands import BANDS, speech_output_db_spl
from pairfit.sound.fitting import Fitting
from pairfit.units import Array

HEADROOM_DB = 8.0
"""How far under the ceiling speech must stay for the limiter to take under 2 dB on average."""

ROUNDING_DB = 1e-9
AUDIBLE_DB = 1.0
"""Two sounds are alike unless some band of some ear differs by this much."""

NOTICED_DB = {1: 6.3, 2: 3.7, BANDS: 2.0}
"""The least change of gain that people notice in sentences, by how many adjacent bands it spans.

From the abstract of Caswell-Midwinter and Whitmer: one octave, two octaves, and all frequencies.
"""
_SPANS = np.column_stack(
    [
        np.isin(range(BANDS), range(first, first + width)) / (width * least_db)
        for width, least_db in NOTICED_DB.items()
        for first in range(BANDS - width + 1)
    ]
)
"""Turns differences into the mean of each run of bands, as a share of what is noticed there."""


@lru_cache(maxsize=4)
def highest_level_db_spl(fitting: Fitting, plan: SearchPlan) -> float:
    """The plan's highest level or, if the limiter would flatten that, the highest that fits.

    The result may lie below the plan's lowest level; where nothing fits, it is the lowest level
    that any plan may have.
    """
    loudest = space_of(fitting, plan).loudest[:, None]
    levels = _steps(LEVEL_RANGE_DB_SPL[0], plan.level_range_db_spl[1])
    fits = (overshoot_db(gains_of(loudest, levels), levels, plan) <= 0).all((0, -1))
    return float(levels[fits].max(initial=levels[0]))


def playing_levels_db_spl(fitting: Fitting, plan: SearchPlan) -> Array:
    """The levels at which pairs play: as high as the ceiling allows, never under the plan's."""
    low = plan.level_range_db_spl[0]
    return _steps(low, max(low, highest_level_db_spl(fitting, plan)))


def overshoot_db(gains_db: Array, levels_db_spl: ArrayLike, plan: SearchPlan) -> Array:
    """How far each ear's output lies above the most that the limiter leaves alone."""
    output_db_spl = speech_output_db_spl(gains_db, np.asarray(levels_db_spl)[..., None])
    return np.asarray(output_db_spl + HEADROOM_DB - np.array(plan.ceiling_db_spl))


def limited_gains_db(gains_db: Array, levels_db_spl: ArrayLike, plan: SearchPlan) -> Array:
    """The gains that are left after the limiter, which turns all of an ear's bands down alike."""
    return gains_db - np.maximum(overshoot_db(gains_db, levels_db_spl, plan), 0)[..., None]


def are_inside_ceiling(
    space: Space, gains_db: Array, levels_db_spl: ArrayLike, headroom_db: float = 0.0
) -> Mask:
    """Whether the output keeps this headroom, or at least what the prescription itself keeps."""
    prescribed_db = gains_of(space.baseline, levels_db_spl)
    most_db = overshoot_db(prescribed_db, levels_db_spl, space.plan)
    most_db = most_db.clip(HEADROOM_DB - headroom_db, HEADROOM_DB)
    return np.asarray((overshoot_db(gains_db, levels_db_spl, space.plan) <= most_db).all(-1))


def are_distinct(first_db: Array, second_db: Array) -> Mask:
    """Whether sounds with these limited gains can be told apart."""
    return np.asarray((np.abs(first_db - second_db) >= AUDIBLE_DB).any((-2, -1)))


def are_noticeable(first_db: Array, second_db: Array) -> Mask:
    """Whether they differ, in either ear, by as much as people have been found to notice."""
    apart_db = np.abs(first_db - second_db)
    return np.asarray((apart_db @ _SPANS >= 1).any((-2, -1)))


def are_too_loud(gains_db: Array, levels_db_spl: ArrayLike, reports: Iterable[TooLoud]) -> Mask:
    """Whether either ear's output is at least that ear's in a sound that was too loud.

    This keeps a search clear of the rule in `pairfit.loudness`, which judges the rendered sound.
    """
    output_db_spl = speech_output_db_spl(gains_db, np.asarray(levels_db_spl)[..., None])
    found = np.zeros(output_db_spl.shape[:-1], dtype=bool)
    for report in reports:
        limit_db_spl = report.fitting.output_db_spl(report.level_db_spl) - ROUNDING_DB
        found |= (output_db_spl >= limit_db_spl).any(-1)
    return found


def _steps(low: float, high: float) -> Array:
    """Both ends, and the whole decibels between them."""
    return np.unique([low, *np.arange(np.ceil(low), high), high])
