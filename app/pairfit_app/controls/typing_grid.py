"""A table that is typed into like a spreadsheet."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from pairfit_app.controls.basics import Table


class TypingGrid(QTableWidget):
    """Enter and Tab go on to the next cell. Tab in the last cell, or Ctrl+Tab, leaves it."""

    edited = Signal()
    pasted = Signal(str)
    finished = Signal()
    """Enter was pressed in the last cell."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setFixedHeight(Table.ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(Table.ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(Table.ROW_HEIGHT)
        self.headings = 0
        """How many rows and columns of headings Enter and Tab pass over."""
        self.set_read_only(False)
        self.itemChanged.connect(self.edited)

    def set_read_only(self, read_only: bool) -> None:
        self.finish_typing()
        self.read_only = read_only
        trigger = QTableWidget.EditTrigger
        typing = trigger.AnyKeyPressed | trigger.DoubleClicked | trigger.EditKeyPressed
        self.setEditTriggers(trigger.NoEditTriggers if read_only else typing)

    def cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        assert item is not None
        return item

    def rows(self) -> list[list[str]]:
        return [
            [self.cell(row, column).text().strip() for column in range(self.columnCount())]
            for row in range(self.rowCount())
        ]

    def set_rows(self, rows: list[list[str]]) -> None:
        """Replace every cell, without `edited`."""
        with QSignalBlocker(self):
            self.setRowCount(0)
            self.setRowCount(len(rows))
            self.setColumnCount(len(rows[0]))
            for row, texts in enumerate(rows):
                for column, text in enumerate(texts):
                    item = QTableWidgetItem(text)
                    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                    self.setItem(row, column, item)

    def finish_typing(self) -> None:
        """Take the text of a cell that is still open."""
        typed = self.viewport().focusWidget()
        if self.state() == QTableWidget.State.EditingState and isinstance(typed, QLineEdit):
            self.commitData(typed)
            self.closeEditor(typed, QAbstractItemDelegate.EndEditHint.NoHint)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        hints = QAbstractItemDelegate.EndEditHint
        # The next cell stays closed, so that arrow keys still move and typing replaces its text.
        super().closeEditor(editor, hints.NoHint)
        if hint == hints.SubmitModelCache:
            self._enter()
        elif hint in (hints.EditNextItem, hints.EditPreviousItem):
            self._step(forward=hint == hints.EditNextItem)

    def focusNextPrevChild(self, forward: bool) -> bool:
        typing = self.hasFocus() and not self.read_only
        return (typing and self._step(forward)) or super().focusNextPrevChild(forward)

    def _enter(self) -> None:
        if not self._step(forward=True):
            self.finished.emit()

    def _step(self, forward: bool) -> bool:
        """Move to the next or the previous cell, if there is one."""
        here = self.currentRow(), self.currentColumn()
        cells = [
            (row, column)
            for row in range(self.headings, self.rowCount())
            for column in range(self.headings, self.columnCount())
            if not self.isRowHidden(row)
            and (row, column) != here
            and ((row, column) > here) == forward
        ]
        if cells:
            self.setCurrentCell(*cells[0 if forward else -1])
        return bool(cells)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.read_only:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.pasted.emit(QApplication.clipboard().text())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for item in self.selectedItems():
                item.setText("")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # An open cell handles Enter itself. A dialog must not take it for OK.
            if self.state() != QTableWidget.State.EditingState:
                self._enter()
        elif event.key() == Qt.Key.Key_Tab:  # With Ctrl: a plain Tab never gets here.
            super().focusNextPrevChild(True)
        else:
            super().keyPressEvent(event)
