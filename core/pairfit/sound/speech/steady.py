"""Tell a calibration tone or a noise from speech."""

import numpy as np

from pairfit.sound.speech.frames import (
    EDGES_HZ,
    SHORT_FRAME_S,
    band_powers,
    down,
    frames_of,
    power_spectra,
    short_spectra,
)
from pairfit.units import Signal

SHORTEST_STEADY_S = 0.8
STEADY_FRAME_S = 0.1
SAME_SHAPE_DB = 4.0
"""The bands of a noise keep their balance within this, and those of speech do not."""
NARROW_BAND_SHARE = 0.98
"""Of a tone's or a narrow-band noise's power, this lies within a third of an octave of its peak."""


def is_steady(clip: Signal, sample_rate: int) -> bool:
    """Whether it is narrow in band, or keeps the shape of its spectrum, as speech never does."""
    if _is_gliding_tone(clip, sample_rate):
        return True
    frames = frames_of(clip, sample_rate, STEADY_FRAME_S)
    hz, spectra = power_spectra(frames, sample_rate)
    spectrum = spectra.sum(axis=0)
    peak_hz = hz[spectrum.argmax()]
    near = (hz > peak_hz / 2 ** (1 / 3)) & (hz < peak_hz * 2 ** (1 / 3))
    # Lower down, a word such as "moon" can be nearly all one harmonic, and hum can outweigh speech.
    if peak_hz > EDGES_HZ[0] and spectrum[near].sum() > NARROW_BAND_SHARE * spectrum.sum():
        return True
    bands = band_powers(hz, spectra)
    top = bands.sum(axis=1).max()
    sounding = bands[bands.sum(axis=1) > top * down(15)] + top * down(30)
    if len(sounding) * STEADY_FRAME_S < SHORTEST_STEADY_S:
        return False
    usual = np.median(sounding, axis=0)
    is_usual = (np.abs(10 * np.log10(sounding / usual)) < 3).all(axis=1)
    # Long pauses are steady too, but lie below the speech.
    if is_usual.mean() > 0.7 and usual.sum() > top * down(6):
        return True
    # In a modulated noise, every band rises and falls together.
    rises_db = 10 * np.log10(sounding / sounding.mean(axis=0))
    keeps_shape = np.ptp(rises_db, axis=1) < SAME_SHAPE_DB
    return bool(sounding[keeps_shape].sum() > 0.9 * sounding.sum())


def _is_gliding_tone(clip: Signal, sample_rate: int) -> bool:
    """A sweep or a warble is narrow at each moment, though not over its whole length."""
    power = np.abs(short_spectra(clip, sample_rate)) ** 2
    hz = np.arange(power.shape[1]) / SHORT_FRAME_S
    peak_hz = hz[power.argmax(axis=1), None]
    near = np.abs(hz - peak_hz) <= np.maximum(peak_hz * (2 ** (1 / 3) - 1), 2 / SHORT_FRAME_S)
    is_high = peak_hz[:, 0] > EDGES_HZ[0]
    is_narrow = (power * near).sum() > NARROW_BAND_SHARE * power.sum()
    return bool(is_narrow and power[is_high].sum() > 0.1 * power.sum())
