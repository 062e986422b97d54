"""What the groups of a protocol's fields share."""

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
