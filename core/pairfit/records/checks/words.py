"""A list of words, half through each setting, marked by the clinician."""

from typing import TYPE_CHECKING

import numpy as np

from pairfit.errors import require
from pairfit.outcomes.words import Score, WordScores
from pairfit.records.checks.preference import compared_gains_db
from pairfit.records.checks.run import Run
from pairfit.records.protocol import CHECK_LEVEL_RANGE_DB_SPL
from pairfit.records.trials import Question, Trial
from pairfit.search.levels import are_distinct, playing_levels_db_spl
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.sound.scene import WORDS
from pairfit.tables.numbers import span

if TYPE_CHECKING:
    from pairfit.records.record import SessionRecord

NEARLY_MOST = 0.9


class WordRun(Run):
    answered_by = "speaking"
    responses = ("right", "wrong")

    def next_question(self) -> Question:
        clip, word = self.check.items[len(self.trials)]
        # A list that Too loud has lowered stays down, rather than jumping from word to word.
        levels_db_spl = [trial.question.stimulus.level_db_spl for trial in self.trials]
        stimulus = self.check.scene.stimulus(
            (clip,), min([self.check.level_db_spl, *levels_db_spl]), self._rng()
        )
        return Question(self._in_order()[:1], stimulus, self.index, word)

    @property
    def outcome(self) -> WordScores:
        prescribed, personalised = self.check.fittings
        return WordScores(self._score(personalised), self._score(prescribed))

    @property
    def summary(self) -> str:
        at = span([trial.question.stimulus.level_db_spl for trial in self.trials])
        material = "Synthetic words, not normed," if self.check.scene.speech == WORDS else "Words"
        return f"{self.outcome} {material} at {at} dB SPL."

    @classmethod
    def is_correct(cls, trial: Trial) -> bool:
        return trial.response == "right"

    def require_valid(self) -> None:
        super().require_valid()
        heard = {trial.question.fittings for trial in self.trials}
        require(len(heard) == 2 or not self.is_finished, "Every word played through one setting.")

    def _score(self, fitting: Fitting) -> Score:
        trials = [trial for trial in self.trials if trial.question.fittings == (fitting,)]
        return Score(sum(map(self.is_correct, trials)), len(trials))


def word_level_db_spl(record: "SessionRecord") -> float:
    """The level nearest to average speech at which the settings differ about as much as at any."""
    plan = record.plan
    highest_db_spl = min(
        playing_levels_db_spl(plan.prescribed, plan.search)[-1], CHECK_LEVEL_RANGE_DB_SPL[1]
    )
    levels_db_spl = np.arange(
        SPEECH_LEVELS_DB_SPL[0], max(highest_db_spl, SPEECH_LEVELS_DB_SPL[0]) + 1
    )
    one_db, other_db = compared_gains_db(record, levels_db_spl)
    apart_db = np.sqrt(np.mean((one_db - other_db) ** 2, axis=(1, 2)))
    telling_db_spl = levels_db_spl[apart_db >= NEARLY_MOST * apart_db.max()]
    return float(min(telling_db_spl, key=lambda level: abs(level - AVERAGE_SPEECH_DB_SPL)))


def differ_at(record: "SessionRecord", level_db_spl: float) -> bool:
    """Whether words at this level can tell the personalised setting from the baseline."""
    fittings = record.plan.prescribed, record.personalised
    return bool(are_distinct(*(each.gain_table(level_db_spl)[:, 0] for each in fittings)))
