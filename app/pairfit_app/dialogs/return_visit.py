"""Start a return visit: the complaint, its program, and what the client now wears."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from pairfit.charts.chart import role_name
from pairfit.hearing.aid import Aid
from pairfit.records.advice.recommendation import recommended_name
from pairfit.records.record import SessionRecord
from pairfit.search.methods import ComplaintName
from pairfit.session.controller import Controller
from pairfit.session.return_visit import COMPLAINTS
from pairfit_app.backend import Backend
from pairfit_app.controls.aid import AidPicker
from pairfit_app.controls.basics import button, card, choice, exclusive, label, row
from pairfit_app.controls.panel import Dialog


class ReturnVisitDialog(Dialog):
    started = Signal()

    def __init__(self, parent: QWidget, backend: Backend, last: SessionRecord) -> None:
        super().__init__(parent, backend, "Return visit")
        self._programs = {last.plan.program: last}
        self._is_program_chosen = False
        self.complaints = {name: QRadioButton(each.title) for name, each in COMPLAINTS.items()}
        self.program = choice("Program", {last.plan.program: None})
        self.program.setEnabled(False)
        self.program.setMinimumContentsLength(24)
        self.program.activated.connect(self._program_chosen)
        self.baseline = label()
        self.aid = AidPicker()
        self.aid.set_aid(last.plan.aid or Aid())
        self.start = button("&Start", self._start, "primary")
        self.start.setEnabled(False)
        exclusive(self, *self.complaints.values())
        grid = QGridLayout()
        grid.setColumnStretch(1, 1)
        for line, (name, option) in enumerate(self.complaints.items()):
            grid.addWidget(option, line, 0)
            grid.addWidget(label(COMPLAINTS[name].description, "muted"), line, 1)
            option.clicked.connect(self._suit_complaint)
        self.lay_out(
            card(f"What is {last.client}'s complaint?", grid),
            card("In which program?", row(self.program, None), self.baseline),
            card("Hearing aid", self.aid),
            buttons=row(None, button("Cancel", self.reject), self.start),
        )
        self.resize(720, 0)
        self._show_baseline()

        def look_up(controller: Controller) -> tuple[list[SessionRecord], bool]:
            is_latest = controller.clinic.last_answered(last.client) == last.id
            return controller.programs_left_with(last), is_latest

        self.do(look_up, lambda found: self._offer(*found))

    @property
    def _last(self) -> SessionRecord:
        return self._programs[self.program.currentText()]

    @property
    def _complaint(self) -> ComplaintName | None:
        return next((name for name, option in self.complaints.items() if option.isChecked()), None)

    def _offer(self, programs: list[SessionRecord], is_latest: bool) -> None:
        self._programs = {each.plan.program: each for each in programs}
        self._is_program_chosen = not is_latest  # An earlier one was picked in the records.
        self.program.addItems(list(self._programs)[1:])
        self.program.setEnabled(len(programs) > 1)
        self._suit_complaint()

    def _suit_complaint(self) -> None:
        self.start.setEnabled(self._complaint is not None)
        if self._complaint and not self._is_program_chosen:
            names = list(self._programs)
            likely = COMPLAINTS[self._complaint].likely_program(names)
            self.program.setCurrentIndex(names.index(likely) if likely else 0)
            self._show_baseline()

    def _program_chosen(self) -> None:
        self._is_program_chosen = True
        self._show_baseline()

    def _show_baseline(self) -> None:
        last = self._last
        self.baseline.setText(
            f"The baseline is now the setting that they left with on {last.started_at.date()} "
            f"({role_name(recommended_name(last))})."
        )

    def _start(self) -> None:
        last, complaint, aid = self._last, self._complaint, self.aid.aid
        assert complaint

        def done(_: None) -> None:
            self.accept()
            self.started.emit()

        self.do(lambda controller: controller.return_visit(last, complaint, aid), done)
