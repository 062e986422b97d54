"""From gains at several levels to a soft gain, a ratio and a threshold."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairfit.errors import require_range
from pairfit.sound import speech_gain
from pairfit.sound.bands import BANDS, SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import THRESHOLD_RANGE_DB_SPL, UNAIDED, Fitting
from pairfit.tables.numbers import per_ear
from pairfit.units import Array

PAPER_THRESHOLD_DB_SPL = 60.0
THRESHOLDS_DB_SPL = (40.0, 45.0, 50.0, 55.0, 60.0, 65.0)
"""Those that a fit chooses from."""
MAX_RATIO = 10.0
"""The search multiplies a ratio by up to four, and a fitting's limit is 40."""

_RATIOS = np.round(np.linspace(1, MAX_RATIO, 901), 2)
_SLOPES = 1 - 1 / _RATIOS

# Of two thresholds that fit about equally well, take the one that needs no ratio beyond most
# aids, and then the one nearer the paper's. The costs are in dB² of mean squared error.
_USUAL_RATIO = 3.0
_COST_PER_RATIO = 0.2
_COST_PER_THRESHOLD_DB = 0.005


@dataclass(frozen=True)
class Approximation:
    """A fitting, and the largest gap in any ear, band and level between it and its targets."""

    fitting: Fitting
    residual_db: float
    free_threshold: bool = False
    """Whether pairfit chose the threshold, so that MLIRL may have it refitted at the paper's."""
    for_speech: bool = False
    """Whether the targets are for running speech, whose gain depends on the attack and release."""


def approximate_gains(
    levels_db_spl: ArrayLike,
    gains_db: ArrayLike,
    threshold_db_spl: float | None = PAPER_THRESHOLD_DB_SPL,
    for_speech: bool = False,
    like: Fitting = UNAIDED,
) -> Approximation:
    """Fit insertion gains shaped (ear, level, band). The levels may differ by band.

    Without a threshold, each ear gets the one that fits it best. With `for_speech`, running speech
    is to get these gains, and otherwise a steady sound. The attack and release are those of `like`.
    """
    gains = np.asarray(gains_db)
    levels = np.broadcast_to(np.reshape(levels_db_spl, (gains.shape[1], -1)), gains.shape[1:])
    is_free = threshold_db_spl is None
    thresholds = THRESHOLDS_DB_SPL if threshold_db_spl is None else (threshold_db_spl,)
    require_range("The compression threshold", thresholds[0], *THRESHOLD_RANGE_DB_SPL, "dB SPL")

    fits = []
    for threshold in thresholds:
        # Targets that also compress speech below a set threshold would inflate the ratio, until
        # scaling it changed nothing that a listener could hear. So such levels do not set it.
        middles = np.median(levels, axis=1)
        sets_ratio = is_free | (middles >= min(threshold, np.sort(middles)[-2]))
        losses = _compression_db(levels - threshold, like if for_speech else None)
        fits.append(_fit(gains, losses, sets_ratio))
    soft_gains, ratios, misses = (np.array(each) for each in zip(*fits, strict=True))

    costs = (
        np.mean(misses**2, axis=(2, 3))
        + _COST_PER_RATIO * np.maximum(ratios - _USUAL_RATIO, 0).mean(axis=2)
        + _COST_PER_THRESHOLD_DB * np.abs(np.subtract(thresholds, PAPER_THRESHOLD_DB_SPL))[:, None]
    )
    best = costs.argmin(axis=0), range(len(gains))
    fitting = like.changed(
        soft_gains_db=soft_gains[best],
        ratios=ratios[best],
        threshold_db_spl=np.outer(np.take(thresholds, best[0]), np.ones(BANDS)),
    )
    return Approximation(fitting, float(np.abs(misses[best]).max()), is_free, for_speech)


@lru_cache(maxsize=64)
def refit(fitting: Fitting, threshold_db_spl: float = PAPER_THRESHOLD_DB_SPL) -> Fitting:
    """The fitting with this threshold that treats soft, average and loud speech most alike."""
    gains = speech_gain.band_gains_db(fitting)
    near = approximate_gains(SPEECH_LEVELS_DB_SPL, gains, threshold_db_spl, True, fitting).fitting
    has_it = fitting.threshold_db_spl == threshold_db_spl
    return near.changed(
        soft_gains_db=np.where(has_it, fitting.soft_gains_db, near.soft_gains_db),
        ratios=np.where(has_it, fitting.ratios, near.ratios),
    )


def with_dynamics(
    fit: Approximation, threshold_db_spl: float | None = None, **times_ms: float
) -> Approximation:
    """With another threshold, attack or release. What was fitted to suit those is fitted again."""
    fitting = fit.fitting.changed(**times_ms)
    if fit.for_speech and fitting != fit.fitting:
        gains = speech_gain.band_gains_db(fit.fitting)
        fitting = approximate_gains(SPEECH_LEVELS_DB_SPL, gains, None, True, fitting).fitting
    if threshold_db_spl is None:
        return replace(fit, fitting=fitting)
    if fit.free_threshold:
        fitting = refit(fitting, threshold_db_spl)
    return replace(
        fit, fitting=fitting.changed(threshold_db_spl=threshold_db_spl), free_threshold=False
    )


def describe_threshold(fit: Approximation) -> str:
    thresholds = fit.fitting.threshold_db_spl
    is_refitted = fit.free_threshold and np.any(thresholds != PAPER_THRESHOLD_DB_SPL)
    refitted = f" ({PAPER_THRESHOLD_DB_SPL:g} for the Published study)" if is_refitted else ""
    return f"Compression starts at {per_ear(thresholds.mean(axis=1), 0)} dB SPL{refitted}."


def _compression_db(excess_db: Array, speech_through: Fitting | None) -> Array:
    """What each of `_RATIOS` takes off the soft gain, shaped (ratio, level, band)."""
    if speech_through is None:
        return _SLOPES[:, None, None] * np.maximum(excess_db, 0)
    times = speech_through.attack_ms, speech_through.release_ms
    return speech_gain.compression_db(_SLOPES[:, None, None], excess_db, *times)


def _fit(
    gains_db: Array, losses_db: Array, sets_ratio: NDArray[np.bool_]
) -> tuple[Array, Array, Array]:
    """By least squares: soft gains and ratios shaped (ear, band), and the misses that remain."""
    # The soft gain that each level asks for. The best ratio is the one at which they agree.
    asked = gains_db + losses_db[:, None]
    best = asked[:, :, sets_ratio].var(axis=2).round(9).argmin(axis=0)
    asked = np.take_along_axis(asked, best[None, :, None], axis=0)[0]
    soft_gains = np.round(asked.mean(axis=1), 1)
    return soft_gains, _RATIOS[best], soft_gains[:, None] - asked
