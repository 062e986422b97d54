"""The five bands, and the long-term spectrum of speech."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from pairfit.units import Array, sum_db

BANDS = 5
BAND_EDGES_HZ = (0, 500, 1000, 2000, 4000, 6000)
BAND_CENTRES_HZ = (250, 707, 1414, 2828, 4900)
BAND_NAMES = tuple(f"{low / 1000:g}–{high / 1000:g} kHz" for low, high in pairwise(BAND_EDGES_HZ))
TONES = {"bass": (0, 1), "middle": (2,), "treble": (3, 4)}
"""The bands of each: under 1 kHz, from 1 to 2 kHz, and above."""

SPEECH_LEVELS_DB_SPL = (50.0, 65.0, 80.0)
LEVEL_NAMES = ("soft", "average", "loud")
AVERAGE_SPEECH_DB_SPL, LOUD_SPEECH_DB_SPL = SPEECH_LEVELS_DB_SPL[1:]

# Third-octave levels of speech at 65 dB SPL, both sexes (Byrne et al. 1994, JASA 96:2108).
LTASS_DB_SPL = {
    63: 33.6, 80: 38.5, 100: 49.4, 125: 52.7, 160: 51.8, 200: 55.2, 250: 55.3, 315: 54.0,
    400: 57.1, 500: 57.1, 630: 55.5, 800: 51.8, 1000: 48.7, 1250: 48.0, 1600: 47.0, 2000: 43.7,
    2500: 43.1, 3150: 41.8, 4000: 40.6, 5000: 39.5, 6300: 39.3, 8000: 38.7, 10000: 38.4,
    12500: 36.3, 16000: 35.7,
}  # fmt: skip
LTASS_LEVEL_DB_SPL = 65.0


def third_octave_edges_hz() -> Array:
    """The edges of the speech spectrum's third octaves, at the geometric means of the centres."""
    centres = np.array([50, *LTASS_DB_SPL, 20000], dtype=np.float64)
    return np.sqrt(centres[:-1] * centres[1:])


def speech_share_db(low_hz: float, high_hz: float) -> float:
    """The level of speech between two frequencies, relative to its broadband level."""
    edges = third_octave_edges_hz()
    inside = np.diff(np.clip(edges, low_hz, high_hz)) / np.diff(edges)
    levels = np.array(list(LTASS_DB_SPL.values()))[inside > 0] + 10 * np.log10(inside[inside > 0])
    return float(sum_db(levels)) - LTASS_LEVEL_DB_SPL


SPEECH_SHARES_DB = np.array([speech_share_db(*edges) for edges in pairwise(BAND_EDGES_HZ)])
"""Each band's level in speech, relative to the broadband level."""


def speech_output_db_spl(gains_db: Array, levels_db_spl: ArrayLike) -> Array:
    """The long-term level of speech after these gains, whose last axis is the band."""
    return np.asarray(sum_db(gains_db + SPEECH_SHARES_DB) + np.asarray(levels_db_spl))
