"""Load a table of settings, and show them as they were read."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from pairfit.prescribing.candidates import read_candidates
from pairfit.prescribing.measures import MEASURES
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, BAND_NAMES
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import band_gains_db
from pairfit.tables.numbers import per_ear
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Table, button, choice, column, form, label, row
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.reflow import scrolling


class CandidatesDialog(Dialog):
    """Once accepted, `candidates` holds the settings by name."""

    def __init__(self, parent: QWidget, backend: Backend, path: Path, baseline: Fitting) -> None:
        super().__init__(parent, backend, "Settings to compare")
        self._path, self._baseline = path, baseline
        self.candidates: dict[str, Fitting] = {}
        self.measure = choice(
            "What the values are", {m.title: name for name, m in MEASURES.items()}
        )
        self.measure.setPlaceholderText("Choose one")
        self.measure.setCurrentIndex(-1)
        self.measure.activated.connect(self._read)
        self.table = Table("Settings", BAND_NAMES)
        self.use = button("&Use these settings", self.accept, "primary")
        self.use.setEnabled(False)
        self.lay_out(
            form({"&The values are": self.measure}),
            label(
                f"Insertion gain at {AVERAGE_SPEECH_DB_SPL:g} dB SPL, and compression ratio",
                "muted",
            ),
            scrolling(column(self.table, None)),
            buttons=row(label(path.name, "muted"), None, button("Cancel", self.reject), self.use),
        )
        self.resize(900, 460)

    def _read(self) -> None:
        measure = self.measure.currentData()
        self._show({})
        self.do(lambda _: read_candidates(self._path, self._baseline, measure), self._show)

    def _show(self, candidates: dict[str, Fitting]) -> None:
        self.candidates = candidates
        self.message.say("")
        self.table.fill({name: _cells(fitting) for name, fitting in candidates.items()})
        self.use.setEnabled(bool(candidates))


def _cells(fitting: Fitting) -> list[str]:
    gains_db = band_gains_db(fitting, AVERAGE_SPEECH_DB_SPL)[:, 0]
    bands = zip(gains_db.T, fitting.ratios.T, strict=True)
    return [f"{per_ear(gains, 0)} dB, {per_ear(ratios, 1)}:1" for gains, ratios in bands]
