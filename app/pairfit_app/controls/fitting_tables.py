"""A baseline as a table, and the choice of ear."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QRadioButton, QWidget

from pairfit.sound.bands import BAND_NAMES
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, RIGHT_FIRST, Ear
from pairfit_app.controls.basics import Table, checked, exclusive, row


class BaselineTable(Table):
    def __init__(self) -> None:
        *lower, highest = BAND_NAMES
        columns = [*(band.removesuffix(" kHz") for band in lower), highest]
        super().__init__("The baseline's gains and compression ratios", columns)
        self.horizontalHeader().setSectionResizeMode(  # Its unit needs more than an equal share.
            len(lower), QHeaderView.ResizeMode.ResizeToContents
        )
        self.setToolTip("Gain is for soft sounds, below the kneepoint.")

    def show_setting(self, fitting: Fitting | None, ears: tuple[Ear, ...] = EARS) -> None:
        rows: dict[str, list[str]] = {}
        for ear in (ear for ear in RIGHT_FIRST if ear in ears):
            gains = ratios = ["–"] * len(BAND_NAMES)
            if fitting:
                gains = [f"{gain:z.1f}" for gain in fitting.soft_gains_db[RIGHT_FIRST[ear]]]
                ratios = [f"{ratio:.1f}" for ratio in fitting.ratios[RIGHT_FIRST[ear]]]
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
