"""Step 5: the advice, both ears, and the ways to take the result out."""

from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidget

from pairfit.charts.chart import role_name
from pairfit.prescribing.achieved import Achieved
from pairfit.records.advice import qualifiers
from pairfit.records.advice.plain_words import NO_CHANGE, what_changed
from pairfit.records.advice.recommendation import recommended_name, settings
from pairfit.records.advice.sentences import evidence, headline
from pairfit.records.advice.target_tables import EarView, both_ears
from pairfit.records.exports import FORMATS
from pairfit.records.record import SessionRecord
from pairfit.session.steps import Result, result_of
from pairfit.session.view import View
from pairfit.units import Ear
from pairfit_app.backend import Backend
from pairfit_app.calibration.discomfort import DiscomfortDialog
from pairfit_app.charts.both_ears import BothEars
from pairfit_app.controls.basics import button, card, column, confirm, highlight, label, named, row
from pairfit_app.controls.cautions import CautionList, Remedy
from pairfit_app.controls.fitting_tables import EarSwitch
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.dialogs.handover import HandoverDialog
from pairfit_app.exporter import PAPERS, Exporter
from pairfit_app.sidebar import CHECK, SOUND
from pairfit_app.steps.intelligibility_pane import IntelligibilityPane
from pairfit_app.steps.result_panes import ChecksPane, CurvesPane

TABS_OF_ONE_EAR = ("Intelligibility", "Input-output")


@dataclass(frozen=True)
class _Summary:
    headline: str
    change: str = ""
    evidence: str = ""
    cautions: list[qualifiers.Qualifier] = field(default_factory=list)
    ears: dict[Ear, EarView] | None = None
    name: str = ""
    """The advised setting's, as the other tabs have it."""
    is_balance_due: bool = False


_WAITING = _Summary("The advice is not ready", evidence="It follows once the search has paused.")


def _summary(record: SessionRecord) -> _Summary:
    """Too slow for the window's thread."""
    if not record.is_learned:
        return _WAITING
    change, plan = what_changed(record), record.plan
    found, name = qualifiers.qualifiers(record), recommended_name(record)
    return _Summary(
        headline(record),
        "" if change == NO_CHANGE else change,
        " ".join([evidence(record), *(each.text for each in found if not each.is_warning)]),
        [each for each in found if each.is_warning],
        both_ears(record, plan.unadjusted, record.recommended),
        role_name(name).title() if name in settings(record) else "Adjusted",
        record.is_balance_due,
    )


class ResultsStep(Panel):
    listen = Signal()
    step_wanted = Signal(int)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.headline, self.change, self.evidence = label("", "figure"), label("", "lede"), label()
        self.cautions = CautionList()
        self._summary = _WAITING
        self._session_id = ""
        self._result: Result = ()
        self._achieved: Achieved | None = None
        self._has_shown_targets = self._is_calibrated = False
        ear = self.ear = EarSwitch()
        self.ears = Lazy(BothEars)
        self.panes: dict[str, Lazy[Panel]] = {
            "Intelligibility": Lazy(lambda: IntelligibilityPane(backend, ear)),
            "Input-output": Lazy(lambda: CurvesPane(backend, ear)),
            "Checks and notes": Lazy(lambda: ChecksPane(backend)),
        }
        self.tabs = named(QTabWidget(), "Results")
        pages: dict[str, QWidget] = {"Both ears": self.ears, **self.panes}
        for name, page in pages.items():
            self.tabs.addTab(scrolling(page), name)
        self.tabs.setCornerWidget(ear)
        self.tabs.currentChanged.connect(self._offer_ears)
        self._offer_ears()

        self.exporter = Exporter(self, backend)
        self.exporter.saved.connect(self._lead_on)
        self.export = QPushButton("&Export   ")
        self.export.setMenu(self._export_menu())
        self.sheet = button("Target&s for the aid…", self._show_sheet)
        self.report = button("Save PDF &report…", partial(self.exporter.export, "pdf"))
        self.handout = button("Save client's &handout…", partial(self.exporter.export, "handout"))
        self.balance = QPushButton("Check the &balance…")
        self.balance.hide()
        self.undo = button("&Undo the adjustment…", self._undo_adjustment)
        self.undo.hide()
        adjust = button("&Listen and adjust…", self.listen.emit)
        self._outputs = self.export, self.sheet, self.report, self.handout
        actions = row(adjust, None, *self._outputs)
        words = column(self.change, self.evidence, row(self.balance, self.undo, None), None)
        reasons = Beside(words, self.cautions, shares=(1, 2))
        advice = card("", self.headline, reasons)
        layout = column(advice, self.tabs, self.exporter.outcome, actions)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_record(self, record: SessionRecord) -> None:
        if record.id != self._session_id:
            self._session_id = record.id
            self.tabs.setCurrentIndex(0)
            self._say(_Summary(""))
        if (result := result_of(record)) != self._result:
            # What was measured on the aid before this change says nothing of the new targets.
            self._has_shown_targets = record.achieved not in (None, self._achieved)
            self._result, self._achieved = result, record.achieved
            self.exporter.show_outdated(record)
        self.ear.offer(record.plan.aided_ears)
        self.backend.do(lambda _: _summary(record), self._say)
        self.balance.setVisible(record.plan.ear_by_ear)
        self.undo.setVisible(record.by_hand is not None)
        for widget in (self.balance, *self._outputs):
            widget.setEnabled(record.is_learned)

    def show_view(self, view: View) -> None:
        if self._is_calibrated != (is_calibrated := view.connection.stored is not None):
            self._is_calibrated = is_calibrated
            self._say(self._summary)

    def _say(self, summary: _Summary) -> None:
        if summary.ears and summary != self._summary:
            self.ears.widget.show_ears(summary.ears, summary.name)
        self._summary = summary
        self.ears.setVisible(summary.ears is not None)
        self.headline.setText(summary.headline)
        self.change.setText(summary.change)
        self.change.setVisible(bool(summary.change))
        self.evidence.setText(summary.evidence)
        self.cautions.say([(each.text, self._remedy(each.remedy)) for each in summary.cautions])
        self._lead_on()

    def _remedy(self, name: qualifiers.Remedy | None) -> Remedy | None:
        """The balance has a button of its own, which stays once it has been checked."""
        remedies: dict[qualifiers.Remedy | None, Remedy] = {
            "check": ("Run the check", partial(self.step_wanted.emit, CHECK)),
            "discomfort": ("Measure discomfort…", self._measure_discomfort),
            "adjust": ("Listen and adjust…", self.listen.emit),
            "targets": ("See the targets…", self._show_sheet),
        }
        if not self._is_calibrated:
            remedies["calibrate"] = "Calibrate", partial(self.step_wanted.emit, SOUND)
        return remedies.get(name)

    def _lead_on(self) -> None:
        """Settle the setting, set the aid to it, file the report, and give the handout."""
        remedies = [each.remedy for each in self._summary.cautions]
        needs_setting = bool(self._summary.change) or "targets" in remedies
        is_due = {
            self.balance: self._summary.is_balance_due,
            self.sheet: needs_setting and not self._has_shown_targets,
            self.report: self._result not in self.exporter.held("pdf"),
            self.handout: self._result not in self.exporter.held("handout"),
        }
        leading = next(filter(is_due.get, is_due), None)
        for widget in is_due:
            highlight(widget, widget is leading)

    def _export_menu(self) -> QMenu:
        menu = QMenu(self)
        for format_id, kind in FORMATS.items():
            if format_id not in PAPERS:
                menu.addAction(f"{kind.title}…", partial(self.exporter.export, format_id))
        menu.addSeparator()
        menu.addAction(self.exporter.together)
        return menu

    def _offer_ears(self) -> None:
        self.ear.setVisible(self.tabs.tabText(self.tabs.currentIndex()) in TABS_OF_ONE_EAR)

    def _measure_discomfort(self) -> None:
        DiscomfortDialog(self, self.backend).open()

    def _undo_adjustment(self) -> None:
        question = "Discard the adjustment by hand, and go back to the earlier advice?"
        if confirm(self, question, "Discard"):
            self.backend.do(lambda controller: controller.session.set_final(None))

    def _show_sheet(self) -> None:
        if record := self.backend.view.record:
            HandoverDialog(self, self.backend, record).open()
            self._has_shown_targets = True
            self._lead_on()
