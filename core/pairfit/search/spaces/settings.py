"""Fittings as arrays, so that a search can weigh hundreds at once.

A setting is shaped (row, ear, band), with a row for each field of `Fitting`. Functions take any
number of them, shaped (..., row, ear, band).
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairfit.sound.bands import BANDS
from pairfit.sound.fitting import Fitting, compressed_gains_db
from pairfit.units import EARS, Array

SOFT_GAIN, RATIO, THRESHOLD, ATTACK, RELEASE = range(5)
_SHAPE = (RELEASE + 1, len(EARS), BANDS)

Mask = NDArray[np.bool_]
Choice = tuple[Array, Array, float]
"""Two settings and a level."""


def as_setting(fitting: Fitting) -> Array:
    setting = np.empty(_SHAPE)
    setting[:ATTACK] = fitting.soft_gains_db, fitting.ratios, fitting.threshold_db_spl
    setting[ATTACK], setting[RELEASE] = fitting.attack_ms, fitting.release_ms
    return setting


def as_fitting(setting: Array) -> Fitting:
    return _fitting_of(setting.astype(float).tobytes())


@lru_cache(maxsize=128)  # A finite space plays the same few again and again.
def _fitting_of(numbers: bytes) -> Fitting:
    setting = np.frombuffer(numbers).reshape(_SHAPE)
    attack_ms, release_ms = setting[ATTACK:, 0, 0].tolist()
    return Fitting(setting[SOFT_GAIN], setting[RATIO], setting[THRESHOLD], attack_ms, release_ms)


def row(settings: Array, index: int) -> Array:
    return settings[..., index, :, :]


def gain_law(settings: Array) -> tuple[Array, Array, Array]:
    """Views of the soft gains, the ratios and the thresholds."""
    return row(settings, SOFT_GAIN), row(settings, RATIO), row(settings, THRESHOLD)


def gains_db(settings: Array, levels_db_spl: ArrayLike) -> Array:
    """Gains shaped (..., ear, band). The levels broadcast against the settings."""
    return compressed_gains_db(*gain_law(settings), np.asarray(levels_db_spl)[..., None, None])


def are_equal(first: Array, second: Array) -> Mask:
    return np.asarray((first == second).all((-3, -2, -1)))


def spliced(left: Fitting, right: Fitting) -> Fitting:
    """One fitting's left ear with another's right."""
    return as_fitting(np.stack([as_setting(left)[:, 0], as_setting(right)[:, 1]], axis=1))
