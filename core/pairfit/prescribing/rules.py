"""The open prescription rules, as published: insertion gains in dB for one ear.

The constants come from public implementations, not from the papers: openMHA for NAL-RP and Camfit,
and the 3D Tune-In Toolkit for FIG6. Neither confirms NAL's constant at 750 Hz.
"""

import numpy as np
from numpy.typing import ArrayLike

from pairfit.hearing.audiogram import Curve
from pairfit.hearing.curves import interpolate
from pairfit.hearing.levels import ISO_226_THRESHOLD_DB_SPL
from pairfit.sound.bands import LTASS_LEVEL_DB_SPL, SPEECH_SHARES_DB
from pairfit.units import Array

NAL_CONSTANT_DB = {250: -17, 500: -8, 750: -3, 1000: 1, 1500: 1, 2000: -1, 3000: -2}

# By frequency, for thresholds at 2 kHz of 95, 100, ... 120 dB HL.
NAL_PROFOUND_DB_HL = (95, 100, 105, 110, 115, 120)
NAL_PROFOUND_CORRECTION_DB = {
    250: (4, 6, 8, 11, 13, 15),
    500: (3, 4, 5, 7, 8, 9),
    1000: (0, 0, 0, 0, 0, 0),
    1500: (-1, -2, -3, -3, -4, -5),
    2000: (-2, -3, -5, -6, -8, -9),
}

FIG6_LEVELS_DB_SPL = (40, 65, 95)

CAMBRIDGE_INTERCEPT_DB = {
    125: -11, 250: -10, 500: -8, 750: -6, 1000: 0, 1500: -1, 2000: 1, 3000: -1, 4000: 0, 5000: 1,
}  # fmt: skip
CAMFIT_SPEECH_RANGE_DB = 38
CAMFIT_MIN_OUTPUT_RANGE_DB = 13
CAMFIT_MAX_OUTPUT_DB_SPL = 100


def nal_rp(thresholds: Curve, frequencies_hz: ArrayLike) -> Array:
    """Gains for any level (Byrne & Dillon 1986; Byrne, Parkinson & Newall 1990)."""
    at_500, at_1000, at_2000 = interpolate(thresholds, [500, 1000, 2000])
    total = at_500 + at_1000 + at_2000
    overall = 0.05 * total if total <= 180 else 9 + 0.35 / 3 * (total - 180)
    correction = {
        hz: float(np.interp(at_2000, NAL_PROFOUND_DB_HL, row, left=0))
        for hz, row in NAL_PROFOUND_CORRECTION_DB.items()
    }
    gains = (
        overall
        + 0.31 * interpolate(thresholds, frequencies_hz)
        + interpolate(NAL_CONSTANT_DB, frequencies_hz)
        + interpolate(correction, frequencies_hz)
    )
    return np.asarray(np.maximum(gains, 0))


def fig6(thresholds: Curve, frequencies_hz: ArrayLike, levels_db_spl: ArrayLike) -> Array:
    """Gains shaped (level, frequency), joining the rule's three levels by straight lines.

    Killion & Fikret-Pasa 1993.
    """
    loss = interpolate(thresholds, frequencies_hz)
    soft = np.where(loss <= 60, loss - 20, 0.5 * loss + 10)
    average = np.where(loss <= 60, 0.6 * (loss - 20), 0.8 * loss - 23)
    loud = 0.1 * np.maximum(loss - 40, 0) ** 1.4
    gains = np.maximum([soft, average, loud], 0)
    levels = np.asarray(levels_db_spl, dtype=np.float64)
    return np.transpose([np.interp(levels, FIG6_LEVELS_DB_SPL, column) for column in gains.T])


def cambridge_linear(thresholds: Curve, frequencies_hz: ArrayLike) -> Array:
    """Gains for average speech (Moore & Glasberg 1998)."""
    intercepts = interpolate(CAMBRIDGE_INTERCEPT_DB, frequencies_hz)
    return np.maximum(0.48 * interpolate(thresholds, frequencies_hz) + intercepts, 0)


def camfit(thresholds: Curve, centres_hz: ArrayLike, band_levels_db_spl: ArrayLike) -> Array:
    """Gains for levels in each of the five bands, shaped (level, band) (Moore et al. 1999)."""
    centres, levels = np.asarray(centres_hz, dtype=np.float64), np.asarray(band_levels_db_spl)
    normal = np.interp(centres, *np.transpose(list(ISO_226_THRESHOLD_DB_SPL.items())))
    # The weakest parts of speech are raised to threshold; average speech gets the linear rule.
    weakest = LTASS_LEVEL_DB_SPL + SPEECH_SHARES_DB - CAMFIT_SPEECH_RANGE_DB
    weakest_gain = interpolate(thresholds, centres) + normal - weakest
    output_range = CAMFIT_SPEECH_RANGE_DB + cambridge_linear(thresholds, centres) - weakest_gain
    output_range = np.clip(output_range, CAMFIT_MIN_OUTPUT_RANGE_DB, CAMFIT_SPEECH_RANGE_DB)
    gains = weakest_gain - (levels - weakest) * (1 - output_range / CAMFIT_SPEECH_RANGE_DB)
    return np.asarray(np.minimum(np.maximum(gains, 0), CAMFIT_MAX_OUTPUT_DB_SPL - levels))
