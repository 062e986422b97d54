"""The fields for a range of speech levels."""

from PySide6.QtWidgets import QWidget

from pairfit.search.plan import LEVEL_RANGE_DB_SPL
from pairfit_app.controls.basics import label, number, row, show_exactly


class LevelRange(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.low = number("Lowest speech level", *LEVEL_RANGE_DB_SPL, 65, "dB SPL")
        self.high = number("Highest speech level", *LEVEL_RANGE_DB_SPL, 80, "dB SPL")
        self.setLayout(
            row(label("From", wrap=False), self.low, label("to", wrap=False), self.high, None)
        )

    @property
    def range_db_spl(self) -> tuple[float, float]:
        return self.low.value(), self.high.value()

    def set_range(self, levels_db_spl: tuple[float, float]) -> None:
        for box, level_db_spl in zip((self.low, self.high), levels_db_spl, strict=True):
            show_exactly(box, level_db_spl)
