"""The guided measurement of discomfort: a sweep in one ear, 3 dB louder at each click."""

from dataclasses import dataclass, replace
from math import floor, inf

from pairfit.hearing.levels import MAX_CEILING_DB_SPL
from pairfit.loudness.reports import Discomfort
from pairfit.loudness.rule import Rule
from pairfit.playback.messages import Event, Heard, Sound
from pairfit.playback.signals import sweep
from pairfit.records.plan import Plan
from pairfit.records.record import now
from pairfit.session.device.connection import Connection
from pairfit.session.device.heard import Playing
from pairfit.session.presenter import Presenter
from pairfit.sound.bands import LOUD_SPEECH_DB_SPL
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL
from pairfit.sound.fitting import UNAIDED
from pairfit.units import EARS, RIGHT_FIRST, Ear

STEP_DB = 3
COMFORTABLE_DB_SPL = 65
CLEARANCE_DB = 9
"""How far under the ceiling, and under any press, it starts."""
LIMITER_CLEARANCE_DB = 1
"""A sweep that the limiter touched would be quieter than it is recorded to be."""


def doubt_of(plan: Plan) -> str | None:
    """A ceiling so low limits every later fitting, and can be a misunderstood instruction."""
    latest = {each.ear: each.ceiling_db_spl for each in plan.discomfort}
    ears = [ear for ear in RIGHT_FIRST if latest.get(ear, inf) < LOUD_SPEECH_DB_SPL]
    if not ears:
        return None
    where = "both ears" if len(ears) > 1 else f"the {ears[0]} ear"
    return (
        f"In {where} the ceiling is below loud speech, and it holds at later visits. "
        "If that was a slip, measure again."
    )


@dataclass(frozen=True)
class Step:
    ear: Ear
    level_db_spl: float
    top_db_spl: float
    """The most that the device gives cleanly, and never above 110 dB SPL."""
    heard: bool = False

    @property
    def is_last(self) -> bool:
        return self.level_db_spl + STEP_DB > self.top_db_spl


class DiscomfortTest:
    """The one sound that may pass a press, or the ceiling. Only the clinician's clicks raise it."""

    def __init__(self, presenter: Presenter, connection: Connection) -> None:
        self._presenter = presenter
        self._connection = connection
        self._step: Step | None = None
        self._rule: Rule | None = None

    @property
    def step(self) -> Step | None:
        """`None` once the device or its calibration has changed."""
        state = self._connection.state
        holds = self._rule and state.checked and self._rule.calibration == state.calibration
        return self._step if holds else None

    def start(self, ear: Ear) -> None:
        self._presenter.pause()
        self.cancel()
        self._connection.recent.forget()  # Or an early press would count for the other ear's step.
        rule, at = self._connection.rule(self._connection.require_checked()), EARS.index(ear)
        highest = (MAX_CEILING_DB_SPL, MAX_CEILING_DB_SPL)
        self._rule = replace(rule, presses=(), ceiling_db_spl=highest)
        top_db_spl = rule.calibration.limit_db_spl(highest)[at] - LIMITER_CLEARANCE_DB
        allowed_db_spl = rule.lowered_db_spl(
            floor(min(rule.ceiling_db_spl[at], top_db_spl)),
            lambda level_db_spl: [Sound(sweep(ear, level_db_spl, rule.sample_rate), UNAIDED)],
        )
        self._play(Step(ear, min(allowed_db_spl - CLEARANCE_DB, COMFORTABLE_DB_SPL), top_db_spl))

    def again(self) -> None:
        if step := self.step:
            self._play(step)

    def bearable(self) -> None:
        """Go one step up, once this one has been heard. At the top, that is the result."""
        if (step := self.step) and step.heard and step.is_last:
            self._finish(step.level_db_spl)
        elif step and step.heard:
            self._play(replace(step, level_db_spl=step.level_db_spl + STEP_DB, heard=False))

    def too_loud(self, level_db_spl: float | None = None) -> None:
        """At the present step, unless a late press was about an earlier one."""
        if step := self.step:
            self._connection.recent.forget()  # The listener may press as the clinician clicks.
            self._finish((step.level_db_spl if level_db_spl is None else level_db_spl) - STEP_DB)

    def cancel(self) -> None:
        self._connection.silence()
        self._step = None

    def handle(self, event: Event) -> None:
        if isinstance(event, Heard) and self._step and self._connection.purpose == "discomfort":
            self._step = replace(self._step, heard=not event.dropout)

    def _play(self, step: Step) -> None:
        assert self._rule
        self._step = step
        sound = Sound(sweep(step.ear, step.level_db_spl, self._rule.sample_rate), UNAIDED)
        self._connection.play(Playing((sound,), "discomfort", step.level_db_spl, self._rule))

    def _finish(self, bearable_db_spl: float) -> None:
        assert self._step
        assert self._rule
        ceiling_db_spl = max(bearable_db_spl, CEILING_RANGE_DB_SPL[0])
        measured = Discomfort(self._step.ear, ceiling_db_spl, self._rule.calibration, now())
        self.cancel()
        self._presenter.session.add_discomfort(measured)
        if self._presenter.state.notice and not self._presenter.session.record.too_loud:
            self._presenter.interrupt("")  # The press that it told of has been replaced.
