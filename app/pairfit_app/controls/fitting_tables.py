"""A table with a column for each band, and the choice of ear."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton, QWidget

from pairfit.sound.bands import BAND_NAMES
from pairfit.units import EARS, Array, Ear
from pairfit_app.controls.basics import Table, checked, exclusive, row


class BandTable(Table):
    def __init__(self, name: str, *, short: bool = False) -> None:
        *lower, highest = BAND_NAMES
        lower = [band.removesuffix(" kHz") if short else band for band in lower]
        super().__init__(name, [*lower, highest])

    def show_values(self, rows: Mapping[str, Array], decimals: int) -> None:
        self.fill(
            {name: [f"{value:z.{decimals}f}" for value in each] for name, each in rows.items()}
        )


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
