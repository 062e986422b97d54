"""Two sessions side by side, each with the setting that it advises."""

from PySide6.QtWidgets import QWidget

from pairfit.records.advice.comparison import AGREEMENT_DB, Comparison, Side
from pairfit.sound.speech_gain import BAND_FREQUENCIES_HZ
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Part, Table, button, card, label, row
from pairfit_app.controls.panel import Dialog

COLUMNS = [f"{hz / 1000:g} kHz" for hz in BAND_FREQUENCIES_HZ]
NOTE = (
    "Insertion gain in dB for speech at 50, 65 and 80 dB SPL, and compression ratio. "
    f"Gains in bold are more than {AGREEMENT_DB:g} dB apart."
)


class ComparisonDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend, comparison: Comparison) -> None:
        super().__init__(parent, backend, "Two sessions compared")
        sides = row()
        for side in comparison.sides:
            sides.addWidget(_card(side, comparison), 1)
        close = button("Close", self.accept)
        self.lay_out(
            label(comparison.sentence),
            sides,
            label(NOTE, "muted"),
            buttons=row(None, close),
        )
        self.resize(980, 0)
        close.setFocus()  # Or the first gain would look marked.


def _card(side: Side, comparison: Comparison) -> QWidget:
    parts: list[Part] = [label(side.advice, "lede"), label(side.facts, "muted"), None]
    for ear, rows in side.rows.items():
        table = Table(f"{side.title}, {ear} ear", COLUMNS)
        table.fill(rows, comparison.apart[ear])
        parts += [label(f"{ear.title()} ear", ear), table]
    return card(side.title, *parts)
