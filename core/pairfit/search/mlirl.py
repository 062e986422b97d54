"""The procedure of Akbarzadeh et al. 2022: the winner stays, and meets each other setting."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pairfit.arguments import checked
from pairfit.errors import InputError
from pairfit.search.base import Search
from pairfit.search.belief import Belief
from pairfit.search.levels import are_distinct
from pairfit.search.pairs import Answer, Pair
from pairfit.search.plan import SearchPlan
from pairfit.search.reward import learn_policy
from pairfit.search.spaces.paper import PaperSpace
from pairfit.search.spaces.settings import Choice, as_fitting
from pairfit.sound.fitting import Fitting
from pairfit.threads import one_thread
from pairfit.units import Array


class MlirlSearch(Search):
    """States and actions are indices into the space's grid; an action leads to its own setting."""

    PARTICLES = 300

    def __init__(self, prescription: Fitting, plan: SearchPlan) -> None:
        super().__init__(prescription, plan)
        assert isinstance(self._space, PaperSpace)
        self._grid, self._scales = self._space.survey, self._space.scales
        # For each answer: the standing setting, its challenger, and feedback of 1, 0 or -1.
        self._steps: list[tuple[int, int, int]] = []

    @property
    def done(self) -> bool:
        return len(self.history) >= self.plan.expected_pairs

    @checked
    def record(self, pair: Pair, answer: Answer) -> None:
        if pair.first not in self._indices or pair.second not in self._indices:
            raise InputError("That pair is not from this search.")
        first, second = self._indices[pair.first], self._indices[pair.second]
        super().record(pair, answer)
        feedback = {"first": -1, "second": 1, "same": 0}[answer]
        swapped = second == self._standing()
        self._steps.append((second, first, -feedback) if swapped else (first, second, feedback))

    def undo(self) -> None:
        super().undo()
        self._steps.pop()

    @one_thread
    def belief(self) -> Belief:
        """The policy chooses the setting. MLIRL has no doubts, so the posterior supplies those."""
        verdict = self._verdict()
        policy = learn_policy(self._scales, self._steps)
        is_standing = np.arange(len(policy)) == self._standing()
        best = np.lexsort([is_standing, policy.round(9), self._limits.advisable_survey])[-1]
        return replace(verdict.belief(self._grid[best], policy.tolist()), done=self.done)

    def _choose(self, rng: np.random.Generator) -> Choice | None:
        begun = len(self._steps) - len(self._steps) % self.plan.pairs_per_trajectory
        met = np.array([step[:2] for step in self._steps[begun:]], dtype=int).ravel()
        meetings = np.bincount(met, minlength=len(self._grid))
        challengers = np.argsort(meetings + rng.random(len(self._grid)))
        limits = self._limits
        # Below the plan's levels, the highest that has a pair is the least flattened.
        for levels_db_spl in (limits.levels_db_spl, *limits.lower_levels_db_spl[:, None]):
            if choice := self._challenge(challengers, levels_db_spl, rng):
                return choice
        return None

    def _challenge(
        self, challengers: NDArray[np.intp], levels_db_spl: Array, rng: np.random.Generator
    ) -> Choice | None:
        played_db, allowed = self._limits.survey_at(levels_db_spl)
        if (played_db == played_db[0]).all():
            return None
        # A standing setting that may no longer play gives way to the next in line.
        for standing in (self._standing(), *challengers):
            if not allowed[standing].any():
                continue
            playable = allowed & allowed[standing] & are_distinct(played_db, played_db[standing])
            if playable.any():
                challenger = challengers[playable[challengers].any(1)][0]
                level_db_spl = rng.choice(levels_db_spl[playable[challenger]])
                return self._grid[standing], self._grid[challenger], level_db_spl
        return None

    def _standing(self) -> int:
        if not self._steps:
            tastes = [taste.compression for taste in self.plan.earlier if taste.reliable]
            compression = np.mean(tastes, axis=0) if tastes else 0
            return int(np.abs(1 - 1 / self._scales - compression).sum(1).argmin())
        standing, challenger, feedback = self._steps[-1]
        if feedback == 0:
            return (standing, challenger)[self._rng("tie", len(self._steps)).integers(2)]
        return challenger if feedback > 0 else standing

    @cached_property
    def _indices(self) -> dict[Fitting, int]:
        return {as_fitting(setting): index for index, setting in enumerate(self._grid)}
