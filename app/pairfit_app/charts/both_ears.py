"""A setting against the baseline in both ears: right in red on the left, as on an audiogram."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from pairfit.charts.results import gain_chart
from pairfit.records.advice.target_tables import LIMITED, EarView
from pairfit.sound.bands import TONES
from pairfit.sound.speech_gain import BAND_FREQUENCIES_HZ
from pairfit.units import RIGHT_FIRST, Ear
from pairfit_app.charts.plots import ChartView, key_text
from pairfit_app.charts.symbols import colour_of
from pairfit_app.controls.basics import Table, card, column, label, row
from pairfit_app.controls.reflow import Beside

COLUMNS = [
    f"{tone.title()}\n{BAND_FREQUENCIES_HZ[band] / 1000:g} kHz"
    for tone, bands in TONES.items()
    for band in bands
]
NOTE = (
    "Insertion gain in dB for speech at 50, 65 and 80 dB SPL, and compression ratio. "
    "Changes from the baseline are in brackets."
)


class EarCard(QWidget):
    def __init__(self, ear: Ear) -> None:
        super().__init__()
        self._ear = ear
        title = label(f"{ear.title()} ear", "title", wrap=False)
        title.setStyleSheet(f"color: {colour_of(ear)}")
        self._key, self._chart = QLabel(), ChartView()
        self._chart.setMinimumHeight(140)
        self.table = Table(f"Gains and compression ratios, {ear} ear", COLUMNS)
        self.table.horizontalHeader().setFixedHeight(2 * self.fontMetrics().height() + 10)
        self._no_aid = label("No aid in this ear.", "muted")
        self._no_aid.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._no_aid.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._no_aid.hide()
        frame = card("", row(title, None, self._key), self._chart, self.table, self._no_aid)
        self.setLayout(column(frame))

    def show_ear(self, view: EarView | None, name: str) -> None:
        for part in (self._key, self._chart, self.table):
            part.setVisible(view is not None)
        self._no_aid.setVisible(view is None)
        if view is None:
            return
        names = {"prescribed": view.baseline_name, self._ear: name}
        self._key.setText(key_text({role: names[role] for role in view.gains_db}))
        chart = gain_chart(view.gains_db, RIGHT_FIRST[self._ear])
        self._chart.show_chart(chart)
        self.table.fill(view.rows, view.noticed)
        heading_height = self.table.horizontalHeader().height()
        self.table.setFixedHeight(heading_height + Table.ROW_HEIGHT * len(view.rows) + 2)


class BothEars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.ears = {ear: EarCard(ear) for ear in RIGHT_FIRST}
        self.note = label(NOTE, "muted")
        layout = column(Beside(self.ears["right"], self.ears["left"]), self.note)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_ears(self, views: Mapping[Ear, EarView], name: str) -> None:
        """`name` is the setting's, for the key."""
        is_limited = any(view.is_limited for view in views.values())
        self.note.setText(f"{NOTE} {LIMITED}" if is_limited else NOTE)
        for ear, ear_card in self.ears.items():
            ear_card.show_ear(views.get(ear), name)
