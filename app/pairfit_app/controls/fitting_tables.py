"""A baseline as a table, and the choice of ear."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton, QWidget

from pairfit.records.advice.targets import WholeDb
from pairfit.sound.bands import BANDS, LEVEL_NAMES
from pairfit.sound.fitting import Fitting
from pairfit.sound.speech_gain import BAND_FREQUENCIES_HZ, IN_BANDS, speech_gains_db
from pairfit.tables.numbers import number
from pairfit.units import EARS, RIGHT_FIRST, Ear
from pairfit_app.controls.basics import Table, checked, exclusive, row

_AVERAGE = LEVEL_NAMES.index("average")


class BaselineTable(Table):
    def __init__(self) -> None:
        *lower, highest = (f"{hz / 1000:g}" for hz in BAND_FREQUENCIES_HZ)
        super().__init__("The baseline's gains and compression ratios", [*lower, f"{highest} kHz"])
        self.setToolTip("Insertion gain is for average speech, at 65 dB SPL.")

    def show_setting(
        self, fitting: Fitting | None, ears: tuple[Ear, ...] = EARS, gains_db: WholeDb | None = None
    ) -> None:
        """`gains_db` is shaped (ear, level, band). Without it, no aid or ceiling is counted."""
        if fitting and gains_db is None:
            gains_db = np.rint(speech_gains_db(fitting)[..., IN_BANDS])
        rows: dict[str, list[str]] = {}
        for ear in (ear for ear in RIGHT_FIRST if ear in ears):
            gains = ratios = ["–"] * BANDS
            if fitting and gains_db is not None:
                gains = [number(gain) for gain in gains_db[RIGHT_FIRST[ear], _AVERAGE]]
                ratios = [number(ratio, 1) for ratio in fitting.ratios[RIGHT_FIRST[ear]]]
            rows |= {f"{ear.title()} gain, dB": gains, f"{ear.title()} ratio": ratios}
        self.fill(rows)


class EarSwitch(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._right = checked(QRadioButton("Right ear"))
        self._left = QRadioButton("Left ear")
        exclusive(self, self._right, self._left)
        self.setLayout(row(self._right, self._left))
        self._right.toggled.connect(self.changed)

    def offer(self, ears: tuple[Ear, ...]) -> None:
        """With one aid there is one ear to show."""
        for ear, choice in (("right", self._right), ("left", self._left)):
            choice.setEnabled(ear in ears)
            if ears == (ear,):
                choice.setChecked(True)

    @property
    def index(self) -> int:
        return EARS.index("right" if self._right.isChecked() else "left")
