"""One session, without sound: what it asks next, and what an answer does."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from secrets import randbits
from statistics import median
from typing import Any, Self

import numpy as np

from pairfit.arguments import checked
from pairfit.errors import InputError, StoreError, require, require_range
from pairfit.loudness.reports import Discomfort, Ending, Press, Reports, replaced_by
from pairfit.loudness.rule import Rule
from pairfit.playback.calibration import NO_DEVICE, Calibration
from pairfit.playback.messages import Sound
from pairfit.records.advice.recommendation import shown
from pairfit.records.choosing import programs_like
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord, now
from pairfit.records.report.particulars import Particulars, pass_on
from pairfit.records.settings import CLINICIAN
from pairfit.records.store import Store
from pairfit.records.study.departures import require_within_lock
from pairfit.records.trials import Check, Criterion, Question, Trial
from pairfit.records.visit import reports_in
from pairfit.search.base import Progress, Search
from pairfit.search.belief import Belief, Taste
from pairfit.search.first_release import had_ended
from pairfit.search.start import resume_search
from pairfit.session.ear_by_ear import EarByEar
from pairfit.session.planning.duration import trial_s
from pairfit.session.sounds import on_route, question_sounds
from pairfit.session.tuning import with_baseline
from pairfit.sound.dynamics import SAMPLE_RATE_RANGE
from pairfit.sound.fitting import Fitting
from pairfit.units import Signal

NARROW_SAMPLE_RATE, FULL_SAMPLE_RATE = SAMPLE_RATE_RANGE[0], 48000


@checked
class Session:
    """Each change is in the store before it takes effect, so a failed write changes nothing.

    Too loud is the exception: it takes effect whether or not it can be stored.
    Wherever a method takes a `check`, `None` means the search.
    """

    def __init__(self, store: Store, record: SessionRecord) -> None:
        """Take up a stored session where it stopped."""
        self.store = store
        self.record = record
        self.calibration: Calibration | None = None
        self.sample_rate: int | None = None
        """With `calibration`, those of the device that plays. A script has neither."""
        self._search: Search | EarByEar | None = None
        self._search_rule: Rule | None = None
        self._clips: list[str] | None = None
        self._is_batched = False
        store.add_reports(record.client, reports_in(record))
        self._take_up_reports()

    @classmethod
    @checked
    def start(
        cls,
        store: Store,
        client: str,
        plan: Plan,
        *,
        seed: int | None = None,
        simulated: bool = False,
    ) -> Self:
        """Without a seed, the order of pairs differs from every other session's."""
        plan = replace(plan, discomfort=(), newer_ceiling_db_spl=None)  # Another client's, maybe.
        clinician = store.recall(CLINICIAN) or ""
        session = cls(store, SessionRecord(client, plan, simulated=simulated, clinician=clinician))
        plan = session.record.plan
        search = replace(
            plan.search,
            seed=randbits(31) if seed is None else seed,
            ceiling_db_spl=plan.ceiling_db_spl,
        )
        session.update(plan=replace(plan, search=search))
        return session

    @property
    def search(self) -> Search | EarByEar:
        if self._search is None:
            self._search, self._search_rule = search_of(self.record), None
        return self._search

    def replan(self, plan: Plan) -> None:
        """Once pairs are answered, only the levels, the ceiling, the pause and the name change."""
        old = self.record.plan
        plan = replace(
            plan, discomfort=old.discomfort, newer_ceiling_db_spl=old.newer_ceiling_db_spl
        )
        if self.record.trials_of(None):
            levels = {key: getattr(plan.search, key) for key in ("levels_db_spl", "ceiling_db_spl")}
            search = replace(old.search, **levels)
            if plan != replace(old, search=search, pause_s=plan.pause_s, program=plan.program):
                raise InputError("This search is under way. Start a new program to change that.")
        elif self.record.trials and plan.basis != old.basis:
            raise InputError("This session holds answers. Start a new one to change that.")
        if plan != old:
            require_within_lock(plan)
            if plan.scene != old.scene:
                plan.scene.check()
            self.update(plan=plan)
            self._search = self._clips = None

    @checked
    def next_question(self, check: int | None = None) -> Question:
        """The same until it is answered, also after the session is reopened.

        It is as much quieter as the Too loud rule needs, on the device that plays.
        """
        rule = self.rule(self.calibration, self.sample_rate or FULL_SAMPLE_RATE)
        question = self._next_pair(rule) if check is None else self._next_of_check(check)
        # Both settings of a test go down together, or it would compare levels.
        fittings = question.fittings if check is None else self.record.checks[check].fittings

        def sounds_at(level_db_spl: float) -> tuple[Sound, ...]:
            judged = replace(question.at_level(level_db_spl), fittings=fittings)
            return question_sounds(judged, rule.sample_rate)

        return question.at_level(rule.lowered_db_spl(question.stimulus.level_db_spl, sounds_at))

    @checked
    def render(self, question: Question, sample_rate: int = FULL_SAMPLE_RATE) -> list[Signal]:
        """One sound for each fitting, in pascals, exactly as it would play."""
        require_range("The sample rate", sample_rate, *SAMPLE_RATE_RANGE, "Hz")
        rule = self.rule(self.calibration, sample_rate)
        sounds = question_sounds(question, sample_rate)
        sounds = on_route(sounds, rule.calibration.route, self.record.plan.aided_ears)
        rule.require(sounds)
        to_pascals = rule.calibration.full_scale_pascals.astype(np.float32)
        return [rule.render(sound) * to_pascals for sound in sounds]

    def rule(self, calibration: Calibration | None, sample_rate: int) -> Rule:
        """The limits on sound now, from whichever of the client's sessions they come."""
        if not self._is_batched:
            self._take_up_reports()
        ceiling_db_spl = self.record.plan.ceiling_on(calibration)
        calibration = calibration or Calibration.assumed(NO_DEVICE)
        return Rule(self.record.too_loud, ceiling_db_spl, calibration, sample_rate)

    @checked
    def answer(
        self,
        question: Question,
        response: str,
        calibration: Calibration | None = None,
        dropouts: int = 0,
        *,
        response_s: float | None = None,
        replays: int = 0,
        spoken: bool = False,
    ) -> None:
        require(0 <= (response_s or 0) < np.inf, "The response time must be 0 s or more.")
        require(replays >= 0, "The number of replays must be 0 or more.")
        response = self.record.kind_of(question.check).parse(response)
        known = self.record.calibrations
        if calibration and calibration not in known:
            known += (calibration,)
        index = known.index(calibration) if calibration else None
        trial = Trial(question, response, now(), index, dropouts, response_s, replays, spoken)
        search = self.search
        self.update(trials=(*self.record.trials, trial), calibrations=known)
        if question.check is None:
            search.record(question.pair, trial.answer)

    def can_undo(self, check: int | None = None) -> bool:
        return bool(self.record.trials) and self.record.trials[-1].question.check == check

    def undo(self, check: int | None = None) -> None:
        if not self.can_undo(check):
            raise InputError("There is no answer to undo.")
        search, belief = self.search, self.record.belief
        outdated = check is None and belief and belief.answers == len(search.history)
        self.update(trials=self.record.trials[:-1], belief=None if outdated else belief)
        if check is None:
            search.undo()

    @checked
    def report_too_loud(self, question: Question, index: int) -> None:
        """The sound at this index was too loud."""
        if index not in range(len(question.fittings)):
            raise InputError(f"This question has no sound at index {index!r}.")
        # At whatever rate a script played it, it was at least this loud.
        rule = self.rule(self.calibration, self.sample_rate or NARROW_SAMPLE_RATE)
        sound = question_sounds(question, rule.sample_rate)[index]
        binds_result = self.record.kind_of(question.check).compares
        level_db_spl = question.stimulus.level_db_spl
        self.add_press(Press(sound.fitting, level_db_spl, binds_result, rule.reported(sound)))

    def add_press(self, press: Press) -> None:
        press = replace(press, at=now(), session=self.record.id)
        self.store.add_reports(self.record.client, Reports(presses=(press,)))
        self._reports_changed(relearn=press.binds_result)

    def withdraw_too_loud(self) -> None:
        """The last press was a mistake. It stays in the record, marked so."""
        self._take_up_reports()
        if not self.record.too_loud:
            raise InputError("There is no press of Too loud to withdraw.")
        self._end_presses(self.record.too_loud[-1:], "withdrawn")

    def add_discomfort(self, measured: Discomfort) -> None:
        """It sets that ear's ceiling. Once each aided ear has one, it replaces earlier presses."""
        self.store.add_reports(self.record.client, Reports(discomfort=(measured,)))
        self._take_up_reports()
        plan = self.record.plan
        self._end_presses(
            replaced_by(plan.discomfort, self.record.too_loud, plan.aided_ears), "measured"
        )

    def adjust_baseline(self, fitting: Fitting) -> None:
        """Start from a baseline that the clinician has adjusted by hand."""
        if self.record.trials:
            raise InputError("This session holds answers. Save the setting as final instead.")
        old = self.record.plan
        new = with_baseline(old, fitting)
        self.replan(old.protocol.condition.relisted(old, new) if old.protocol else new)

    def set_final(self, fitting: Fitting | None) -> None:
        """The clinician's last word, which every export carries. `None` restores the advice."""
        advised = replace(self.record, by_hand=None).recommended
        self.update(by_hand=None if fitting == advised else fitting)

    @checked
    def add_check(self, check: Check) -> int:
        if check.task == "digits" and (aid := self.record.plan.search.aid):
            # A script may give the digits any setting.
            check = replace(check, fittings=tuple(map(aid.nearest, check.fittings)))
        # A threshold measured here replaces one that was typed in.
        typed = self.record.typed_threshold if check.normal_srt_db is None else None
        self.update(checks=(*self.record.checks, check), typed_threshold=typed)
        return len(self.record.checks) - 1

    @checked
    def is_done(self, check: int | None = None) -> bool:
        """For the search this is advice: it can always go on."""
        if check is None:
            return self._had_ended or self.search.done
        return self.record.is_finished(check)

    def progress(self, check: int | None = None) -> Progress:
        if check is not None:
            return self.record.run(check).progress
        progress = self.search.progress
        return progress._replace(expected=progress.answers) if self._had_ended else progress

    def seconds_left(self, check: int | None = None, has_cues: bool = False) -> float:
        """At the listener's recent pace."""
        times = [trial.answered_at.timestamp() for trial in self.record.trials_of(check)[-16:]]
        typical_s = trial_s(self.record.kind_of(check), has_cues)
        pace_s = median(np.diff(times).tolist()) if len(times) > 3 else typical_s
        answers, expected = self.progress(check)
        return float((expected - answers) * pace_s)

    def learn(self) -> None:
        """Bring the result up to date, in this process."""
        self.update(belief=self.search.belief())

    def programs(self) -> list[SessionRecord]:
        """This session, and the latest of each other program from the same prescription."""
        record = self.record
        stored = self.store.sessions(record.client)
        ids = [each.id for each in stored if each.pairs and each.program != record.plan.program]
        return programs_like(record, self.store.load_readable(ids))

    def earlier_tastes(self, question: Criterion | None = None) -> tuple[Taste, ...]:
        """What this client's other sessions with the same question found, the oldest first."""
        others = (s.id for s in self.store.sessions(self.record.client) if s.id != self.record.id)
        stored = list(self.store.load_readable(others, trials=False))[::-1]
        question = question or self.record.plan.question
        records = [each for each in stored if each.plan.question == question]
        return tuple(
            r.belief.taste for r in records if r.belief and r.has_preference and not r.plan.follows
        )

    def set_particulars(self, particulars: Particulars) -> None:
        """For the other programs of this visit too."""
        before = self.record
        self.update(**particulars)
        pass_on(self.store, before, particulars, self.programs())

    def update(self, **changes: Any) -> None:
        """Set fields of the record, such as `notes` or `typed_threshold`."""
        old, new = self.record, replace(self.record, **changes)
        if new.forecast is old.forecast and old.forecast and forecast_key(new) != forecast_key(old):
            new = replace(new, forecast=None)
        if not self._is_batched:
            self.store.save(new)
        self.record = new

    @contextmanager
    def batched(self) -> Iterator[None]:
        """For a simulated listener, who can answer again: the store is left alone until the end."""
        self._take_up_reports()
        self._is_batched = True
        try:
            yield
        finally:
            self._is_batched = False
        self.update()

    @property
    def _had_ended(self) -> bool:
        record, belief = self.record, self.record.belief
        return bool(belief and had_ended(record.plan.search, belief) and record.is_learned)

    def _next_pair(self, rule: Rule) -> Question:
        plan = self.record.plan
        if self._clips is None:
            self._clips = plan.scene.split(plan.search.seed)[0]
        if rule.presses and (self._search is None or rule != self._search_rule):
            self._search, self._search_rule = search_of(self.record), rule
            self._search.exclude(rule.for_search(plan.prescribed, plan.scene, self._clips))
        pair, at = self.search.next_pair(), len(self.search.history)
        clips = (self._clips[at % len(self._clips)],) if self._clips else ()
        rng = np.random.default_rng([at, *b"noise", plan.search.seed])
        stimulus = plan.scene.stimulus(clips, pair.level_db_spl, rng)
        return Question((pair.first, pair.second), stimulus)

    def _next_of_check(self, check: int) -> Question:
        if self.record.is_finished(check):
            raise InputError("This test is finished.")
        if not self.record.is_current(check):
            raise InputError("The personalised setting has changed. Start this test again.")
        return self.record.run(check).next_question()

    def _end_presses(self, presses: Sequence[Press], ending: Ending) -> None:
        client = self.record.client
        self.store.keep_reports(client, self.store.reports(client).ended(presses, ending, now()))
        self._reports_changed(relearn=any(press.binds_result for press in presses))

    def _reports_changed(self, relearn: bool) -> None:
        self._take_up_reports()
        if relearn:
            self.record = replace(self.record, belief=None, forecast=None)
        with suppress(StoreError):  # The store holds on to the reports until there is room.
            self.update()

    def _take_up_reports(self) -> None:
        record = self.store.up_to_date(self.record, now().date())
        if record is not self.record:
            self.record, self._search = record, None


def search_of(record: SessionRecord) -> Search | EarByEar:
    plan, binding = record.plan, [press for press in record.too_loud if press.binds_result]
    if plan.ear_by_ear:
        right, left = (resume_search(plan.prescribed, each, (), binding) for each in plan.searches)
        return EarByEar(right, left, record.history)
    return resume_search(plan.prescribed, plan.search, record.history, binding)


def learn(record: SessionRecord) -> Belief:
    return search_of(record).belief()


def forecast_key(record: SessionRecord) -> tuple[object, ...]:
    """All that a forecast depends on, apart from its model."""
    return record.plan, shown(record), record.digit_threshold
