"""Which frames of a recording hold only its hiss."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pairfit.sound.speech.frames import (
    Mask,
    band_powers,
    down,
    frames_of,
    power_spectra,
)
from pairfit.units import Array, Signal

LONG_PAUSE_FRAMES, SHORT_PAUSE_FRAMES = 40, 10
LONG_PAUSE_UNDER_DB, SHORT_PAUSE_UNDER_DB = 12.0, 4.0
"""Under the loudest moment. Nearer than the last, the hiss is stronger than the speech."""
EVEN_DB = 5.0
"""The frames of a pause stay within this of each other."""
HISS_WANDER_DB = 2.0
"""Over a short pause, a band of hiss seldom rises further above its usual level."""
SILENCE_DB = 70.0
"""So far under the loudest moment lies padding, which says nothing of the hiss."""


def long_pauses(power: Array) -> Mask:
    """The frames of stretches that are long, even and well below the speech."""
    return _covered(_even_stretches(power, LONG_PAUSE_FRAMES, LONG_PAUSE_UNDER_DB), len(power))


def hiss_alone(clip: Signal, sample_rate: int, power: Array) -> Mask:
    """The frames of even stretches, however short or loud, in which every band is at its lowest.

    Hiss goes on under the speech, so no band ever falls below it. An /s/ or an /n/ is even too,
    but its own bands are lower elsewhere.
    """
    is_even = _even_stretches(power, SHORT_PAUSE_FRAMES, SHORT_PAUSE_UNDER_DB)
    if not is_even.any():
        return np.zeros(len(power), bool)
    bands = band_powers(*power_spectra(frames_of(clip, sample_rate), sample_rate))
    means = sliding_window_view(bands, SHORT_PAUSE_FRAMES, axis=0).mean(axis=-1)
    faintest = sliding_window_view(power, SHORT_PAUSE_FRAMES).min(axis=1)
    is_sounding = faintest > power.max() * down(SILENCE_DB)
    lowest = means[is_sounding].min(axis=0, initial=np.inf)
    is_hiss = is_even & is_sounding & (means * down(EVEN_DB) <= lowest).all(axis=1)
    if is_hiss.any():  # Some of these hold faint speech too.
        usual = np.percentile(means[is_hiss], 25, axis=0)
        is_hiss &= (means * down(HISS_WANDER_DB) <= usual).all(axis=1)
    return _covered(is_hiss, len(power))


def _even_stretches(power: Array, frames: int, under_db: float) -> Mask:
    """For the stretch that starts at each frame: whether it is even, and so far under the peak."""
    if len(power) < frames:
        return np.zeros(1, bool)
    stretches = sliding_window_view(power, frames)
    low, high = stretches.min(axis=1), stretches.max(axis=1)
    return np.asarray((low > high * down(EVEN_DB)) & (high < power.max() * down(under_db)))


def _covered(stretches: Mask, frames: int) -> Mask:
    """Whether each of so many frames lies in one of the chosen stretches."""
    return np.convolve(stretches, np.ones(frames - len(stretches) + 1)) > 0
