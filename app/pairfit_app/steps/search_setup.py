"""Step 3, before the first pair: the protocol, how it suits this client, and the start."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QPushButton

from pairfit.errors import InputError
from pairfit.prescribing.cautions import Caution
from pairfit.protocols import QUICK
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.study.departures import as_condition, changed_choices, planned_departures
from pairfit.session.controller import Controller
from pairfit.session.planning.headroom import as_it_would_play
from pairfit.session.planning.outlook import Outlook, asymmetry, outlook
from pairfit.session.view import View
from pairfit.tables.numbers import span
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, column, highlight, label, row
from pairfit_app.controls.cautions import CautionBar, Remedy
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.protocols.choice import ProtocolChoice
from pairfit_app.protocols.saving import SaveProtocolDialog
from pairfit_app.protocols.scene_fields import SceneFields
from pairfit_app.protocols.search_fields import SearchFields
from pairfit_app.steps.return_card import ReturnCard


class SearchSetup(Panel):
    began = Signal()
    needs_sound = Signal()
    """The next move is in the Sound step."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._loaded: tuple[str, Plan] | None = None
        self._session_id = ""
        self._calibration = backend.view.connection.calibration
        self._outlook = Outlook(can_start=True)
        self.protocol = ProtocolChoice(backend)
        self.protocol.chosen.connect(self._reload)
        self.return_visit = ReturnCard()
        self.caution, self.asymmetry = CautionBar(), CautionBar()
        self.levels, self.departures = label("", "muted"), label("", "muted")
        self.search, self.scene = SearchFields(backend), SceneFields(backend)
        self.search.method_chosen.connect(self.scene.suit)
        self._fields = Lazy(lambda: Beside(self.search, self.scene))
        # Many fields change at once when a protocol is chosen, so the timer gathers them.
        self._edited = QTimer(self, singleShot=True, interval=0)
        self._edited.timeout.connect(self._look_ahead)
        for fields in (self.search, self.scene):
            fields.edited.connect(self._edited.start)

        self.unfold = button("", self._show_fields)
        self.unfold.setCheckable(True)
        self.save = button("Sa&ve as a protocol…", lambda: self._with_plan(self._save))
        self.adjust = QPushButton("Listen and a&djust…")
        self.start = button("&Start comparing", lambda: self._with_plan(self._start))
        self.start_quick = button(
            f"S&tart {QUICK.name} instead", lambda: self._with_plan(self._start_quick), "primary"
        )
        self.check_level = button("Check the level &first", self.needs_sound.emit, "primary")
        notes = self.caution, self.asymmetry, self.levels, self.departures
        page = column(self.return_visit, self.protocol, *notes, self._fields)
        page.addStretch(1)
        ways_on = self.start, self.start_quick, self.check_level
        buttons = row(self.unfold, self.save, None, self.adjust, *ways_on)
        self.setLayout(column(scrolling(page), buttons))
        self._show_fields()

    def show_record(self, record: SessionRecord) -> None:
        plan = record.plan
        if self._loaded == (record.id, plan):
            return  # What has been typed stays.
        self._loaded = record.id, plan
        complaint = plan.search.complaint  # A return visit has a search of its own.
        self.protocol.setVisible(not complaint)
        self.return_visit.setVisible(bool(complaint))
        self.return_visit.show_plan(plan, self.backend.view.listener.has_cues)
        if record.id != self._session_id:
            self._session_id = record.id
            is_as_offered = complaint or (plan.protocol and not changed_choices(plan))
            self.unfold.setChecked(not is_as_offered)
        self._show_fields()
        self.search.show_plan(plan)
        self.scene.show_plan(plan)
        self._edited.start()

    def show_view(self, view: View) -> None:
        if view.connection.calibration != self._calibration:
            self._calibration = view.connection.calibration
            self._edited.start()
        is_checked, offers_quick = view.connection.checked, self._outlook.remedy == "quick fitting"
        self.check_level.setVisible(not is_checked)
        self.start_quick.setVisible(is_checked and offers_quick)
        self.start.setVisible(is_checked)
        self.start.setEnabled(self._outlook.can_start)
        highlight(self.start, not offers_quick)

    def _reload(self) -> None:
        self._loaded = None
        self.redraw()

    def _show_fields(self) -> None:
        is_open = self.unfold.isChecked()
        self.unfold.setText("H&ide the details" if is_open else "Show the deta&ils")
        self._fields.setVisible(is_open)
        self.save.setVisible(is_open)
        self.protocol.set_brief(is_open)
        self._show_departures()

    def _show_departures(self) -> None:
        """They matter to a study, and to whoever changes any protocol but the clinic's."""
        protocol = self._loaded and self._loaded[1].protocol
        is_edited = self.unfold.isChecked() and protocol and protocol.name != QUICK.name
        matter = bool(is_edited or (protocol and protocol.is_study))
        self.departures.setVisible(matter and bool(self.departures.text()))

    def _look_ahead(self) -> None:
        calibration = self._calibration

        def judge(plan: Plan) -> tuple[Outlook, list[str]]:
            found = outlook(plan, calibration)
            with suppress(InputError):  # The outlook has said why.
                plan = as_it_would_play(plan, calibration)
            return found, planned_departures(plan)

        try:
            plan = self._plan()
        except InputError:  # Half typed. Starting will say what is wrong.
            self._show_outlook(Outlook(can_start=True), [])
        else:
            self._show_asymmetry(asymmetry(plan))
            self.protocol.show_time_of(plan)
            self.return_visit.show_plan(plan, self.backend.view.listener.has_cues)
            self.backend.do(
                lambda _: judge(plan),
                lambda found: self._show_outlook(*found),
                lambda _: self._show_outlook(Outlook(can_start=True), []),
            )

    def _show_outlook(self, found: Outlook, departures: list[str]) -> None:
        self._outlook = found
        remedies: dict[str | None, Remedy] = {
            "louder device": ("Set up a louder device", self.needs_sound.emit),
            "lower baseline": ("Lower the baseline…", self.adjust.click),
        }
        self.caution.say(found.caution, remedies.get(found.remedy))
        levels = span(found.levels_db_spl) if found.levels_db_spl else ""
        self.levels.setText(f"To suit this client and device, speech will play at {levels} dB SPL.")
        self.levels.setVisible(bool(levels))
        recorded = " ".join(departures)
        self.departures.setText(
            recorded and f"Recorded as departures from the protocol: {recorded}"
        )
        self._show_departures()
        self.show_view(self.backend.view)

    def _show_asymmetry(self, caution: Caution | None) -> None:
        remedy = "One ear at a time", lambda: self._with_plan(self._take_ears_in_turn)
        self.asymmetry.say(caution and caution.text, remedy if caution and caution.remedy else None)

    def _take_ears_in_turn(self, plan: Plan) -> None:
        def show(_: None) -> None:
            self.unfold.setChecked(True)  # The tick is among the details.
            self._reload()
            self.start.setFocus()  # Or the button would hand it to a method as it hides.

        self.backend.do(lambda controller: controller.take_ears_in_turn(plan), show)

    def _plan(self) -> Plan:
        if self._loaded is None:
            raise InputError("Enter a client first.")
        return self.scene.applied_to(self.search.applied_to(self._loaded[1]))

    def _with_plan(self, use: Callable[[Plan], None]) -> None:
        try:
            use(self._plan())
        except InputError as error:
            self.backend.failed.emit(str(error))

    def _start(self, plan: Plan) -> None:
        uses_earlier = self.search.uses_earlier
        self._begin(lambda controller: controller.start_search(plan, uses_earlier))

    def _start_quick(self, plan: Plan) -> None:
        self._begin(lambda controller: controller.start_quick_fitting(plan))

    def _begin(self, job: Callable[[Controller], None]) -> None:
        self.backend.do(job, lambda _: self.began.emit())

    def _save(self, plan: Plan) -> None:
        condition = as_condition(plan, self.search.uses_earlier)
        dialog = SaveProtocolDialog(self, self.backend, condition)
        dialog.accepted.connect(self._reload)
        dialog.open()
