"""The adaptive search: learn from every answer, and stop when more would change little."""

from dataclasses import dataclass, replace

import numpy as np

from pairfit.search.base import Search
from pairfit.search.belief import Belief
from pairfit.search.inference.questions import choose_pair
from pairfit.search.inference.verdict import LEAST_WINNINGS, SIGNIFICANCE
from pairfit.search.spaces.settings import Choice
from pairfit.threads import one_thread

PAIRS_AHEAD = 5
"""Past the usual total, progress expects this many more."""


@dataclass(frozen=True)
class Stopping:
    goal: float
    """Enough is known once this little regret is expected or, in the wide space, once the ideal is
    known to within this many decibels."""
    least_pairs: int
    """Until then it only learns: it neither stops nor spends a pair on ruling out guesses."""
    patience_pairs: int
    """After this many answers with no sign at all of a preference, the search gives up. By then,
    evidence against guessing counts for as much as learning does."""
    most_pairs: int
    winnings: float = LEAST_WINNINGS
    """The evidence against guessing that it waits for."""


STOPPING = {
    "paper": Stopping(0.031, 0, patience_pairs=70, most_pairs=100, winnings=1 / SIGNIFICANCE),
    "wide": Stopping(2.57, 10, patience_pairs=55, most_pairs=70),
    "list": Stopping(0.12, 15, patience_pairs=35, most_pairs=45),
    "complaint": Stopping(2.0, 8, patience_pairs=16, most_pairs=20),
}


class AdaptiveSearch(Search):
    PARTICLES = 500

    @property
    @one_thread
    def done(self) -> bool:
        answers, verdict, stopping = len(self.history), self._verdict(), self._stopping
        if answers >= stopping.most_pairs:
            return True
        if answers < stopping.least_pairs:
            return False
        if verdict.winnings < stopping.winnings:
            return answers >= stopping.patience_pairs and verdict.p_value == 1
        unknown = verdict.least_regret if self._space.is_finite else verdict.spread_db
        return unknown <= stopping.goal

    @one_thread
    def belief(self) -> Belief:
        verdict = self._verdict()
        chances = verdict.chances.tolist() if self._space.is_finite else []
        return replace(verdict.belief(verdict.best, chances), done=self.done)

    @one_thread
    def _choose(self, rng: np.random.Generator) -> Choice | None:
        answers, verdict, stopping = len(self.history), self._verdict(), self._stopping
        # Close pairs teach most, but cannot show that a listener is not guessing. The longer
        # that stays in doubt, the more an easy pair is worth.
        in_doubt = answers >= stopping.least_pairs and verdict.winnings < stopping.winnings
        return choose_pair(verdict, in_doubt * (answers / stopping.patience_pairs) ** 2, rng)

    def _expected_pairs(self) -> int:
        """The usual total at first; later, a few more than have been answered."""
        ahead = len(self.history) + PAIRS_AHEAD
        return min(max(self.plan.expected_pairs, ahead), self._stopping.most_pairs)

    @property
    def _stopping(self) -> Stopping:
        return STOPPING["complaint" if self.plan.complaint else self.plan.space]
