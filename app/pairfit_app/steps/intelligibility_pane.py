"""The results' tab on speech: what was measured, what is predicted, and what is audible."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLabel

from pairfit.audibility.sii import aided_sii
from pairfit.charts.chart import role_name
from pairfit.charts.results import forecast_chart, speech_map_chart
from pairfit.records.advice import intelligibility
from pairfit.records.advice.recommendation import shown
from pairfit.records.record import SessionRecord
from pairfit.session.background.learner import usable_models
from pairfit.session.view import View
from pairfit.sound.bands import SPEECH_LEVELS_DB_SPL
from pairfit.sound.fitting import UNAIDED
from pairfit_app.backend import Backend
from pairfit_app.charts.plots import ChartView, key_text, legend_text
from pairfit_app.controls.basics import Table, button, card, column, label, row
from pairfit_app.controls.fitting_tables import EarSwitch
from pairfit_app.controls.lazy import take_turn
from pairfit_app.controls.pickers import SourcePicker
from pairfit_app.controls.reflow import Beside
from pairfit_app.steps.result_panes import EarPane


class IntelligibilityPane(EarPane):
    def __init__(self, backend: Backend, ear: EarSwitch) -> None:
        super().__init__(backend, ear)
        self.measured, self.answer, self.note = label(), label(), label("", "muted")
        self.differences = Table("Predicted words correct", [""] * 4)
        self._forecast, self.speech_map = ChartView(), ChartView()
        self._forecast.setMinimumHeight(120)  # Leaves room for a caution above the tabs.
        self._forecast_key, self._map_key = QLabel(), QLabel()
        self._sii = Table(
            "Speech Intelligibility Index", [f"{level:g} dB SPL" for level in SPEECH_LEVELS_DB_SPL]
        )
        self.model = SourcePicker(
            "Model", {"Auditory (default)": None}, "A trained model…", "Models (*.npz)"
        )
        self.model.picked.connect(self._predict)
        self.again = button("Predict again", self._predict)
        self._asked_for_models = False

        self._measured_card = card("Measured", self.measured)
        predicted = card(
            "Predicted words correct, both ears",
            self.answer,
            self.differences,
            self._forecast_key,
            self._forecast,
            self.note,
            row(label("Model", wrap=False), self.model, self.again, None),
        )
        audible = card("How much of speech is audible", self._map_key, self.speech_map, self._sii)
        layout = column(self._measured_card, Beside(predicted, audible))
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_record(self, record: SessionRecord) -> None:
        measured = intelligibility.measured(record)
        self.measured.setText("\n".join(measured))
        self._measured_card.setVisible(bool(measured))
        self._show_forecast(record)
        take_turn(self, partial(self._show_audibility, record))

    def show_view(self, view: View) -> None:
        if not self._asked_for_models:
            self._asked_for_models = True
            self.backend.when_done(self.backend.worker.submit(usable_models), self.model.offer)
        if view.record and not view.record.forecast:
            self.answer.setText(view.trouble or "Predicting…")

    def _show_forecast(self, record: SessionRecord) -> None:
        forecast, stars = record.forecast, intelligibility.measured_points(record)
        self._forecast.show_chart(forecast_chart(forecast, stars))
        self.answer.setText(intelligibility.prediction(record))
        self.note.setText(intelligibility.conditions(record, forecast) if forecast else "")
        self.differences.setVisible(bool(forecast and forecast.differences))
        self.again.setVisible(forecast is not None)
        if forecast:
            self._forecast_key.setText(legend_text(forecast.curves))
            (_, *headings), *rows = intelligibility.difference_table(forecast)
            self.differences.setHorizontalHeaderLabels(headings)
            self.differences.fill({level: cells for level, *cells in rows})

    def _show_audibility(self, record: SessionRecord) -> None:
        audiogram, ear = record.plan.audiogram, self._ear.index
        fittings, names = self.compared(record)
        limits = {"threshold": "Threshold", "discomfort": "Discomfort"}
        self._map_key.setText(key_text(names | limits))
        self.speech_map.show_chart(speech_map_chart(fittings, ear, audiogram))
        self._sii.fill(
            {
                f"SII, {role_name(name)}": [
                    f"{aided_sii(each, audiogram, level)[ear]:.2f}"
                    for level in SPEECH_LEVELS_DB_SPL
                ]
                for name, each in {"unaided": UNAIDED, **shown(record)}.items()
            }
        )

    def _predict(self) -> None:
        model = Path(self.model.value) if self.model.value else None
        self.backend.do(lambda controller: controller.choose_model(model))
