"""Array types, and conversions between pascals and decibels."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Signal = NDArray[np.float32]
"""Sound in pascals. Stereo is shaped (frames, 2), left first."""

Ear = Literal["left", "right"]
EARS: tuple[Ear, Ear] = ("left", "right")

RIGHT_FIRST: dict[Ear, int] = {"right": 1, "left": 0}
"""The ears in the clinic's order, each with its index in a table."""

PASCAL_DB_SPL = 94.0


def to_amplitude(gain_db: ArrayLike) -> Array:
    return np.asarray(10 ** (np.asarray(gain_db, dtype=np.float64) / 20))


def to_pascals(level_db_spl: ArrayLike) -> Array:
    """The RMS pressure of a level."""
    return to_amplitude(np.subtract(level_db_spl, PASCAL_DB_SPL))


def level_db_spl(signal: ArrayLike) -> Array:
    """The RMS level of each channel; silence is minus infinity."""
    with np.errstate(divide="ignore"):
        power = np.mean(np.square(signal, dtype=np.float64), axis=0)
        return np.asarray(10 * np.log10(power) + PASCAL_DB_SPL)


def sum_db(levels_db: ArrayLike) -> Array:
    """The level of the sum of incoherent sounds, along the last axis."""
    return np.asarray(10 * np.log10(np.sum(to_amplitude(levels_db) ** 2, axis=-1)))
