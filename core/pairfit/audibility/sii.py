"""The Speech Intelligibility Index of ANSI S3.5-1997, by its third-octave procedure."""

import numpy as np
from numpy.typing import ArrayLike

from pairfit.errors import require_range
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import ceiling_db_spl
from pairfit.sound.bands import (
    BAND_EDGES_HZ,
    LTASS_DB_SPL,
    LTASS_LEVEL_DB_SPL,
    speech_output_db_spl,
)
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import band_gains_db
from pairfit.units import Array

# The standard's Table 3: centre in Hz, importance, and the spectrum levels in dB of speech at
# normal effort and of the ear's internal noise.
FREQUENCIES_HZ, IMPORTANCE, _NORMAL_SPEECH_DB, _INTERNAL_NOISE_DB = np.array([
    (160, 0.0083, 32.41, 0.6), (200, 0.0095, 34.48, -1.7), (250, 0.0150, 34.75, -3.9),
    (315, 0.0289, 33.98, -6.1), (400, 0.0440, 34.59, -8.2), (500, 0.0578, 34.27, -9.7),
    (630, 0.0653, 32.06, -10.8), (800, 0.0711, 28.30, -11.9), (1000, 0.0818, 25.01, -12.5),
    (1250, 0.0844, 23.00, -13.5), (1600, 0.0882, 20.15, -15.4), (2000, 0.0898, 17.32, -17.7),
    (2500, 0.0868, 13.18, -21.2), (3150, 0.0844, 11.55, -24.2), (4000, 0.0771, 9.33, -25.9),
    (5000, 0.0527, 5.31, -23.6), (6300, 0.0364, 2.59, -15.8), (8000, 0.0185, 1.13, -7.1),
]).T  # fmt: skip
_BANDWIDTHS_DB = 15.65 + np.arange(len(FREQUENCIES_HZ))
_POWER_PER_DB = np.log(10) / 10
_OCTAVES_ABOVE = [
    3.32 * np.log10(0.89 * FREQUENCIES_HZ[band + 1 :] / hz)
    for band, hz in enumerate(FREQUENCIES_HZ[:-1])
]
QUIET_DB = -50.0
SPEECH_RANGE_DB = 30.0
"""Speech is taken to spread evenly over this range, centred on its long-term level."""


def sii(
    speech_db: ArrayLike,
    noise_db: ArrayLike = QUIET_DB,
    thresholds_db_hl: ArrayLike = 0.0,
    importance: ArrayLike = IMPORTANCE,
) -> Array:
    """The index, 0 to 1, from free-field spectrum levels with `FREQUENCIES_HZ` on the last axis."""
    speech, noise = np.broadcast_arrays(np.asarray(speech_db, dtype=np.float64), noise_db)
    maskers = np.maximum(noise, speech - 24)
    slopes = -80 + 0.6 * (maskers + 10 * np.log10(FREQUENCIES_HZ) - 6.353)
    powers = np.exp(_POWER_PER_DB * noise)
    for band, octaves in enumerate(_OCTAVES_ABOVE):  # Each band masks those above it.
        spread = maskers[..., band, None] + slopes[..., band, None] * octaves
        powers[..., band + 1 :] += np.exp(_POWER_PER_DB * spread)
    masking = 10 * np.log10(powers)
    masking[..., 0] = maskers[..., 0]
    disturbance = np.maximum(masking, _INTERNAL_NOISE_DB + np.asarray(thresholds_db_hl))
    undistorted = np.minimum(1, 1 - (speech - _NORMAL_SPEECH_DB - 10) / 160)
    audible = np.clip(0.5 + (speech - disturbance) / SPEECH_RANGE_DB, 0, 1)
    return np.asarray(np.sum(np.asarray(importance) * undistorted * audible, axis=-1))


def aided_sii(fitting: Fitting, audiogram: Audiogram, level_db_spl: float) -> Array:
    """Each ear's index for speech in quiet, with the gains that running speech gets."""
    return sii_of_gains(_gains_db(fitting, level_db_spl), audiogram, level_db_spl)


def sii_of_gains(gains_db: Array, audiogram: Audiogram, level_db_spl: float) -> Array:
    """The same for many settings, from their gains at that level, shaped (..., ear, band)."""
    spectrum_db = _speech_db_spl(gains_db, audiogram, level_db_spl) - _BANDWIDTHS_DB
    return sii(spectrum_db, thresholds_db_hl=audiogram.thresholds_db_hl(FREQUENCIES_HZ))


def aided_speech_db_spl(fitting: Fitting, audiogram: Audiogram, level_db_spl: float) -> Array:
    """Long-term third-octave levels, shaped (ear, frequency), held under each ear's ceiling."""
    return _speech_db_spl(_gains_db(fitting, level_db_spl), audiogram, level_db_spl)


def _gains_db(fitting: Fitting, level_db_spl: float) -> Array:
    require_range("The speech level", level_db_spl, 0, 120, "dB SPL")
    return band_gains_db(fitting, level_db_spl)[:, 0]


def _speech_db_spl(gains_db: Array, audiogram: Audiogram, level_db_spl: float) -> Array:
    low, high = FREQUENCIES_HZ[:, None] / 2 ** (1 / 6), FREQUENCIES_HZ[:, None] * 2 ** (1 / 6)
    shares = np.diff(np.clip([*BAND_EDGES_HZ[:-1], np.inf], low, high)) / (high - low)
    third_octave_gains_db = 10 * np.log10(10 ** (gains_db / 10) @ shares.T)
    speech_db = np.array([LTASS_DB_SPL[int(hz)] for hz in FREQUENCIES_HZ]) - LTASS_LEVEL_DB_SPL
    output_db_spl = speech_output_db_spl(gains_db, level_db_spl)
    limiting_db = np.maximum(output_db_spl - ceiling_db_spl(audiogram), 0)
    return np.asarray(level_db_spl + speech_db + third_octave_gains_db - limiting_db[..., None])
