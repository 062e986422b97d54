"""What a session asks, and what the listener answered."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from pairfit.search.levels import are_distinct
from pairfit.search.pairs import ANSWERS, Answer, Pair
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.sound.scene import Scene, Stimulus

Task = Literal["preference", "words in quiet", "words in babble", "digits"]
WORD_TASKS: tuple[Task, ...] = ("words in quiet", "words in babble")
TASK_NAMES: dict[Task, str] = {
    "preference": "Preference check",
    "words in quiet": "Words in quiet",
    "words in babble": "Words in babble",
    "digits": "Digits in noise",
}

Criterion = Literal["preference", "clarity", "comfort"]
"""What the listener judges a pair by."""


@dataclass(frozen=True)
class Check:
    """One run of a test that follows the search."""

    task: Task
    fittings: tuple[Fitting, ...]
    """The prescribed, then the personalised; for digits, the one that they play through."""
    scene: Scene
    level_db_spl: float = AVERAGE_SPEECH_DB_SPL
    """Of words; of the noise, for digits. The preference check takes the search's levels."""
    items: tuple[tuple[str, str], ...] = ()
    """The clips in playing order, each with its word; or a clinic's ten, each with its digit."""
    normal_srt_db: float | None = None
    normal_is_estimate: bool = False
    stops_early: bool = False
    """Whether the preference check ends as soon as it has decided."""


@dataclass(frozen=True)
class Question:
    """One stimulus, to be played through each fitting in turn."""

    fittings: tuple[Fitting, ...]
    stimulus: Stimulus
    check: int | None = None
    """Its place in the session's checks; `None` in the search."""
    target: str = ""
    """The word or the digits."""
    practice: bool = False

    def at_level(self, level_db_spl: float) -> "Question":
        return replace(self, stimulus=replace(self.stimulus, level_db_spl=level_db_spl))

    @property
    def sounds_alike(self) -> bool:
        """Whether it is a pair whose settings cannot be told apart at its level."""
        gains_db = [each.gain_table(self.stimulus.level_db_spl)[:, 0] for each in self.fittings]
        return len(gains_db) == 2 and not are_distinct(*gains_db)

    @property
    def pair(self) -> Pair:
        first, second = self.fittings
        return Pair(first, second, self.stimulus.level_db_spl)


@dataclass(frozen=True)
class Trial:
    question: Question
    response: str
    """For a pair first, second or same; for a word right or wrong; or the digits typed."""
    answered_at: datetime
    calibration: int | None = None
    """Its place in the session's calibrations; `None` if nothing was played."""
    dropouts: int = 0
    """How often it was played again because the sound broke up."""
    response_s: float | None = None
    """From the end of the first hearing to the answer, replays included. `None` if not timed."""
    replays: int = 0
    """How often the listener asked for one sound, or both, again."""
    spoken: bool = False
    """Whether the listener said the answer, and the clinician entered it."""

    @property
    def answer(self) -> Answer:
        return ANSWERS[ANSWERS.index(self.response)]

    @property
    def chosen(self) -> Fitting | None:
        return None if self.answer == "same" else self.question.fittings[ANSWERS.index(self.answer)]
