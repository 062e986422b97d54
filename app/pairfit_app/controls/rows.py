"""A read-only table of any length. It draws only the rows that are in sight."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QTableView

CELL_MARGIN = 24
ROW_HEIGHT = 26


class _Cells(QStandardItemModel):
    def __init__(self, seen: Callable[[int], None]) -> None:
        super().__init__()
        self.rows: list[Sequence[str]] = []
        self._seen = seen

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        self._seen(index.row())
        return self.rows[index.row()][index.column()]


class Rows(QTableView):
    selection_changed = Signal()
    came_into_sight = Signal(int)
    """A row, the first time that it is drawn. Cells that are slow to find can wait for this."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._seen: set[int] = set()
        self._cells = _Cells(self._see)
        self._cells.setParent(self)
        self.setModel(self._cells)
        self.setAccessibleName(name)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def rows(self) -> list[Sequence[str]]:
        return self._cells.rows

    @property
    def selected(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return sorted({at for each in spans for at in range(each.top(), each.bottom() + 1)})

    def count(self) -> int:
        return len(self.rows)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self._cells.clear()
        self._seen.clear()
        self._cells.rows = list(rows)
        self._cells.setHorizontalHeaderLabels(list(header))
        self._cells.setRowCount(len(rows))
        for at, texts in enumerate(zip(header, *rows, strict=True)):
            self.setColumnWidth(at, self._width(max(texts, key=len)))

    def set_row(self, at: int, cells: Sequence[str]) -> None:
        self.rows[at] = cells
        for column, text in enumerate(cells[:-1]):  # The last takes the room that is left.
            self.setColumnWidth(column, max(self.columnWidth(column), self._width(text)))
        self._cells.dataChanged.emit(
            self._cells.index(at, 0), self._cells.index(at, len(cells) - 1)
        )

    def _width(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + CELL_MARGIN

    def _see(self, at: int) -> None:
        if at not in self._seen:
            self._seen.add(at)
            self.came_into_sight.emit(at)
