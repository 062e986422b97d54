"""A recording as short frames, and their powers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pairfit.units import Array, Signal

Mask = NDArray[np.bool_]

FRAME_S = 0.01
SHORT_FRAME_S = 0.05
CLICK_FRAMES = 2
"""A sound no longer than this is a click."""
FAINTEST_SOUND_DB = 40.0
"""How far below the loudest moment a sound, such as a last consonant, still counts."""
EDGES_HZ = (700, 1400, 2800)
"""Of four bands, whose balance speech changes all the time and a noise does not."""


def frames_of(clip: Signal, sample_rate: int, frame_s: float = FRAME_S) -> Signal:
    frame = frame_length(sample_rate, frame_s)
    return np.pad(clip, (0, -len(clip) % frame), mode="edge").reshape(-1, frame)


def frame_length(sample_rate: int, frame_s: float = FRAME_S) -> int:
    return max(round(frame_s * sample_rate), 1)


def frame_powers(clip: Signal, sample_rate: int) -> Array:
    """Of each frame, about its own mean."""
    return np.asarray(frames_of(clip, sample_rate).var(axis=1, dtype=np.float64))


def without_clicks(power: Array) -> Array:
    # A click can straddle one frame more than its length.
    reach = CLICK_FRAMES + 1
    return np.asarray(np.median(sliding_window_view(np.pad(power, reach), 2 * reach + 1), axis=1))


def power_spectra(frames: Signal, sample_rate: int) -> tuple[Array, Array]:
    """The frequencies in Hz, and each frame's power at them."""
    spectra = np.abs(np.fft.rfft(frames - frames.mean(axis=1, keepdims=True))) ** 2
    return np.asarray(np.fft.rfftfreq(frames.shape[1], 1 / sample_rate), np.float64), spectra


def band_powers(hz: Array, spectra: Array) -> Array:
    """Shaped (frame, band)."""
    band_of = np.digitize(hz, EDGES_HZ)
    return np.stack([spectra[:, band_of == band].sum(axis=1) for band in set(band_of)], axis=1)


def short_spectra(clip: Signal, sample_rate: int) -> np.ndarray:
    frames = frames_of(clip, sample_rate, SHORT_FRAME_S)
    return np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * np.hanning(frames.shape[1]))


def down(decibels: float) -> float:
    """The share of a power that lies so far below it."""
    return float(10 ** (-decibels / 10))
