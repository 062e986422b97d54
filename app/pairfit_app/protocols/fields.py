"""What the groups of a protocol's fields share."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDoubleSpinBox,
    QLayout,
    QLineEdit,
    QWidget,
)


class Fields(QWidget):
    edited = Signal()

    def lay_out(self, layout: QLayout) -> None:
        self.setLayout(layout)
        for signal in (
            *(each.valueChanged for each in self.findChildren(QDoubleSpinBox)),
            *(each.currentIndexChanged for each in self.findChildren(QComboBox)),
            *(each.toggled for each in self.findChildren(QAbstractButton)),
            *(each.textChanged for each in self.findChildren(QLineEdit)),
        ):
            signal.connect(self.edited)


def show_exactly(box: QDoubleSpinBox, value: float, least_decimals: int = 0) -> None:
    """A protocol's 2.5 dB must not become 3 by passing through a field."""
    _, _, decimals = np.format_float_positional(value).partition(".")
    box.setDecimals(max(len(decimals), least_decimals))
    box.setValue(value)
