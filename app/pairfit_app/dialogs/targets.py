"""A baseline from what the client's aid does, or from another program's targets."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QRadioButton, QWidget

from pairfit.errors import InputError
from pairfit.prescribing.approximation import Approximation, describe_threshold
from pairfit.prescribing.responses import Response
from pairfit.prescribing.targets import follow_targets
from pairfit.sound.bands import BAND_NAMES
from pairfit.sound.fitting import Fitting
from pairfit.tables.cells import Rows
from pairfit.units import EARS
from pairfit_app.audiogram.layout_memory import LayoutMemory
from pairfit_app.controls.basics import (
    Message,
    button,
    card,
    checked,
    column,
    confirm,
    holder,
    row,
)
from pairfit_app.controls.fitting_tables import BaselineTable
from pairfit_app.controls.panel import FRAME
from pairfit_app.controls.reflow import scrolling
from pairfit_app.controls.response_entry import EACH_EAR, ResponseEntry, blank, blank_levels

MEASURED = "The client's aid, as measured"
SOURCES = {
    MEASURED: "Own aid, measured",
    "DSL v5": "DSL v5, typed",
    "NAL-NL2": "NAL-NL2, typed",
    "Other targets": "Typed targets",
}
POOR_FIT_DB = 5


def _forms() -> dict[str, Rows]:
    whose = {"each ear": EACH_EAR, "both ears alike": ("",)}
    bands, values = ["Band", *BAND_NAMES], ["soft gain", "ratio"]
    return {f"Speech levels, {name}": blank_levels(ears) for name, ears in whose.items()} | {
        f"Soft gains and ratios, {name}": blank(bands, values, ears) for name, ears in whose.items()
    }


class TargetsDialog(QDialog):
    """Once accepted, `fit` and `source` hold the result."""

    def __init__(self, parent: QWidget | None = None, layouts: LayoutMemory | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Start from the client's aid, or from targets")
        self.fit: Approximation | None = None
        self._file = Response([])
        self.sources = {name: QRadioButton(name) for name in SOURCES}
        self.speech, self.noise = checked(QRadioButton("Speech")), QRadioButton("Steady noise")
        self.entry = ResponseEntry(_forms(), layouts)
        self.preview = BaselineTable()
        self.message = Message()
        self.use = button("&Use as the baseline", self.accept, "primary")

        self.entry.questions.insertRow(0, "Start from", holder(row(*self.sources.values(), None)))
        self.entry.questions.insertRow(2, "Test signal", holder(row(self.speech, self.noise, None)))
        self.entry.grid.setToolTip("Levels and frequencies can be retyped. Cells can stay empty.")
        body = column(card("", self.entry), card("Baseline, for average speech", self.preview))
        body.setStretch(0, 1)
        buttons = row(None, button("Cancel", self.reject), self.use)
        layout = column(scrolling(body), self.message, buttons)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self.resize(QSize(800, 680).boundedTo(self.screen().availableSize() - FRAME))

        for option in self.sources.values():
            option.clicked.connect(self._source_chosen)
        self.speech.toggled.connect(self._update)
        self.entry.changed.connect(self._update)
        self.entry.opened.connect(self._opened)
        self.entry.failed.connect(lambda text: self.message.say(text, "error"))
        self._update()

    @property
    def fitting(self) -> Fitting | None:
        return self.fit.fitting if self.fit else None

    @property
    def source(self) -> str:
        if self.entry.shows_file and self._file.source:
            return self._file.source
        return next((SOURCES[name] for name, each in self.sources.items() if each.isChecked()), "")

    def accept(self) -> None:
        self.entry.grid.finish_typing()
        if self.use.isEnabled():
            self.entry.remember_roles()
            super().accept()

    def reject(self) -> None:
        typed = not self.entry.is_empty and self.isVisible()
        if not typed or confirm(self, "Discard these values?", "Discard"):
            super().reject()

    def _source_chosen(self) -> None:
        """A Verifit file holds both what was measured and its targets."""
        entry, wants_targets = self.entry, not self.sources[MEASURED].isChecked()
        has_changed, entry.wants_targets = entry.wants_targets != wants_targets, wants_targets
        self._update()
        if has_changed and entry.file and entry.shows_file and self._file.source:
            entry.open_file(entry.file)

    def _opened(self, response: Response) -> None:
        self._file = response
        if response.source:
            self.speech.setChecked(True)
            self.sources[MEASURED].setChecked(not self.entry.wants_targets)
        self._update()

    def _update(self) -> None:
        entry, self.fit = self.entry, None
        if entry.is_empty:
            self.message.say(
                "Type the values for two or three levels of speech, paste them with their "
                "headings, or open a Verifit 2 file."
            )
        elif entry.kind is None:
            self.message.say("Choose what the values are. Kinds of gain differ by up to 17 dB.")
        else:
            try:
                for_speech = self.speech.isChecked()
                self._report(follow_targets(entry.rows, entry.kind, for_speech, layout=entry.roles))
            except InputError as error:
                self.message.say(str(error), "warning")
        self.preview.show_setting(self.fitting)
        self.use.setEnabled(bool(self.fit and self.source))

    def _report(self, fit: Approximation) -> None:
        self.fit = fit
        unaided = [
            ear
            for ear, gains in zip(EARS, fit.fitting.soft_gains_db, strict=True)
            if not gains.any()
        ]
        sentences = [
            f"In each band the baseline is within {fit.residual_db:.1f} dB of these values.",
            describe_threshold(fit),
            *(f"The {ear} ear gets no gain." for ear in unaided),
            *(self._file.notes if self.entry.shows_file else ()),
        ]
        if self.entry.roles:
            sentences.append("The table is read as you set it under Columns.")
        if not self.source:
            sentences.append("At the top, choose where the values come from.")
        doubtful = unaided or fit.residual_db > POOR_FIT_DB
        self.message.say(" ".join(sentences), "warning" if doubtful else "info")
