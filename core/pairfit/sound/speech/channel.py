"""Which channel of a recording holds the speech."""

import numpy as np

from pairfit.sound.speech.frames import (
    FAINTEST_SOUND_DB,
    down,
    frame_powers,
    short_spectra,
    without_clicks,
)
from pairfit.sound.speech.steady import is_steady
from pairfit.units import Signal

FAINT_CHANNEL_DB = 20.0
"""A channel this far below another is taken for empty, unless it has a voice of its own."""
LOWEST_PITCH_HZ = 60
VOICED_CORRELATION = 0.5
"""A frame with a pitch matches itself at least this well, one period later."""


def speech_channel(samples: Signal, sample_rate: int) -> int:
    """The first channel with speech. Test discs put a competing talker or noise on the second."""
    if samples.shape[1] == 1:
        return 0
    channels = samples.T
    loudest = np.array([without_clicks(frame_powers(each, sample_rate)).max() for each in channels])
    speaking = [at for at, each in enumerate(channels) if not is_steady(each, sample_rate)]
    floor = loudest.max() * down(FAINTEST_SOUND_DB)
    candidates = [at for at in speaking if loudest[at] >= floor] or list(range(len(channels)))
    main = max(candidates, key=lambda at: loudest[at])
    return next(
        at
        for at in candidates
        if loudest[at] >= loudest[main] * down(FAINT_CHANNEL_DB)
        or _is_another_voice(channels[at], channels[main], sample_rate)
    )


def _is_another_voice(faint: Signal, loud: Signal, sample_rate: int) -> bool:
    """Cross-talk is coherent with the loud channel, and a rustle has no pitch."""
    own, other = short_spectra(faint, sample_rate), short_spectra(loud, sample_rate)
    power = np.abs(own) ** 2
    shared = np.abs((own * other.conj()).sum(axis=0)) ** 2
    coherent = shared / np.maximum((np.abs(other) ** 2).sum(axis=0), np.finfo(float).tiny)
    # A voice's autocorrelation falls below 0, and peaks again at its period.
    correlation = np.fft.irfft(power)[:, : sample_rate // LOWEST_PITCH_HZ]
    has_fallen = np.minimum.accumulate(correlation, axis=1) < 0
    is_voiced = (correlation * has_fallen).max(axis=1) > VOICED_CORRELATION * correlation[:, 0]
    return bool(coherent.sum() < power.sum() / 2 and power[is_voiced].sum() > power.sum() / 4)
