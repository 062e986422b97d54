"""Small widgets and layouts. Every label is plain text, so users' words never become markup."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypeVar

import numpy as np
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, Qt, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

Part = QWidget | QLayout | None
"""`None` is space that stretches."""
Box = TypeVar("Box", bound=QBoxLayout)
W = TypeVar("W", bound=QWidget)
Toggle = TypeVar("Toggle", bound=QAbstractButton)
Tone = Literal["info", "warning", "error"]
DATE_HINT = "yyyy-mm-dd"


def named(widget: W, name: str) -> W:
    """Give a widget the name that a screen reader speaks."""
    widget.setAccessibleName(name)
    return widget


def checked(widget: Toggle) -> Toggle:
    widget.setChecked(True)
    return widget


def exclusive(owner: QWidget, *options: QAbstractButton) -> None:
    """Without a group, Qt ties a radio button to every other one below its parent."""
    group = QButtonGroup(owner)
    for option in options:
        group.addButton(option)


def label(text: str = "", style: str = "", *, wrap: bool = True) -> QLabel:
    """`style` names a rule of the style sheet: figure, title, lede, heading, muted, or an ear."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    return widget


def button(text: str, action: Callable[[], object], style: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setObjectName(style)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def highlight(widget: QPushButton, leads_on: bool) -> None:
    """One button at a time stands out: the one that leads on."""
    if (style := "primary" if leads_on else "") != widget.objectName():
        widget.setObjectName(style)
        widget.style().polish(widget)
        widget.updateGeometry()


def number(
    name: str, low: float, high: float, value: float, unit: str = "", decimals: int = 0
) -> QDoubleSpinBox:
    widget = _Number()
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.setAccessibleName(name)
    widget.setDecimals(decimals)
    widget.setRange(low, high)
    widget.setValue(value)
    widget.setSuffix(f" {unit}" if unit else "")
    return widget


def show_exactly(box: QDoubleSpinBox, value: float, least_decimals: int = 0) -> None:
    """A protocol's 2.5 dB must not become 3 by passing through a field."""
    _, _, decimals = np.format_float_positional(value).partition(".")
    box.setDecimals(max(len(decimals), least_decimals))
    box.setValue(value)


def text_field(name: str, longest: int, hint: str = "") -> QLineEdit:
    return named(QLineEdit(placeholderText=hint, maxLength=longest), name)


def choice(name: str, options: Mapping[str, object]) -> QComboBox:
    """A drop-down of texts, each with the value that `currentData` gives."""
    widget = DropDown(name)
    for text, value in options.items():
        widget.addItem(text, value)
    return widget


def row(*parts: Part) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts)


def form(rows: Mapping[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in rows.items():
        layout.addRow(text, field)
    return layout


def captioned(fields: Mapping[str, QWidget]) -> QGridLayout:
    """Fields of equal width side by side, each under its name."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    for at, (name, field) in enumerate(fields.items()):
        grid.addWidget(label(name, "muted", wrap=False), 0, at)
        grid.addWidget(field, 1, at)
        grid.setColumnStretch(at, 1)
    return grid


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(heading: str, *parts: Part) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    layout = column(label(heading, "heading"), *parts) if heading else column(*parts)
    layout.setContentsMargins(14, 12, 14, 12)
    frame.setLayout(layout)
    return frame


def _filled(layout: Box, parts: Sequence[Part]) -> Box:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def confirm(parent: QWidget | None, question: str, action: str) -> bool:
    """Ask before something that cannot be undone; the default is not to."""
    # The first icon would stall the window while Qt searches the desktop's themes for it.
    box = QMessageBox(QMessageBox.Icon.NoIcon, "pairfit", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    yes = box.addButton(action, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    box.setWindowModality(Qt.WindowModality.WindowModal)  # The listener can go on answering.
    box.exec()
    box.deleteLater()
    return box.clickedButton() is yes


class DropDown(QComboBox):
    """Changes only from its open list: a stray key or a scroll must never switch the device."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not self.isEditable():
            self.showPopup()
        elif self.isEditable() or event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F4):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Number(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change a level.


class OneLine(QLabel):
    """Text that is cut short where it does not fit, and is whole in its tooltip."""

    def __init__(self, style: str) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        if (line := " ".join(text.split())) != self.text():
            self.setText(line)
            self.setToolTip(Qt.convertFromPlainText(line))  # Any tooltip may be read as HTML.
        self.setVisible(bool(line))

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class Message(QLabel):
    """A coloured line of text that takes no room while empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName("info")
        self.setWordWrap(True)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()

    def say(self, text: str | None, tone: Tone = "info") -> None:
        self.setText(text or "")
        if tone != self.objectName():
            self.setObjectName(tone)
            self.style().polish(self)
        self.setVisible(bool(text))


class Table(QTableWidget):
    """A read-only table that is exactly as tall as its rows."""

    ROW_HEIGHT = 24

    def __init__(self, name: str, columns: Sequence[str]) -> None:
        super().__init__(0, len(columns))
        self.setAccessibleName(name)
        self.setHorizontalHeaderLabels(list(columns))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setFixedHeight(self.ROW_HEIGHT + 2)
        self.verticalHeader().setMinimumSectionSize(self.ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(self.ROW_HEIGHT)
        self.fill({})

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """A cell that stayed selected would look like a value to notice."""
        super().focusOutEvent(event)
        self.clearSelection()

    def fit_columns(self) -> None:
        """As wide as its text, for a table that scrolls with its page."""
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.resizeColumnsToContents()
        self.setFixedWidth(header.length() + self.verticalHeader().sizeHint().width() + 4)

    def fill(self, rows: Mapping[str, Sequence[str]], bold: Sequence[tuple[int, int]] = ()) -> None:
        self.setRowCount(len(rows))
        self.setVerticalHeaderLabels(list(rows))
        for at_row, cells in enumerate(rows.values()):
            for at_column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                font = item.font()
                font.setBold((at_row, at_column) in bold)
                item.setFont(font)
                self.setItem(at_row, at_column, item)
        self.setFixedHeight(self.ROW_HEIGHT * (len(rows) + 1) + 4)
