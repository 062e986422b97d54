"""The long-term gain that running speech gets, as a real-ear system would measure it.

`Fitting.gain_table` holds for a steady sound. Most of speech's energy is in its peaks, which the
compressor and the limiter turn down. So the gain law is applied here to each of many moments of
speech, at which assets/make_speech_frames.py recorded the real compressor's readings. That takes
milliseconds, and needs no compiled code.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pairfit.sound.bands import BANDS, SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import Fitting, compressed_gains_db
from pairfit.units import Array, to_amplitude
from pairfit_assets import ASSETS

FREQUENCIES_HZ = (250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
BAND_FREQUENCIES_HZ = (250, 750, 1500, 3000, 6000)
"""The one of them that stands for each band."""
IN_BANDS = [FREQUENCIES_HZ.index(hz) for hz in BAND_FREQUENCIES_HZ]

FRAMES_FILE = ASSETS / "speech_frames.npz"
ATTACKS_MS = (1, 3, 10, 30, 100, 500)
RELEASES_MS = (10, 30, 100, 300, 1000, 5000)
EXCESSES_DB = (0, 30)
"""Of the speech level over the threshold. A detector's attack starts from the knee."""

PEAK_SUM_ORDER = 1.6
"""The bands' peaks add up to more than their powers would (2), and less than their sum (1)."""

_SLOPES = np.linspace(0, 1, 21)


def speech_gains_db(
    fitting: Fitting,
    ceiling_db_spl: ArrayLike = np.inf,
    levels_db_spl: ArrayLike = SPEECH_LEVELS_DB_SPL,
) -> Array:
    """Insertion gains in third octaves at `FREQUENCIES_HZ`, shaped (ear, level, frequency).

    The levels may differ by band, and are then shaped (level, band).
    """
    # Until the last line, arrays are shaped (ear, level, band, moment).
    levels = np.reshape(levels_db_spl, (len(np.atleast_1d(levels_db_spl)), -1, 1))
    soft_gains, ratios, thresholds = (
        table[:, None, :, None]
        for table in (fitting.soft_gains_db, fitting.ratios, fitting.threshold_db_spl)
    )
    over_knee = _over_knee_db(levels - thresholds, fitting.attack_ms, fitting.release_ms)
    gains = to_amplitude(compressed_gains_db(soft_gains, ratios, np.zeros(1), over_knee))
    band_peaks = gains * to_amplitude(levels) * _peaks()
    peaks = np.linalg.norm(band_peaks, PEAK_SUM_ORDER, axis=2, keepdims=True)
    gains *= np.minimum(1, to_amplitude(ceiling_db_spl).reshape(-1, 1, 1, 1) / peaks)
    return np.asarray(10 * np.log10(np.tensordot(gains**2, _energy_shares(), ((2, 3), (1, 2)))))


def band_gains_db(fitting: Fitting, levels_db_spl: ArrayLike = SPEECH_LEVELS_DB_SPL) -> Array:
    """Each band's own gain, without the limiter, shaped (ear, level, band)."""
    excess_db = np.reshape(levels_db_spl, (-1, 1)) - fitting.threshold_db_spl[:, None]
    slopes, times = 1 - 1 / fitting.ratios[:, None], (fitting.attack_ms, fitting.release_ms)
    return fitting.soft_gains_db[:, None] - compression_db(slopes, excess_db, *times)


def compression_db(slopes: Array, excess_db: Array, attack_ms: float, release_ms: float) -> Array:
    """What compression takes off the soft gain, for speech this far above the threshold.

    A slope is 1 - 1 / ratio. Both arrays end with the bands, and `excess_db` holds few values.
    """
    slopes, every_excess_db = np.broadcast_arrays(slopes, excess_db)
    losses_db = np.empty(slopes.shape)
    for band in range(BANDS):
        for excess in set(excess_db[..., band].ravel().tolist()):
            curve = _compression_curve_db(band, excess, attack_ms, release_ms)
            alike = every_excess_db[..., band] == excess
            losses_db[..., band][alike] = np.interp(slopes[..., band][alike], _SLOPES, curve)
    return losses_db


@lru_cache(maxsize=1024)
def _compression_curve_db(
    band: int, excess_db: float, attack_ms: float, release_ms: float
) -> Array:
    over_knee = _over_knee_db(np.array(excess_db), attack_ms, release_ms)[band]
    powers = to_amplitude(-2 * np.outer(_SLOPES, np.maximum(over_knee, 0)))
    shares = _energy_shares()[IN_BANDS[band], band]
    return np.asarray(-10 * np.log10(np.average(powers, axis=1, weights=shares)))


def _over_knee_db(excess_db: Array, attack_ms: float, release_ms: float) -> Array:
    near, far = _detectors_db(attack_ms, release_ms)
    return np.asarray(excess_db + near + (far - near) * np.interp(excess_db, EXCESSES_DB, (0, 1)))


@lru_cache(maxsize=16)
def _detectors_db(attack_ms: float, release_ms: float) -> Array:
    """Between those of the nearest recorded times, shaped (excess, band, moment)."""
    attack, release = (
        [np.interp(np.log(time_ms), np.log(grid), row) for row in np.eye(len(grid))]
        for time_ms, grid in ((attack_ms, ATTACKS_MS), (release_ms, RELEASES_MS))
    )
    weights = np.outer(attack, release)
    is_near = weights > 0
    return np.tensordot(weights[is_near], _recorded_db("detectors", is_near), 1)


@cache
def _peaks() -> Array:
    return to_amplitude(_recorded_db("peaks"))


@cache
def _energy_shares() -> Array:
    """How each third octave's energy is spread, shaped (frequency, band, moment)."""
    powers = to_amplitude(_recorded_db("powers")) ** 2
    return np.asarray(powers / powers.sum(axis=(1, 2), keepdims=True))


def _recorded_db(name: str, part: Any = ...) -> Array:
    with np.load(FRAMES_FILE) as file:
        return np.asarray(file[name][part], dtype=np.float64)
