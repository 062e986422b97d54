"""Start a return visit: the complaint, and what the client now wears."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from pairfit.charts.chart import role_name
from pairfit.hearing.aid import Aid
from pairfit.records.advice.recommendation import recommended_name
from pairfit.records.record import SessionRecord
from pairfit.session.return_visit import COMPLAINTS
from pairfit_app.backend import Backend
from pairfit_app.controls.aid import AidPicker
from pairfit_app.controls.basics import button, card, exclusive, label, row
from pairfit_app.controls.panel import Dialog


class ReturnVisitDialog(Dialog):
    started = Signal()

    def __init__(self, parent: QWidget, backend: Backend, last: SessionRecord) -> None:
        super().__init__(parent, backend, "Return visit")
        self._last = last
        self.complaints = {name: QRadioButton(each.title) for name, each in COMPLAINTS.items()}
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
            option.clicked.connect(lambda: self.start.setEnabled(True))
        self.lay_out(
            label(
                f"{last.client}, {last.plan.program}. The baseline is now the setting that they "
                f"left with on {last.started_at.date()} ({role_name(recommended_name(last))})."
            ),
            card("What is the complaint?", grid),
            card("Hearing aid", self.aid),
            buttons=row(None, button("Cancel", self.reject), self.start),
        )
        self.resize(720, 0)

    def _start(self) -> None:
        complaint = next(name for name, option in self.complaints.items() if option.isChecked())
        last, aid = self._last, self.aid.aid

        def done(_: None) -> None:
            self.accept()
            self.started.emit()

        self.do(lambda controller: controller.return_visit(last, complaint, aid), done)
