"""One run of a check, as far as its answers go."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from pairfit.errors import require, require_one_of
from pairfit.records.trials import Question, Trial
from pairfit.search.base import Progress
from pairfit.sound.fitting import Fitting

if TYPE_CHECKING:
    from pairfit.records.record import SessionRecord


class Run(ABC):
    answered_by: ClassVar[Literal["choosing", "speaking", "typing"]]
    responses: ClassVar[tuple[str, ...]]
    sounds: ClassVar[int] = 1
    typical_s: ClassVar[float] = 5.0
    """From one answer to the next."""
    compares: ClassVar[bool] = True
    """Whether it sets the personalised setting against the prescription."""

    def __init__(self, record: "SessionRecord", index: int) -> None:
        self.record = record
        self.index = index
        self.check = record.checks[index]
        self.trials = record.trials_of(index)

    @abstractmethod
    def next_question(self) -> Question: ...

    @property
    @abstractmethod
    def summary(self) -> str:
        """A finished run's result."""

    @property
    def progress(self) -> Progress:
        return Progress(len(self.trials), len(self.check.items))

    @property
    def is_finished(self) -> bool:
        return self.progress.is_done

    @classmethod
    def parse(cls, response: str) -> str:
        require_one_of("The answer", response, cls.responses)
        return response

    @classmethod
    def is_answer(cls, trial: Trial) -> bool:
        """Whether a trial from outside is one that this check could have stored."""
        has_target = cls.answered_by != "choosing"
        question = trial.question
        is_asked = bool(question.target) == has_target and not question.practice
        return is_asked and trial.response in cls.responses

    @classmethod
    def is_correct(cls, trial: Trial) -> bool | None:
        """`None` where no answer is wrong."""
        return None

    def require_valid(self) -> None:
        fittings, items = self.check.fittings, self.check.items
        require(self.check.normal_srt_db is None, "Only the digit test has a normal threshold.")
        require(len(fittings) == len(set(fittings)) == 2, "It must compare two settings.")
        require(len(items) >= max(len(self.trials), 2), "It has too few items for its answers.")

    def _in_order(self) -> tuple[Fitting, Fitting]:
        """For the next trial. Each setting comes first in exactly half of the trials."""
        side = self._rng("order").permutation(len(self.check.items))[len(self.trials)] % 2
        return self.check.fittings[side], self.check.fittings[1 - side]

    def _rng(self, purpose: str = "") -> np.random.Generator:
        """By default, the next trial's own."""
        purpose = purpose or f"trial {len(self.trials)}"
        return np.random.default_rng([self.index, *purpose.encode(), self.record.plan.search.seed])
