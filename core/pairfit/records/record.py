"""All that is stored of a session, and what follows from it."""

from dataclasses import dataclass, field
from datetime import date, datetime
from uuid import uuid4

from pairfit.arguments import argument
from pairfit.errors import InputError, require_name
from pairfit.intelligibility.forecast import Forecast
from pairfit.loudness.reports import Press
from pairfit.outcomes.digits import DigitThreshold
from pairfit.outcomes.preference import Preference
from pairfit.outcomes.words import WordScores
from pairfit.playback.calibration import Calibration
from pairfit.prescribing.achieved import Achieved
from pairfit.records.advice import output_limit, recommendation
from pairfit.records.checks import RUNS
from pairfit.records.checks.digits import DigitRun
from pairfit.records.checks.preference import PreferenceRun
from pairfit.records.checks.run import Run
from pairfit.records.checks.words import WordRun
from pairfit.records.plan import Plan
from pairfit.records.report.letterhead import one_line
from pairfit.records.trials import WORD_TASKS, Check, Task, Trial
from pairfit.search.belief import Belief
from pairfit.search.pairs import Answer, Pair
from pairfit.sound.fitting import Fitting
from pairfit.version import VERSION

__all__ = ["Plan", "SessionRecord", "now"]


def now() -> datetime:
    return datetime.now().astimezone()


@dataclass(frozen=True)
class SessionRecord:
    """One program of one client. It holds the client's code, never their name."""

    client: str
    plan: Plan
    id: str = field(default_factory=lambda: uuid4().hex)
    started_at: datetime = field(default_factory=now)
    version: str = VERSION
    simulated: bool = False
    trials: tuple[Trial, ...] = ()
    checks: tuple[Check, ...] = ()
    too_loud: tuple[Press, ...] = ()
    """The presses that stand, from any program of the visit."""
    calibrations: tuple[Calibration, ...] = ()
    belief: Belief | None = None
    forecast: Forecast | None = None
    typed_threshold: DigitThreshold | None = None
    notes: str = ""
    ended_presses: tuple[Press, ...] = ()
    by_hand: Fitting | None = None
    """The clinician's final setting, which takes the place of the advice."""
    achieved: Achieved | None = None
    """What the clinician measured on the client's aid, once it was set to the targets."""
    centred: Fitting | None = None
    """The last setting that the client heard as balanced between the ears."""
    clinician: str = ""
    """Who did the fitting. Like the client's name, it is left out of every export but a PDF."""
    aid_model: str = ""
    """The aid's make and model, as typed."""
    tested_on: date | None = None
    """The audiogram's date, if it is known."""

    def __post_init__(self) -> None:
        require_name("a code for the client", self.client)
        vars(self).update(
            clinician=one_line("The clinician's name", self.clinician),
            aid_model=one_line("The aid's make and model", self.aid_model),
            tested_on=argument("tested_on", self.tested_on, date | None),
        )
        if self.by_hand and (aid := self.plan.search.aid) and not aid.can_deliver(self.by_hand):
            raise InputError("The client's aid cannot deliver the setting adjusted by hand.")

    def trials_of(self, check: int | None) -> tuple[Trial, ...]:
        return tuple([trial for trial in self.trials if trial.question.check == check])

    @property
    def history(self) -> list[tuple[Pair, Answer]]:
        return [(trial.question.pair, trial.answer) for trial in self.trials_of(None)]

    @property
    def is_learned(self) -> bool:
        """Whether the belief rests on every answer of the search."""
        return (self.belief.answers if self.belief else 0) == len(self.trials_of(None))

    @property
    def personalised(self) -> Fitting:
        """The best guess so far, reliable or not."""
        return self.belief.best if self.belief else self.plan.prescribed

    @property
    def has_preference(self) -> bool:
        return recommendation.has_preference(self)

    @property
    def recommended(self) -> Fitting:
        return recommendation.recommended(self)

    @property
    def is_balance_due(self) -> bool:
        """After a search of one ear at a time, until the advice has been heard as balanced."""
        settled = (self.plan.prescribed, self.centred)
        return self.plan.ear_by_ear and self.recommended not in settled

    @property
    def output_limit_db_spl(self) -> tuple[float, float]:
        return output_limit.output_limit_db_spl(self)

    @property
    def outcomes(self) -> dict[Task, Preference | WordScores]:
        """Of each finished check that compared the two settings."""
        found: dict[Task, Preference | WordScores | None] = {"preference": self.preference}
        found |= {task: self.word_scores(task) for task in WORD_TASKS}
        return {task: outcome for task, outcome in found.items() if outcome}

    def run(self, check: int) -> Run:
        if check not in range(-len(self.checks), len(self.checks)):
            raise InputError(f"This session has no check {check}.")
        return RUNS[self.checks[check].task](self, check)

    def kind_of(self, check: int | None) -> type[Run]:
        """The search asks the same kind of question as the preference check."""
        return PreferenceRun if check is None else RUNS[self.checks[check].task]

    def latest_check(self, task: Task) -> int | None:
        """The last run of a test, unless the personalised setting has changed since."""
        compared = (self.plan.prescribed, self.personalised)
        runs = [
            index
            for index, check in enumerate(self.checks)
            if check.task == task and (check.fittings == compared or not RUNS[task].compares)
        ]
        return runs[-1] if runs else None

    def is_current(self, check: int) -> bool:
        return self.latest_check(self.checks[check].task) == check

    def is_finished(self, check: int) -> bool:
        return self.run(check).is_finished

    @property
    def preference(self) -> Preference | None:
        check = self._finished("preference")
        return None if check is None else PreferenceRun(self, check).outcome

    def word_scores(self, task: Task) -> WordScores | None:
        check = self._finished(task)
        return None if check is None else WordRun(self, check).outcome

    @property
    def digit_runs(self) -> list[DigitRun]:
        runs = map(self.run, range(len(self.checks)))
        return [run for run in runs if isinstance(run, DigitRun)]

    @property
    def digit_threshold(self) -> DigitThreshold | None:
        """The one typed in, or else that of the last digit test that was finished."""
        finished = [run for run in self.digit_runs if run.is_finished]
        return self.typed_threshold or (finished[-1].outcome if finished else None)

    def _finished(self, task: Task) -> int | None:
        # A test that was stopped part-way has no result: stopping when ahead would bias it.
        check = self.latest_check(task)
        return check if check is not None and self.is_finished(check) else None
