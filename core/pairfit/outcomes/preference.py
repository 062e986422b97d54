"""The result of the blind preference check."""

from dataclasses import dataclass
from itertools import count
from math import comb, sqrt
from statistics import NormalDist
from typing import Literal

PAIRS = 30
ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)

TESTED_SHARE = 0.8
"""The win share above which a search advises a change."""
FUTILE_WINNINGS = 0.1
"""Wald's lower bound: a setting that wins `TESTED_SHARE` falls this far under 1 time in 10."""

Side = Literal["personalised", "prescribed"]


@dataclass(frozen=True)
class Preference:
    """How often each setting was chosen."""

    personalised: int
    prescribed: int
    same: int

    @property
    def pairs(self) -> int:
        return self.decided + self.same

    @property
    def decided(self) -> int:
        return self.personalised + self.prescribed

    @property
    def share(self) -> float | None:
        """The personalised setting's share of the pairs that were not ties."""
        return self.personalised / self.decided if self.decided else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval of the share."""
        if self.share is None:
            return 0.0, 1.0
        n = self.decided + Z**2
        centre = (self.personalised + Z**2 / 2) / n
        half = Z / n * sqrt(self.share * self.prescribed + Z**2 / 4)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    @property
    def p_value(self) -> float:
        """The exact two-sided sign test. Ties are left out."""
        fewer = min(self.personalised, self.prescribed)
        tail = sum(comb(self.decided, wins) for wins in range(fewer + 1))
        return min(tail / (1 << self.decided) * 2, 1.0)

    @property
    def winner(self) -> Side | None:
        if self.p_value >= ALPHA:
            return None
        return "personalised" if self.personalised > self.prescribed else "prescribed"

    def __str__(self) -> str:
        if self.share is None:
            return f"The client had no preference in any of {self.pairs} blind pairs."
        verdict = {
            "personalised": "The client preferred the personalised setting.",
            "prescribed": "The client preferred the baseline.",
            None: "Neither setting was clearly preferred.",
        }[self.winner]
        return (
            f"{verdict} Of {self.pairs} blind pairs, {self.personalised} went to the personalised "
            f"setting, {self.prescribed} to the baseline and {self.same} to neither. "
            f"{self._evidence}"
        )

    @property
    def _evidence(self) -> str:
        low, high = self.interval
        return (
            f"The personalised setting won {100 * (self.share or 0):.0f} % of those decided (95 % "
            f"interval {100 * low:.0f} to {100 * high:.0f} %; sign test {format_p(self.p_value)})."
        )


class SequentialPreference(Preference):
    """The same counts, from a check that stops as soon as it has decided.

    Two bets run, one on each setting winning `TESTED_SHARE` of pairs. Without a preference both
    are fair, so by Ville's inequality their mean ever reaches 1 / ALPHA with a chance under ALPHA.
    """

    @property
    def p_value(self) -> float:
        """Valid whenever the check is stopped."""
        return min(2 / sum(self._winnings), 1.0)

    @property
    def pairs_to_decide(self) -> int:
        """How many more it would take, if all went to the setting that leads."""
        leader, other = sorted((self.personalised, self.prescribed), reverse=True)
        return next(n for n in count() if SequentialPreference(leader + n, other, 0).winner)

    def is_over(self, most_pairs: int) -> bool:
        """Decided, or with no fair hope of it."""
        is_hopeless = max(self._winnings) < FUTILE_WINNINGS
        return bool(self.winner) or is_hopeless or self.pairs + self.pairs_to_decide > most_pairs

    @property
    def _winnings(self) -> list[float]:
        counts = self.personalised, self.prescribed
        return [
            (2 * TESTED_SHARE) ** won * (2 - 2 * TESTED_SHARE) ** lost
            for won, lost in (counts, counts[::-1])
        ]

    @property
    def _evidence(self) -> str:
        # A share or an interval would be biased by stopping when one side is ahead.
        when = "once it had decided" if self.winner else "with no decision in reach"
        return f"The check stopped {when} (sequential test, {format_p(self.p_value)})."


def format_p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
