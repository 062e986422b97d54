"""From an audiogram to a fitting."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import InputError
from pairfit.hearing.audiogram import Audiogram, Curve
from pairfit.hearing.levels import ceiling_db_spl, threshold_db_spl
from pairfit.prescribing import pf1, rules
from pairfit.prescribing.approximation import Approximation, approximate_gains
from pairfit.sound.bands import BAND_CENTRES_HZ, BANDS, SPEECH_LEVELS_DB_SPL, SPEECH_SHARES_DB
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, Array

RULES = {"pf1": "PF1", "fig6": "FIG6", "nal-rp": "NAL-RP", "camfit": "Camfit"}
DEFAULT_RULE = "pf1"


class Table(Protocol):
    """A rule of the user's own."""

    @property
    def levels_db_spl(self) -> tuple[float, ...]: ...

    def gains_db(self, thresholds: Curve) -> Array:
        """One ear's insertion gains, shaped (level, band)."""


@checked
def prescribe(audiogram: Audiogram, rule: str | Table = DEFAULT_RULE) -> Fitting:
    """Fit each ear to a rule: one of `RULES`, or a target table."""
    return follow_rule(audiogram, rule).fitting


def follow_rule(audiogram: Audiogram, rule: str | Table = DEFAULT_RULE) -> Approximation:
    """The prescription, with how closely it follows the rule.

    Only measured thresholds count, so no response never adds gain, and an ear that responded to
    nothing gets none.
    """
    _require_fittable(audiogram)
    levels = SPEECH_LEVELS_DB_SPL if isinstance(rule, str) else rule.levels_db_spl
    gains = np.zeros((len(EARS), len(levels), BANDS))
    for index, thresholds in enumerate(audiogram.air.values()):
        if thresholds:
            gains[index] = _gains_db(thresholds, rule)
    if isinstance(rule, str) and rule.lower() == "pf1":
        return replace(approximate_gains(levels, gains, pf1.THRESHOLD_DB_SPL), free_threshold=True)
    return approximate_gains(levels, gains)


def _gains_db(thresholds: Curve, rule: str | Table) -> Array:
    if not isinstance(rule, str):
        return rule.gains_db(thresholds)
    match rule.lower():
        case "pf1":
            return pf1.pf1(thresholds, SPEECH_LEVELS_DB_SPL)
        case "nal-rp":
            return rules.nal_rp(thresholds, BAND_CENTRES_HZ)
        case "fig6":
            return rules.fig6(thresholds, BAND_CENTRES_HZ, SPEECH_LEVELS_DB_SPL)
        case "camfit":
            band_levels = np.add.outer(SPEECH_LEVELS_DB_SPL, SPEECH_SHARES_DB)
            return rules.camfit(thresholds, BAND_CENTRES_HZ, band_levels)
    raise InputError(f"There is no rule {rule!r}. Choose one of: {', '.join(RULES)}.")


def _require_fittable(audiogram: Audiogram) -> None:
    for ear, thresholds in audiogram.air.items():
        tested = [*thresholds, *audiogram.no_response[ear]]
        if thresholds and (min(tested) > 1000 or max(tested) < 2000):
            lacking = "1000 Hz or below" if min(tested) > 1000 else "2000 Hz or above"
            raise InputError(
                f"The {ear} ear has no result at {lacking}, so its gain there would be a guess."
            )
    if not audiogram.left and not audiogram.right:
        raise InputError("Neither ear responded at any frequency, so there is nothing to fit.")
    if np.all(ceiling_db_spl(audiogram) <= threshold_db_spl(audiogram, BAND_CENTRES_HZ).T):
        raise InputError(
            "In both ears every band's threshold is above the loudest level that pairfit will "
            "play, so the client would hear nothing."
        )
