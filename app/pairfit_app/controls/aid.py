"""What the client wears: which ears, how open, and the most that it can give."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from pairfit.hearing.aid import MAX_GAIN_RANGE_DB, MAX_OUTPUT_RANGE_DB_SPL, OSPL90_OFFSET_DB, Aid
from pairfit.sound.fitting import RATIO_RANGE
from pairfit.units import EARS, Ear
from pairfit_app.controls.basics import captioned, choice, column, number

NO_LIMITS = "Both, no limits"
AIDED: dict[str, tuple[Ear, ...]] = {
    "Both ears": EARS,
    "Right only": ("right",),
    "Left only": ("left",),
    NO_LIMITS: (),
}
FITTINGS = {"Open": "open", "Vented": "vented", "Closed": "closed"}


class AidPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ears = choice("Aided ears", dict.fromkeys(AIDED))
        self.ears.setToolTip("With no limits, any setting may be tried. That is for research.")
        self.coupling = choice("Fitting", FITTINGS)
        self.coupling.setToolTip(
            "Open: an open dome. Vented: any other dome, or a vented mould. Closed: no vent."
        )
        self.ratio = number("Maximum compression ratio", *RATIO_RANGE, Aid.max_ratio, decimals=1)
        self.ratio.setSuffix(" : 1")
        self.gain = _optional("Maximum insertion gain", *MAX_GAIN_RANGE_DB, "dB")
        low, high = (level + OSPL90_OFFSET_DB for level in MAX_OUTPUT_RANGE_DB_SPL)
        self.output = _optional("Maximum output in a 2 cc coupler", low, high, "dB SPL")
        self.output.setToolTip("The data sheet's OSPL90, in a 2 cc coupler.")
        rows: tuple[dict[str, QWidget], ...] = (
            {"Aided ears": self.ears, "Fitting": self.coupling},
            {"Max. ratio": self.ratio, "Max. gain": self.gain, "Max. output (2 cc)": self.output},
        )
        for box in (self.ears, self.coupling):
            box.setMinimumContentsLength(8)
            box.currentIndexChanged.connect(self._changed)
        for spin in (self.ratio, self.gain, self.output):
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(self._changed)
        self.setLayout(column(*map(captioned, rows)))
        self.set_aid(Aid())

    @property
    def aid(self) -> Aid | None:
        if not (ears := AIDED[self.ears.currentText()]):
            return None
        output = _value(self.output)
        return Aid(
            ears,
            self.coupling.currentData(),
            self.ratio.value(),
            _value(self.gain),
            output and output - OSPL90_OFFSET_DB,
        )

    def choose_ears(self, ears: tuple[Ear, ...]) -> None:
        self.ears.setCurrentIndex(list(AIDED.values()).index(ears))

    def set_aid(self, aid: Aid | None) -> None:
        shown = aid or Aid()
        with QSignalBlocker(self):
            self.choose_ears(aid.ears if aid else ())
            self.coupling.setCurrentIndex(self.coupling.findData(shown.coupling))
            self.ratio.setValue(shown.max_ratio)
            self.gain.setValue(shown.max_gain_db or 0)
            output = shown.max_output_db_spl
            self.output.setValue(output + OSPL90_OFFSET_DB if output else 0)

    def _changed(self) -> None:
        for widget in (self.coupling, self.ratio, self.gain, self.output):
            widget.setEnabled(self.ears.currentText() != NO_LIMITS)
        self.changed.emit()


def _optional(name: str, low: float, high: float, unit: str) -> QDoubleSpinBox:
    box = number(name, low - 1, high, low - 1, unit)
    box.setSpecialValueText("Not known")
    return box


def _value(box: QDoubleSpinBox) -> float | None:
    return box.value() if box.value() > box.minimum() else None
