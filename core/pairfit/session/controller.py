"""All that the clinician and the listener can do."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from pairfit.errors import InputError, require
from pairfit.hearing.aid import Aid
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.examples import EXAMPLE_SOURCE, FIRST_EXAMPLE, Example
from pairfit.playback.calibration import Calibration, Owner
from pairfit.playback.device import Device
from pairfit.playback.messages import Event
from pairfit.playback.player import Connect
from pairfit.playback.routes import RouteName
from pairfit.protocols.protocol import QUICK
from pairfit.records import settings
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.safekeeping.transfer import back_up
from pairfit.records.store import Client, Store
from pairfit.records.trials import Check
from pairfit.search.levels import ROUNDING_DB
from pairfit.search.methods import ComplaintName
from pairfit.session.background.learner import Learner, learned
from pairfit.session.background.worker import Worker
from pairfit.session.clinic import Clinic
from pairfit.session.device.connection import Connection, Post
from pairfit.session.device.discomfort import DiscomfortTest
from pairfit.session.device.heard import IN_THE_CHECK
from pairfit.session.device.level_check import LevelCheck
from pairfit.session.device.sound_tests import SoundTests
from pairfit.session.listener.setup import ListenerSetup
from pairfit.session.planning.further import next_program, repeated
from pairfit.session.planning.headroom import at_levels_that_fit
from pairfit.session.presenter import Presentation, Presenter
from pairfit.session.procedure import Session
from pairfit.session.return_visit import return_plan
from pairfit.session.steps import is_over
from pairfit.session.tuning import OVERALL, Tuning
from pairfit.session.view import View
from pairfit.sound.fitting import Fitting

T = TypeVar("T")

PRESSED = "The client pressed Too loud."


class _Open(NamedTuple):
    """The parts that work an open session."""

    presenter: Presenter
    level_check: LevelCheck
    sound_tests: SoundTests
    discomfort: DiscomfortTest


class Controller:
    """Work it from one thread, which `post` feeds. `stop` and `too_loud` work from any."""

    def __init__(
        self, store: Store, connect: Connect, worker: Worker, post: Post, simulated: bool = False
    ) -> None:
        self._simulated = simulated
        self._store = store
        self.clinic = Clinic(store)
        self.connection = Connection(store, connect, post, self._handle)
        self.learner = Learner(worker, post)
        self._post = post
        self._was_checked_under_a_press = False
        self._open: _Open | None = None
        self._client_name = ""
        self.listener = ListenerSetup.recall(store, None)

    @property
    def presenter(self) -> Presenter:
        return self._require_open().presenter

    @property
    def sound_tests(self) -> SoundTests:
        return self._require_open().sound_tests

    @property
    def level_check(self) -> LevelCheck:
        return self._require_open().level_check

    @property
    def discomfort(self) -> DiscomfortTest:
        return self._require_open().discomfort

    @property
    def session(self) -> Session:
        return self.presenter.session

    @property
    def record(self) -> SessionRecord | None:
        return self.session.record if self._open else None

    def view(self) -> View:
        connection = self.connection
        view = View(
            connection.state,
            is_damaged=self._store.is_damaged,
            has_unsaved_notes=bool(self.clinic.notes),
            listener=self.listener,
            protocol_changes=self.clinic.library.changes,
        )
        if self._open is None:
            return view
        state, session = self.presenter.state, self.session
        return replace(
            view,
            record=session.record,
            presentation=state,
            progress=session.progress(state.check),
            search_progress=session.progress(),
            seconds_left=session.seconds_left(state.check, self.listener.has_cues),
            sound_test=None if connection.purpose == "question" else connection.purpose,
            meters=self.sound_tests.meters,
            trouble=self.learner.trouble,
            discomfort=self.discomfort.step,
            pressable_until=connection.recent.pressable_until,
            client_name=self._client_name,
        )

    def catch_up(self) -> None:
        """Set the worker on whatever is out of date."""
        self.clinic.save_what_waits()
        if self._open:
            state = self.presenter.state
            is_searching = state.phase == "asking" and state.check is None
            self.learner.catch_up(self.session, is_searching)

    def open(self, session: Session | None) -> None:
        self.pause()
        self._open = None
        self.connection.serve(session)
        if session:
            self._client_name = self.clinic.name_of(session.record.client)
            presenter = Presenter(session, self.connection)
            parts = presenter, self.connection
            self._open = _Open(
                presenter, LevelCheck(*parts), SoundTests(*parts), DiscomfortTest(*parts)
            )
        self._serve(ListenerSetup.recall(self._store, session.record.client if session else None))
        self.learner.forget()
        self._store.remember(settings.OPEN_SESSION, session.record.id if session else None)
        self.clinic.drop_unused_examples(but=session.record.client if session else "")

    def reopen(self, session_id: str) -> None:
        record = self._store.load(session_id)
        notes = self.clinic.notes.latest(("session", session_id), record.notes)
        self.open(Session(self._store, replace(record, notes=notes)))
        self.renew_protocol()

    def resume(self) -> bool:
        """Open the last session, unless it is over, or on first use an example.

        Tells whether what is open holds answers.
        """
        if (last := self._store.recall(settings.OPEN_SESSION)) and self._store.has_session(last):
            self.reopen(last)
            if is_over(self.view(), date.today()):
                self.open(None)
        elif not self._store.clients(limit=1):
            self.admit_example(FIRST_EXAMPLE)
        return bool(self.record and self.record.trials)

    def admit(
        self, client: Client, plan: Plan, tested_on: date | None, aid_model: str = ""
    ) -> None:
        """Store the client, and start a session unless the open one is from this prescription."""
        client = replace(self._store.client(client.code) or client, name=client.name)
        self._store.save_client(client)
        self._store.add_audiogram(client.code, tested_on or date.today(), plan.audiogram)
        shown = self.record
        is_as_shown = shown and shown.client == client.code and shown.tested_on == tested_on
        if tested_on and not is_as_shown:
            self._store.correct_audiogram_date(client.code, tested_on, plan.audiogram)
        if _wearer(self.record) != (client.code, plan.basis):
            self._start(client.code, self.clinic.library.as_usual(client.code, plan))
        self._client_name = client.name
        self.session.update(tested_on=tested_on, aid_model=aid_model)

    def admit_example(self, example: Example) -> None:
        self.open(None)
        plan = Plan(example.audiogram, example.prescribed, EXAMPLE_SOURCE)
        self.admit(Client(example.code), plan, tested_on=None)

    def choose_protocol(self, name: str, condition: str | None = None) -> None:
        """For the open session, and for each new client from now on."""
        record, library = self.session.record, self.clinic.library
        self.session.replan(library.enrol(name, record.client, record.plan, condition))
        library.make_usual(name)

    def renew_protocol(self) -> None:
        """Until its first answer, a session follows changes to its protocol and its roster."""
        if (record := self.record) and not record.trials:
            self.session.replan(self.clinic.library.renewed(record.client, record.plan))

    def new_program(self) -> None:
        """Another session from the same prescription: the next condition, or else a new scene."""
        record = self.session.record
        if record.trials_of(None) and (due := self.clinic.library.next_plan(record)):
            self._start_like(record, due)
            return
        if record.plan.follows:  # Its baseline is its own, and it has no protocol to pass on.
            worn = {each.program for each in self.clinic.sessions(record.client) if each.pairs}
            plan = self._as_quick_fitting(next_program(record.plan, {record.plan.program, *worn}))
        else:
            plan = next_program(
                record.plan, {each.plan.program for each in self.session.programs()}
            )
        self._start_like(record, plan)

    def follow(self, session_id: str) -> None:
        """Repeat a stored session."""
        earlier = self._store.load(session_id, trials=False)
        self._start_like(earlier, repeated(earlier.plan))

    def left_with(self, session_id: str) -> SessionRecord:
        """A stored session, with its advice brought up to its last answer."""
        return learned(self._store.load(session_id))

    def programs_left_with(self, last: SessionRecord) -> list[SessionRecord]:
        """That session, then the latest that holds pairs of each of its client's other programs."""
        answered = (each for each in reversed(self.clinic.sessions(last.client)) if each.pairs)
        latest = {each.program: each.id for each in answered if each.program != last.plan.program}
        return [last, *map(learned, self._store.load_readable(latest.values()))]

    def return_visit(self, last: SessionRecord, complaint: ComplaintName, aid: Aid | None) -> None:
        """Search from that session's advice, with the client's latest audiogram."""
        newest = self._store.audiograms(last.client, limit=1)
        filed_on, audiogram = newest[0] if newest else (None, last.plan.audiogram)
        # An undated audiogram is filed under the day of its entry. Only its sessions know that.
        like = self._fitted_to(audiogram, last) or replace(last, tested_on=filed_on)
        like = replace(like, aid_model=like.aid_model or last.aid_model)
        self._start_like(like, return_plan(last, complaint, aid=aid, audiogram=audiogram))

    def save_by_hand(self, fitting: Fitting) -> None:
        """As the baseline until the first answer, and as the final setting after it."""
        self.pause()
        before = self.session.record.plan.prescribed
        if self.session.record.trials:
            self.session.set_final(fitting)
            return
        self.session.adjust_baseline(fitting)
        if (fitting.gain_table() > before.gain_table() + ROUNDING_DB).any():
            self.connection.uncheck()

    def lower_baseline(self) -> None:
        """By as much as the level check is below its full level. It then plays on from there."""
        state, plan = self.connection.state, self.session.record.plan
        require(state.can_lower_baseline, "Play the level check up to a comfortable step first.")
        lowered = Tuning.of(plan.prescribed, plan).turned(OVERALL, state.offset_db)
        self.session.adjust_baseline(lowered.fitting)
        self.level_check.play()
        notice = f"The baseline is now {-state.offset_db} dB lower. Raise the speech to full level."
        self.connection.change(notice=notice)

    def save_balance(self, fitting: Fitting) -> None:
        """The setting through which the client heard a talker in the middle."""
        self.session.set_final(fitting)
        self.session.update(centred=fitting)

    def change_records(self, change: Callable[[Clinic], T]) -> T:
        """The change may extend, move or delete the open session."""
        self.pause()
        try:
            return change(self.clinic)
        finally:
            if self.record and self._store.has_session(self.record.id):
                self.reopen(self.record.id)
            elif self.record:
                self.open(None)

    def recover_records(self) -> str:
        return self.change_records(lambda clinic: clinic.recover(self.record))

    def back_up(self, path: Path, replace: bool) -> None:
        self.pause()
        back_up(self._store, path, replace=replace)

    def save_notes(self, session_id: str, notes: str) -> None:
        def write() -> None:
            if self.record and self.record.id == session_id:
                self.session.update(notes=notes)
            else:
                self._store.save(replace(self._store.load(session_id), notes=notes))

        self.clinic.notes.save(("session", session_id), notes, write)

    def start_search(self, plan: Plan, use_earlier: bool = False) -> None:
        """Open a search set up like this, at levels that fit this client and device."""
        plan = at_levels_that_fit(plan, self.connection.state.calibration)
        # At a return visit the baseline already holds what the earlier sessions found.
        uses_earlier = use_earlier and not plan.follows
        earlier = self.session.earlier_tastes(plan.question) if uses_earlier else ()
        self.session.replan(replace(plan, search=replace(plan.search, earlier=earlier)))
        self.presenter.start()

    def start_quick_fitting(self, plan: Plan) -> None:
        """For a client whom the usual protocol does not suit. The next client has that again."""
        self.start_search(self._as_quick_fitting(plan), QUICK.conditions[0].use_earlier)

    def take_ears_in_turn(self, plan: Plan) -> None:
        """MLIRL would take too long twice over, so it gives way to Quick fitting."""
        if not plan.search.kind.is_adaptive:
            plan = self._as_quick_fitting(plan)
        self.session.replan(replace(plan, ear_by_ear=True))

    def start_check(self, make: Callable[[SessionRecord], Check]) -> None:
        """Start a new run of a test."""
        self.connection.require_checked()
        self.presenter.start(self.session.add_check(make(self.session.record)))

    def set_up_listener(self, setup: ListenerSetup) -> None:
        """The booth is this computer's, and the needs are the open client's."""
        self.pause()
        setup.remember(self._store, self.record.client if self.record else None)
        self._serve(setup)

    def delete_client(self, code: str) -> None:
        code = self._store.stored_code(code)
        if self.record and self._store.stored_code(self.record.client) == code:
            self.open(None)
        self.clinic.notes.forget(("client", code))
        self._store.delete_client(code)

    def connect(self, device: Device) -> None:
        self.pause()
        self.connection.connect(device)

    def calibrate(self, calibration: Calibration | None) -> None:
        self.pause()
        self.connection.calibrate(calibration)

    def claim_calibration(self, owner: Owner) -> None:
        self.pause()
        self.connection.claim(owner)

    def choose_route(self, route: RouteName) -> None:
        self.pause()
        self.connection.choose_route(route)

    def pause(self) -> None:
        self.connection.silence()
        if self._open:
            self.presenter.pause()

    def stop(self) -> None:
        """Silence now, without waiting for whatever the controller's thread is doing."""
        self.connection.hold()
        self._post(self._stopped)

    def too_loud(self) -> None:
        """The listener's button: silence now, and never that loud again in this visit."""
        pressed_at = self.connection.clock()
        self.connection.hold()
        self._post(lambda: self._pressed(pressed_at))

    def withdraw_too_loud(self) -> None:
        """The last press was a mistake. What it held down may not have been heard yet."""
        self.pause()
        self.session.withdraw_too_loud()
        self.presenter.interrupt("")
        if self._was_checked_under_a_press or not self.connection.state.checked:
            self.connection.uncheck()

    def confirm_level(self) -> None:
        self._was_checked_under_a_press = bool(self.session.record.too_loud)
        self.level_check.confirm()

    def choose_model(self, model: Path | None) -> None:
        self.learner.model = model
        self.session.update(forecast=None)

    def _require_open(self) -> _Open:
        if self._open is None:
            raise InputError("Enter a client first.")
        return self._open

    def _serve(self, setup: ListenerSetup) -> None:
        self.listener = setup
        if self._open:
            self.presenter.player.has_cues = setup.has_cues

    def _start(self, client: str, plan: Plan) -> None:
        """A session that was opened and never used would only clutter the client's record."""
        session = Session.start(self._store, client, plan, simulated=self._simulated)
        self.open(session)
        self._store.delete_unused_sessions(client, keep=session.record.id)

    def _as_quick_fitting(self, plan: Plan) -> Plan:
        """Only the method changes: the program, its scene and the question stay."""
        quick = self.clinic.library.enrol(QUICK.name, self.session.record.client, plan)
        return replace(quick, program=plan.program, scene=plan.scene, question=plan.question)

    def _fitted_to(self, audiogram: Audiogram, last: SessionRecord) -> SessionRecord | None:
        """A session of this client. The open one comes first, since it holds what was typed."""
        shown = [self.record] if self.record and self.record.client == last.client else []
        ids = [each.id for each in self._store.sessions(last.client)]
        records = chain(shown, [last], self._store.load_readable(ids, trials=False))
        return next((each for each in records if each.plan.audiogram == audiogram), None)

    def _start_like(self, earlier: SessionRecord, plan: Plan) -> None:
        """For the same client, with the same aid and audiogram."""
        self._start(earlier.client, plan)
        self.session.update(tested_on=earlier.tested_on, aid_model=earlier.aid_model)

    def _pressed(self, pressed_at: float) -> None:
        # An open question may be thought over for any length of time.
        state = self.presenter.state if self._open else Presentation()
        is_asking = bool(state.question and (state.begun or state.taken))
        heard = self.connection.recent.blame(pressed_at, however_late=is_asking)
        self._stopped()
        if self._open is None:
            return
        if heard is None:
            notice = self.presenter.state.notice  # A second press leaves that of the first.
            self.presenter.interrupt(notice if notice.startswith(PRESSED) else PRESSED)
        elif heard.playing.purpose == "discomfort" and self.discomfort.step:
            self.discomfort.too_loud(heard.playing.level_db_spl)
        else:
            self.session.add_press(heard.press(pressed_at))
            if heard.playing.purpose in IN_THE_CHECK:
                self.connection.uncheck()
            notice = f"{PRESSED} Nothing as loud will play again today."
            if (presses := len(self.session.record.too_loud)) > 1:
                notice += f" That makes {presses} presses."
            if self._store.unsaved_reports:
                notice += " It will be stored once the disk has room."
            self.presenter.interrupt(notice)

    def _stopped(self) -> None:
        self.connection.release()
        self.pause()

    def _handle(self, event: Event) -> None:
        if self._open:
            for part in (self.presenter, self.sound_tests, self.discomfort):
                part.handle(event)


def _wearer(record: SessionRecord | None) -> object:
    return record and (record.client, record.plan.basis)
