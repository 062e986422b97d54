"""The five-band stereo compressor, with its limiter."""

import math
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairfit.arguments import checked
from pairfit.errors import InputError, require_range
from pairfit.sound import loop
from pairfit.sound.bands import BANDS
from pairfit.sound.crossover import crossovers
from pairfit.sound.dynamics import (
    ATTACK_MARGIN_DB,
    RELEASE_MARGIN_DB,
    SAMPLE_RATE_RANGE,
    STEP_DB,
    ceilings,
    per_ear,
)
from pairfit.sound.fitting import GAIN_RANGE_DB, Fitting
from pairfit.sound.noise import speech_shaped_noise
from pairfit.units import EARS, PASCAL_DB_SPL, Array, Signal, to_amplitude, to_pascals

_serials = count()


@checked
class Compressor:
    """Applies a fitting to a stream of stereo sound, and holds the result under a ceiling.

    The ceiling is one level, or one for each ear: no sample passes the peak of a sine at that
    level. `equaliser_db` holds fixed gains, shaped (ear, band), that act before the limiter.

    One thread may process while another sets the fitting and reads the meters.
    """

    def __init__(
        self,
        fitting: Fitting,
        sample_rate: float = 48000,
        ceiling_db_spl: ArrayLike = 100.0,
        *,
        equaliser_db: ArrayLike = 0.0,
    ) -> None:
        require_range("The sample rate", sample_rate, *SAMPLE_RATE_RANGE, "Hz")
        self._sample_rate = round(sample_rate)
        self._ceiling_db_spl = ceilings(ceiling_db_spl)
        self._equaliser_db = per_ear("equaliser gain", equaliser_db, (BANDS,), GAIN_RANGE_DB, "dB")
        self._run = loop.compile_loop()
        self.set_fitting(fitting)
        self.reset()

    def process(self, block: ArrayLike) -> Signal:
        """The next output, as long as `block`. Both are pascals, shaped (frames, 2).

        Samples that are not finite count as silence.
        """
        samples = _stereo(block)
        output = np.empty(samples.shape, dtype=np.float32)
        self._run(samples, output, self._state, self._rule)
        return output

    @checked
    def set_fitting(self, fitting: Fitting) -> None:
        """Glide to another fitting over 30 ms, on gains that stay between those of the two."""
        timing = (self._sample_rate, fitting.attack_ms, fitting.release_ms)
        rule = _timed_rule(*timing)
        rule["soft_gain_db"] = fitting.soft_gains_db.T
        rule["knee_db_spl"] = (fitting.threshold_db_spl + _speech_readings_db(*timing)).T
        rule["slope"] = 1 - 1 / fitting.ratios.T
        self._rule = rule

    def reset(self) -> None:
        """Forget all sound so far, as if newly made with the present fitting."""
        state = _silent_state(self._sample_rate, self._rule)
        state["equaliser_db"] = self._equaliser_db.T
        state["gain"] = to_amplitude(state["gain_db"] + state["equaliser_db"])
        # The margin covers rounding to single precision.
        state["peak_pascals"] = math.sqrt(2) * to_pascals(self._ceiling_db_spl) * (1 - 1e-6)
        self._state = state

    @property
    def delay_frames(self) -> int:
        """The limiter's look-ahead. The crossovers add a delay that depends on frequency."""
        return 2 * _step_frames(self._sample_rate)

    @property
    def band_levels_db_spl(self) -> Array:
        """The input's level now, shaped (ear, band). Silence reads 0."""
        return np.asarray(np.maximum(self._state["input_db_spl"][0].T, 0))

    @property
    def band_gains_db(self) -> Array:
        """The fitting's gain now, without equaliser or limiter, shaped (ear, band)."""
        return np.array(self._state["gain_db"][0].T)

    @property
    def limiting_db(self) -> Array:
        """How far the limiter is now turning each ear down: 0 or more."""
        return np.asarray(20 * np.log10(1 / self._state["limiter_gain"][0]))

    @property
    def deepest_limiting_db(self) -> Array:
        """The most that the limiter has turned each ear down since the start or the last reset."""
        return np.asarray(20 * np.log10(1 / self._state["lowest_limiter_gain"][0]))


def _step_frames(sample_rate: int) -> int:
    return round(sample_rate * loop.STEP_MS / 1000)


def _timed_rule(sample_rate: int, attack_ms: float, release_ms: float) -> NDArray[Any]:
    """A rule with no gain, whose detectors follow the ANSI step in the given times."""
    step_ms = 1000 * _step_frames(sample_rate) / sample_rate
    # Power is averaged for as long as both times allow; the level's pace is then limited to each.
    attack_constants = -math.log(1 - 10 ** (-ATTACK_MARGIN_DB / 10))
    release_constants = math.log((10 ** (STEP_DB / 10) - 1) / (10 ** (RELEASE_MARGIN_DB / 10) - 1))
    average_ms = min(attack_ms / attack_constants, release_ms / release_constants)
    rule = np.zeros(1, dtype=loop.RULE)
    rule["smoothing"] = 1 - math.exp(-step_ms / average_ms)
    rule["rise_db"] = (STEP_DB - ATTACK_MARGIN_DB) * loop.GAIN_STEPS * step_ms / attack_ms
    rule["fall_db"] = (STEP_DB - RELEASE_MARGIN_DB) * loop.GAIN_STEPS * step_ms / release_ms
    rule["serial"] = next(_serials)
    return rule


def _silent_state(sample_rate: int, rule: NDArray[Any]) -> NDArray[Any]:
    state = np.zeros(1, dtype=loop.STATE)
    state["step_frames"] = _step_frames(sample_rate)
    state["crossovers"] = crossovers(sample_rate)[..., None]
    state["old"] = state["new"] = rule
    state["gain_db"] = rule["soft_gain_db"]
    state["limiter_gain"] = state["lowest_limiter_gain"] = state["peak_pascals"] = 1
    return state


@lru_cache(maxsize=256)
def _speech_readings_db(sample_rate: int, attack_ms: float, release_ms: float) -> Array:
    """What each band's detector reads in speech-shaped noise, relative to the broadband level.

    This is the band's share of speech, plus the bias of a detector that rides the noise's peaks
    (a fast attack with a slow release) or its troughs.
    """
    rule = _timed_rule(sample_rate, attack_ms, release_ms)
    state = _silent_state(sample_rate, rule)
    noise = np.repeat(speech_shaped_noise(2 * sample_rate, sample_rate)[:, None], 2, axis=1)
    readings = []
    for block in 2 * np.array_split(noise, 200):
        loop.compile_loop()(block, np.empty_like(block), state, rule)
        readings.append(state["level_db_spl"][0, :, 0] - PASCAL_DB_SPL)
    return np.asarray(np.mean(readings[200:], axis=0))


def _stereo(block: ArrayLike) -> Signal:
    try:
        samples = np.asarray(block)
    except ValueError:
        raise InputError("Sound must be shaped (frames, 2), but its rows differ.") from None
    if samples.ndim != 2 or samples.shape[1] != len(EARS):
        raise InputError(f"Sound must be shaped (frames, 2), left ear first, not {samples.shape}.")
    if samples.dtype == np.float32 and samples.flags.c_contiguous and samples.flags.aligned:
        return samples
    if samples.dtype.kind not in "fiub":
        raise InputError(f"Sound must be real numbers, in pascals, not {samples.dtype}.")
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(samples, dtype=np.float32, order="C")
