"""What every search does, whatever its method."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import InputError, require_one_of
from pairfit.search.belief import Advice, Belief
from pairfit.search.inference.model import Model
from pairfit.search.inference.posterior import Posterior
from pairfit.search.inference.prior import Prior, shipped_prior
from pairfit.search.inference.verdict import Verdict
from pairfit.search.limits import Limits
from pairfit.search.pairs import ANSWERS, Answer, Pair, TooLoud
from pairfit.search.plan import SearchPlan
from pairfit.search.spaces import space_of
from pairfit.search.spaces.settings import Choice, as_fitting, as_setting
from pairfit.sound.fitting import Fitting
from pairfit.threads import one_thread


class Progress(NamedTuple):
    answers: int
    expected: int
    """The expected total. It equals `answers` once the search is done."""

    @property
    def is_done(self) -> bool:
        return self.answers >= self.expected


class Search(ABC):
    """A series of pairs. All that it says follows from its prescription, plan and history."""

    PARTICLES: ClassVar[int]

    def __init__(self, prescription: Fitting, plan: SearchPlan, prior: Prior | None = None) -> None:
        self._space = space_of(prescription, plan)
        self.prescription = self._space.prescription
        self.plan = plan
        self.history: list[tuple[Pair, Answer]] = []
        self.too_loud: list[TooLoud] = []
        self._prior = prior or shipped_prior()
        self._limits = Limits(self._space)
        self._members = set(plan.candidates)
        self._latest: Verdict | None = None

    @property
    @abstractmethod
    def done(self) -> bool:
        """Advice to stop. Asking for more pairs still works."""

    @abstractmethod
    def belief(self) -> Belief:
        """What the answers so far say."""

    @abstractmethod
    def _choose(self, rng: np.random.Generator) -> Choice | None:
        """The next two settings and their level, if any may play."""

    @property
    def progress(self) -> Progress:
        answers = len(self.history)
        return Progress(answers, answers if self.done else max(self._expected_pairs(), answers + 1))

    @property
    def at_break(self) -> bool:
        return bool(self.history) and len(self.history) % self.plan.pairs_per_trajectory == 0

    @property
    def has_preference(self) -> bool:
        """False while the answers could be chance."""
        return self.belief().has_preference

    def best(self) -> Fitting:
        """The best guess so far, whatever `has_preference` says."""
        return self.belief().best

    @one_thread
    @checked
    def advice(self, personalised: Fitting | None = None) -> Advice:
        """Whether to change from the baseline to `best()`, or else to the setting given."""
        return self._verdict().advice(as_setting(personalised or self.best()))

    @one_thread
    def win_share(self, fitting: Fitting, other: Fitting) -> float:
        """Of decided blind pairs of the two, the share that the first is expected to win."""
        return self._verdict().win_share(as_setting(fitting), as_setting(other))

    def next_pair(self) -> Pair:
        rng = self._rng("pair", len(self.history))
        swap = rng.random() < 0.5
        chosen = self._choose(rng)
        if chosen is None and (self.too_loud or self.history):
            played = {each for pair, _ in self.history for each in (pair.first, pair.second)}
            chosen = self._limits.most_different_pair([as_setting(each) for each in played])
        if chosen is None:
            raise InputError(self._why_no_pair())
        one, other, level_db_spl = chosen
        first, second = (other, one) if swap else (one, other)
        return Pair(as_fitting(first), as_fitting(second), float(level_db_spl))

    @checked
    def record(self, pair: Pair, answer: Answer) -> None:
        require_one_of("The answer", answer, ANSWERS)
        if self._members and not {pair.first, pair.second} <= self._members:
            raise InputError("That pair is not from this search.")
        self.history.append((pair, answer))
        self._latest = None

    def undo(self) -> None:
        """Take back the last answer. What was too loud stays excluded."""
        if not self.history:
            raise InputError("There is no answer to undo.")
        self.history.pop()
        self._latest = None

    def exclude(self, report: TooLoud) -> None:
        """Never again play or recommend this sound, or one at least as loud in either ear."""
        self.too_loud.append(report)
        self._limits = Limits(self._space, self.too_loud)
        self._latest = None

    def _verdict(self) -> Verdict:
        """Worked out only when asked for, so that recording stays cheap."""
        if self._latest is None:
            self._posterior.follow(self.history)
            self._latest = Verdict(self._posterior, self._limits)
        return self._latest

    @cached_property
    def _posterior(self) -> Posterior:
        return Posterior(Model(self._space, self._prior), self.PARTICLES)

    def _expected_pairs(self) -> int:
        return self.plan.expected_pairs

    def _rng(self, purpose: str, step: int) -> np.random.Generator:
        """Random numbers that do not depend on what was drawn before."""
        return np.random.default_rng([step, *purpose.encode(), self.plan.seed])

    def _why_no_pair(self) -> str:
        highest_db_spl = self._limits.levels_db_spl[-1]
        varies_gain = self.plan.kind.varies_gain
        remedy = "Widen the limits" if varies_gain else "Choose a search that also varies gain"
        if not self._space.varies.any():
            return f"The limits leave only one setting to compare. {remedy}."
        if self._limits.audible_survey.sum() < 2:
            return (
                "The other settings would leave too little of speech audible: nothing to compare. "
                "Allow less audibility, or choose another search."
            )
        if self.too_loud:
            return "Even the faintest sound would be as loud as what was too loud."
        knee_db_spl = self.prescription.threshold_db_spl.min()
        if highest_db_spl <= knee_db_spl and not varies_gain:
            return (
                f"Speech at {highest_db_spl:g} dB SPL is not above the compression threshold, "
                "so every ratio sounds the same. Raise the level or lower the threshold."
            )
        return (
            f"No two settings sound different inside the ceiling at {highest_db_spl:g} dB SPL. "
            f"{remedy}, or change the level or the gain."
        )
