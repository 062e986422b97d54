"""Tests across listeners, each of whom has one score for either setting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pairfit.outcomes.preference import ALPHA, Side, format_p

POWER = 0.8


@dataclass(frozen=True)
class Anova:
    f: float
    error_degrees: int
    p_value: float

    def __str__(self) -> str:
        return f"F(1, {self.error_degrees}) = {self.f:.2f}, {format_p(self.p_value)}"


@dataclass(frozen=True)
class PairedTest:
    """Of each listener's personalised score less their prescribed score."""

    listeners: int
    mean: float
    interval: tuple[float, float] | None
    """Student's 95 % interval of the mean; `None` if every difference is the same."""
    p_value: float
    """Of the two-sided Wilcoxon signed-rank test."""
    winner: Side | None
    """The setting that the ranks favour, if significantly."""

    def __str__(self) -> str:
        interval = (
            "95 % interval {:+z.1f} to {:+z.1f}; ".format(*self.interval) if self.interval else ""
        )
        return f"{self.mean:+z.1f} points ({interval}Wilcoxon signed-rank {format_p(self.p_value)})"


def one_way_anova(personalised: Sequence[float], prescribed: Sequence[float]) -> Anova | None:
    """As Akbarzadeh et al. ran it, on two groups. `None` if nothing varies within them."""
    from scipy import stats

    if len(personalised) < 2 or not np.ptp([personalised, prescribed], axis=1).round(9).any():
        return None
    result = stats.f_oneway(personalised, prescribed)
    return Anova(float(result.statistic), 2 * len(personalised) - 2, float(result.pvalue))


def paired_test(personalised: Sequence[float], prescribed: Sequence[float]) -> PairedTest | None:
    """`None` for fewer than two listeners. p is exact up to 13, and up to 50 without ties."""
    from scipy import stats

    # Rounded, so that differences which are equal on paper tie.
    differences = np.subtract(personalised, prescribed).round(9)
    if len(differences) < 2:
        return None
    interval = None
    if np.ptp(differences):
        low, high = stats.ttest_1samp(differences, 0).confidence_interval(1 - ALPHA)
        interval = float(low), float(high)
    decided = differences[differences != 0]
    p_value = float(stats.wilcoxon(decided).pvalue) if len(decided) > 1 else 1.0
    ahead: Side = (
        "personalised" if np.sign(decided) @ stats.rankdata(abs(decided)) > 0 else "prescribed"
    )
    winner = ahead if p_value < ALPHA else None
    return PairedTest(len(differences), float(differences.mean()), interval, p_value, winner)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, corrected for their number by Holm's step-down method."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return list(map(float, corrected.clip(max=1)))


def detectable_effect(listeners: int) -> float:
    """The mean difference, in SDs of the differences, that `paired_test` finds with `POWER`.

    It is that of the paired t-test with 3/π as many listeners, which holds for normal differences.
    """
    from scipy import optimize, stats

    effective = listeners * 3 / np.pi
    critical = stats.t.isf(ALPHA / 2, effective - 1)

    def shortfall(effect: float) -> float:
        return POWER - float(stats.nct.sf(critical, effective - 1, effect * np.sqrt(effective)))

    return float(optimize.brentq(shortfall, 0, 8 / np.sqrt(effective)))
