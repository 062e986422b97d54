"""The tabs of the results."""

from PySide6.QtWidgets import QLabel

from pairfit.charts.results import input_output_chart
from pairfit.records.advice.calibration import calibration_state
from pairfit.records.advice.recommendation import shown
from pairfit.records.advice.sentences import check_results
from pairfit.records.record import SessionRecord
from pairfit.sound.fitting import UNAIDED, Fitting
from pairfit.units import EARS
from pairfit_app.backend import Backend
from pairfit_app.charts.plots import ChartView, key_text
from pairfit_app.controls.basics import card, column, label
from pairfit_app.controls.fitting_tables import EarSwitch
from pairfit_app.controls.notes import Notes
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import Beside


class EarPane(Panel):
    def __init__(self, backend: Backend, ear: EarSwitch) -> None:
        super().__init__(backend)
        self._ear = ear
        ear.changed.connect(self.redraw)

    def compared(self, record: SessionRecord) -> tuple[dict[str, Fitting], dict[str, str]]:
        """The two settings and their names, by role. The new one takes the ear's colour."""
        (_, baseline), (name, fitting) = shown(record).items()
        ear = EARS[self._ear.index]
        return {"prescribed": baseline, ear: fitting}, {"prescribed": "Baseline", ear: name.title()}


class CurvesPane(EarPane):
    def __init__(self, backend: Backend, ear: EarSwitch) -> None:
        super().__init__(backend, ear)
        self.chart = ChartView()
        self._key = QLabel()
        self.setLayout(
            column(
                card(
                    "Each band's curve for a steady sound, before the limiter",
                    self._key,
                    self.chart,
                )
            )
        )

    def show_record(self, record: SessionRecord) -> None:
        fittings, names = self.compared(record)
        self._key.setText(key_text({"unaided": "Unaided", **names}))
        self.chart.show_chart(input_output_chart({"unaided": UNAIDED, **fittings}, self._ear.index))


class ChecksPane(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.results, self._facts = label(), label()
        self.notes = Notes(backend, "Notes on this session")
        self._id = ""
        checks = card("Checks", self.results, label("Session", "heading"), self._facts, None)
        self.setLayout(column(Beside(checks, card("Notes", self.notes))))

    def show_record(self, record: SessionRecord) -> None:
        results = [f"{name}: {text}" for name, text in check_results(record).items()]
        self.results.setText("\n\n".join(results) or "None done.")
        self._facts.setText(
            f"{record.plan.program}, {record.started_at:%Y-%m-%d %H:%M}\n"
            f"{record.plan.search.kind.title}, {len(record.trials_of(None))} pairs\n"
            f"{calibration_state(record)}"
        )
        if record.id != self._id:
            self._id = record.id
            self.notes.edit(
                record.notes, lambda controller, text: controller.save_notes(record.id, text)
            )
