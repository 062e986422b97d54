"""The speech of a recording, without its pauses and at a known level."""

import numpy as np

from pairfit.sound.speech.frames import (
    FAINTEST_SOUND_DB,
    Mask,
    down,
    frame_length,
    frame_powers,
    frames_of,
    power_spectra,
    without_clicks,
)
from pairfit.sound.speech.pauses import hiss_alone, long_pauses
from pairfit.units import Array, Signal

SHORTEST_SYLLABLE_FRAMES = 8
LONGEST_GAP_FRAMES = 30
"""A quiet stretch up to this long is part of the speech, and counts in its level."""
MARGIN_FRAMES = (3, 6)
"""Kept before and after the speech."""
SPEECH_RANGE_DB = 22.0
"""A sound further below the speech's own level cannot end a pause."""
OVER_HISS_DB = 7.0
"""At one frequency, under 1 % of the frames of a noise lie this far above its mean."""
RUMBLE_HZ = (20.0, 50.0)
"""Nothing is kept below the first, and everything above the second."""


def levelled_speech(clip: Signal, sample_rate: int) -> Signal:
    """The speech alone, at an RMS of 1. Long pauses, with their hiss and clicks, do not count."""
    # Speech is found before the filter, which would draw a click out into a thud.
    raw = frame_powers(clip, sample_rate)
    power = without_clicks(raw) if without_clicks(raw).any() else raw
    above_hiss, hiss = _above_hiss(clip, sample_rate, power)
    clip = _without_rumble(clip, sample_rate)
    mean_square = np.square(frames_of(clip, sample_rate), dtype=np.float64).mean(axis=1)
    heard = np.minimum(mean_square, 10 * power)  # A click within the speech does not count either.

    # The threshold follows the level that it gives, from the loudest part down.
    level = power.max()
    for _ in range(4):
        speaking = _speaking(above_hiss >= level * down(SPEECH_RANGE_DB))
        level = heard[speaking].mean()
    level -= min(hiss, level / 2)  # The hiss goes on under the speech.

    start, end = _span(power, speaking)
    frame = frame_length(sample_rate)
    return clip[start * frame : end * frame] / np.float32(np.sqrt(level))


def _above_hiss(clip: Signal, sample_rate: int, power: Array) -> tuple[Array, float]:
    """The power of each frame that holds more than hiss, or else 0; and the power of the hiss."""
    alone = hiss_alone(clip, sample_rate, power)
    pauses = alone | long_pauses(power)
    if not pauses.any():
        return power, 0.0
    louder = np.where(power >= _just_above(power, pauses), power, 0.0)
    fainter = np.where(alone, 0.0, _over_the_pauses(clip, sample_rate, pauses))
    return np.maximum(louder, fainter), float(np.median(power[pauses]))


def _span(power: Array, speaking: Mask) -> tuple[int, int]:
    """The frames to keep. A short pause may be a faint consonant, so only long ones are cut."""
    first, last = np.flatnonzero(speaking)[[0, -1]]
    faintest = max(power.max() * down(FAINTEST_SOUND_DB), _just_above(power, long_pauses(power)))
    audible = np.flatnonzero(power >= faintest)
    near = audible[(audible >= first - LONGEST_GAP_FRAMES) & (audible <= last + LONGEST_GAP_FRAMES)]
    start = near.min(initial=first) - MARGIN_FRAMES[0]
    return max(start, 0), near.max(initial=last) + MARGIN_FRAMES[1]


def _just_above(power: Array, pauses: Mask) -> float:
    return 1.5 * float(power[pauses].max(initial=0))


def _without_rumble(clip: Signal, sample_rate: int) -> Signal:
    """A DC offset or a drift is never heard, but would count as level."""
    padded = 1 << (len(clip) + sample_rate // 4).bit_length()
    passed = np.interp(np.fft.rfftfreq(padded, 1 / sample_rate), RUMBLE_HZ, (0, 1))
    spectrum = np.fft.rfft(clip - clip.mean(), padded) * passed.astype(np.float32)
    return np.fft.irfft(spectrum)[: len(clip)].astype(np.float32)


def _over_the_pauses(clip: Signal, sample_rate: int, pauses: Mask) -> Array:
    """Each frame's power where its spectrum stands out from the hiss, as a faint sound's does."""
    frames = frames_of(clip, sample_rate)
    spectra = 2 * power_spectra(frames, sample_rate)[1] / frames.shape[1] ** 2
    stands_out = spectra > spectra[pauses].mean(axis=0) / down(OVER_HISS_DB)
    power = without_clicks((spectra * stands_out).sum(axis=1))
    # Some of the hiss stands out by chance, and would make the pauses count.
    return np.where(power > 2 * np.percentile(power[pauses], 90), power, 0.0)


def _speaking(loud: Mask) -> Mask:
    """The loud frames with the short gaps between them, less any knock that stands alone."""
    frames = np.flatnonzero(loud)
    phrases = np.split(frames, np.flatnonzero(np.diff(frames) > LONGEST_GAP_FRAMES) + 1)
    spoken = [phrase for phrase in phrases if len(phrase) >= SHORTEST_SYLLABLE_FRAMES]
    speaking = np.zeros_like(loud)
    for phrase in spoken or phrases:
        speaking[phrase[0] : phrase[-1] + 1] = True
    return speaking
