"""Hearing levels in dB SPL, the ceiling, and the references that a level can be measured at."""

from functools import lru_cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from pairfit.errors import require_one_of
from pairfit.hearing.audiogram import AUDIOMETRIC_HZ, Audiogram
from pairfit.hearing.curves import interpolate
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL
from pairfit.units import EARS, Array, Ear

Reference = Literal["free field", "eardrum", "coupler"]
REFERENCES: tuple[Reference, ...] = get_args(Reference)

MAX_CEILING_DB_SPL = CEILING_RANGE_DB_SPL[1]
CEILING_RANGE_HZ = (500, 4000)

# The normal threshold in a free field, at third octaves (ISO 226:2003).
ISO_226_THRESHOLD_DB_SPL = {
    100: 26.5, 125: 22.1, 160: 17.9, 200: 14.4, 250: 11.4, 315: 8.6, 400: 6.2, 500: 4.4, 630: 3.0,
    800: 2.2, 1000: 2.4, 1250: 3.5, 1600: 1.7, 2000: -1.3, 2500: -4.2, 3150: -6.0, 4000: -5.4,
    5000: -1.5, 6300: 6.0, 8000: 12.6, 10000: 13.9, 12500: 12.3,
}  # fmt: skip
# ISO 389-7 has the same values, and adds the audiometric frequencies between them.
ZERO_HL_DB_SPL = ISO_226_THRESHOLD_DB_SPL | {750: 2.4, 1500: 2.4, 3000: -5.8, 6000: 4.3}

# The average open ear's gain, from free field to eardrum (ANSI S3.5-1997, Table 3).
OPEN_EAR_GAIN_DB = {
    160: 0.0, 200: 0.5, 250: 1.0, 315: 1.4, 400: 1.5, 500: 1.8, 630: 2.4, 800: 3.1, 1000: 2.6,
    1250: 3.0, 1600: 6.1, 2000: 12.0, 2500: 16.8, 3150: 15.0, 4000: 14.3, 5000: 10.7, 6300: 6.4,
    8000: 1.8,
}  # fmt: skip

# The average adult's real-ear-to-coupler difference, foam tip against the HA-2 2 cc coupler
# (Audioscan RM500SL User's Guide, version 2.8, section 15.2).
RECD_DB = {250: 3, 500: 4, 750: 6, 1000: 8, 1500: 7, 2000: 7, 3000: 8, 4000: 13, 6000: 13}


def reference_offset_db(reference: Reference, frequencies_hz: ArrayLike) -> Array:
    """The dB by which a level at `reference` exceeds its free-field equivalent."""
    require_one_of("The reference", reference, REFERENCES)
    at_eardrum = interpolate(OPEN_EAR_GAIN_DB, frequencies_hz)
    if reference == "coupler":
        return at_eardrum - interpolate(RECD_DB, frequencies_hz)
    return at_eardrum if reference == "eardrum" else np.zeros_like(at_eardrum)


def threshold_db_spl(audiogram: Audiogram, frequencies_hz: ArrayLike) -> Array:
    """Thresholds in a free field, shaped (ear, frequency)."""
    return audiogram.thresholds_db_hl(frequencies_hz) + interpolate(ZERO_HL_DB_SPL, frequencies_hz)


def discomfort_db_spl(audiogram: Audiogram, frequencies_hz: ArrayLike) -> Array:
    """Discomfort levels in a free field, measured or else estimated, shaped (ear, frequency)."""
    levels_db_hl = np.array([_discomfort_db_hl(audiogram, ear, frequencies_hz) for ear in EARS])
    return levels_db_hl + interpolate(ZERO_HL_DB_SPL, frequencies_hz)


def ceiling_db_spl(audiogram: Audiogram) -> Array:
    """Each ear's lowest discomfort level from 0.5 to 4 kHz, and never above 110 dB SPL."""
    return np.minimum(_lowest_discomfort_db_spl(audiogram), MAX_CEILING_DB_SPL)


@lru_cache(maxsize=1)  # Every question asks.
def _lowest_discomfort_db_spl(audiogram: Audiogram) -> Array:
    low, high = CEILING_RANGE_HZ
    tested = set(AUDIOMETRIC_HZ).union(*audiogram.discomfort.values())
    levels = discomfort_db_spl(audiogram, [hz for hz in tested if low <= hz <= high])
    return np.asarray(levels.min(axis=1))


def _discomfort_db_hl(audiogram: Audiogram, ear: Ear, frequencies_hz: ArrayLike) -> Array:
    # No response never raises the estimate: an ear without thresholds gets the lowest.
    thresholds = interpolate(audiogram.air[ear] or {1000: 0.0}, frequencies_hz)
    # A line through the group means of Pascoe 1988 (13th Danavox Symposium, 129-152).
    estimate = 100 + 0.5 * np.maximum(thresholds - 40, 0)
    if not (curve := audiogram.discomfort[ear]):
        return estimate
    measured = interpolate(curve, frequencies_hz)
    hz = np.asarray(frequencies_hz)
    # Beyond the measured frequencies, the nearest measurement can only lower the estimate.
    return np.where(
        (min(curve) <= hz) & (hz <= max(curve)), measured, np.minimum(measured, estimate)
    )
