"""A table's own cells, each coloured by what became of it."""

from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QStandardItemModel

from pairfit.hearing.formats.tabular.descriptions import describe
from pairfit.hearing.formats.tabular.roles import Role
from pairfit.hearing.formats.tabular.table import Block, Table
from pairfit.tables.cells import column_name
from pairfit_app.controls.theme import colours

Index = QModelIndex | QPersistentModelIndex

_Shows = Qt.ItemDataRole
_LOOKS = {_Shows.ForegroundRole, _Shows.BackgroundRole, _Shows.FontRole}
_LONGEST_TEXT = 60
_LONGEST_HEADING = 8


class CellsModel(QStandardItemModel):
    """The roles above the columns are those of one block, since each has its own headings."""

    def __init__(self, table: Table) -> None:
        # Qt then knows its size, which it asks for at each row of a selected column.
        super().__init__(len(table.rows), len(table.rows[0]))
        self.table = table
        self.marked_row: int | None = None
        """Where the audiogram on show begins."""
        self.block = next(block for block in table.blocks if block.columns)

    def show_table(self, table: Table) -> None:
        """The same cells with other roles. The selection stays."""
        self.layoutAboutToBeChanged.emit()
        self.table, self.block = table, next(block for block in table.blocks if block.columns)
        self.layoutChanged.emit()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self.rowCount() - 1)

    def show_block_of(self, row: int) -> None:
        block = self.table.block_of(row)
        if block.columns and block is not self.block:
            self.block = block
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _Shows.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            heading, *_, its_role = self.block.columns[section]
            # The heading's own row scrolls out of sight.
            name = heading.rpartition(" / ")[2].replace("\n", " ")
            name = name if len(name) <= _LONGEST_HEADING else name[: _LONGEST_HEADING - 1] + "…"
            return "\n".join([f"{column_name(section)}  {name}", *_words(its_role)])
        its_role = self.table.row_roles[section]
        is_plain = its_role == Role() or not any(self.table.rows[section])
        return f"{section + 1}" if is_plain else f"{section + 1}  {', '.join(_words(its_role))}"

    def data(self, index: Index, role: int = 0) -> Any:
        text = self.table.rows[index.row()][index.column()]
        if role == _Shows.DisplayRole:
            return text[:_LONGEST_TEXT]
        if role == _Shows.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role not in _LOOKS:
            return None
        fate = _fate(self.table, self.table.block_of(index.row()), index.row(), index.column())
        if role == _Shows.ForegroundRole:
            if fate.holds == "ignored":
                return QColor(colours().unaided)
            if fate.holds == "values" and fate.ear in ("left", "right"):
                return QColor(getattr(colours(), fate.ear))
        elif role == _Shows.BackgroundRole:
            if text and (fate.doubt or fate.holds == "nothing"):
                return QColor(colours().warning_tint)
            is_marked = index.row() == self.marked_row and bool(self.block.holding("patient"))
            if is_marked or fate.holds in ("headings", "title"):
                return QColor(colours().tint)
        elif role == _Shows.FontRole:
            font = QFont()
            font.setItalic(fate.holds == "ignored")
            return font
        return None


def _fate(table: Table, block: Block, row: int, column: int) -> Role:
    row_role = table.row_roles[row]
    if row_role.holds != "values" or not block.columns:
        return row_role
    return block.columns[column].role.over(row_role)


def _words(role: Role) -> list[str]:
    """Where a role names an ear or a frequency, it goes without saying that it holds levels."""
    words = describe(role)
    return words[1:] if role.holds == "values" and not role.doubt and words[1:] else words
