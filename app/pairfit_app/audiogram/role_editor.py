"""Shows a table's cells under their roles, and lets the clinician change any role."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHeaderView,
    QRadioButton,
    QTableView,
    QWidget,
)

from pairfit.hearing.formats.tabular.descriptions import HOLDS, TESTS
from pairfit.hearing.formats.tabular.labels import STANDARD_HZ
from pairfit.hearing.formats.tabular.layouts import with_columns, with_rows
from pairfit.hearing.formats.tabular.roles import TESTS_OF, Holds, Role, Subject
from pairfit.hearing.formats.tabular.table import Table
from pairfit.tables.cells import column_name
from pairfit_app.audiogram.cells_model import CellsModel
from pairfit_app.controls.basics import (
    button,
    checked,
    choice,
    column,
    exclusive,
    label,
    named,
    row,
)

_ROWS_HOLD: tuple[Holds, ...] = ("values", "headings", "title", "ignored")
_COLUMNS_HOLD: dict[Subject, tuple[Holds, ...]] = {
    "audiogram": (
        "values", "frequency", "labels", "patient", "date", "masked", "unheard", "heard", "aided",
        "notes", "nothing", "ignored",
    ),
    "targets": ("values", "frequency", "labels", "threshold", "nothing", "ignored"),
}  # fmt: skip
_SPEECH_LEVELS_DB_SPL = range(40, 95, 5)
_UNSAID = "–"
_NARROWEST_COLUMN = 80
_FIELDS_ACROSS = 3


def _options(subject: Subject) -> dict[str, tuple[str, dict[str, object]]]:
    """For each field of a role, its caption and its choices."""
    options: dict[str, tuple[str, dict[str, object]]] = {
        "holds": ("Holds", {}),
        "ear": ("Ear", {"Right": "right", "Left": "left", "Both": "both"}),
        "test": ("Measure", {TESTS[test]: test for test in sorted(TESTS_OF[subject])}),
        "frequency_hz": ("Frequency", {f"{hz} Hz": float(hz) for hz in sorted(STANDARD_HZ)}),
    }
    if subject == "audiogram":
        options["zero"] = "0 means", {"A level": "a level", "Not tested": "not tested"}
    else:
        levels = {f"{level} dB SPL": float(level) for level in _SPEECH_LEVELS_DB_SPL}
        options["speech_level"] = "Speech level", {"Soft": "soft", **levels}
    return options


class RoleEditor(QWidget):
    """Its owner answers `changed` by reading the table with that layout and showing it again."""

    changed = Signal(object)

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self._subject, self._message = subject, ""
        self._tables: Sequence[Table] = ()
        self.sheets = choice("Sheet", {})
        self.cells = named(QTableView(), "The file's cells, under their roles")
        self.cells.setTabKeyNavigation(False)
        self.cells.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.cells.setWordWrap(False)
        self.cells.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop
        )
        self.cells.verticalHeader().setDefaultSectionSize(24)
        self.cells.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.of_columns, self.of_rows = checked(QRadioButton("Column")), QRadioButton("Row")
        exclusive(self, self.of_columns, self.of_rows)
        self.masked = QCheckBox("Masked")
        self.confirm = button("&Confirm", self._change)
        self.reset = button("&Reset", lambda: self.changed.emit({}))
        self._why = label("", "muted", wrap=False)

        self.fields: dict[str, QComboBox] = {}
        fields = QGridLayout()
        for at, (field, (caption, choices)) in enumerate(_options(subject).items()):
            box = self.fields[field] = choice(caption, {_UNSAID: None, **choices})
            box.setMinimumContentsLength(9)
            box.activated.connect(partial(self._choose, field))
            down, across = divmod(at, _FIELDS_ACROSS)
            fields.addWidget(label(caption, "muted", wrap=False), 2 * down, across)
            fields.addWidget(box, 2 * down + 1, across)
        fields.addWidget(self.masked, 3, _FIELDS_ACROSS - 1)
        fields.setVerticalSpacing(2)
        which = row(self.of_columns, self.of_rows, None, self._why, self.confirm, self.reset)
        self.setLayout(column(self.sheets, self.cells, which, fields))
        self.masked.setVisible(subject == "audiogram")

        self.sheets.activated.connect(lambda: self._show_sheet(keep_place=False))
        self.cells.horizontalHeader().sectionPressed.connect(self.of_columns.click)
        self.cells.verticalHeader().sectionPressed.connect(self.of_rows.click)
        self.of_rows.toggled.connect(self._show_role)
        self.masked.clicked.connect(lambda masked: self._change(masked=masked))

    def show_tables(self, tables: Sequence[Table]) -> None:
        is_first, self._tables = not self._tables, tables
        if is_first:
            self.sheets.addItems([table.sheet for table in tables])
            self.sheets.setVisible(len(tables) > 1)
        self._show_sheet(keep_place=not is_first)

    def show_row(self, sheet: str, index: int, message: str = "") -> None:
        """Bring the row into view, and the first column whose cell the message names."""
        if sheet != self.sheets.currentText():
            self.sheets.setCurrentText(sheet)
            self._show_sheet(keep_place=False)
        across = self.cells.horizontalScrollBar().value()
        self.cells.scrollTo(self._model.index(index, 0), QTableView.ScrollHint.PositionAtCenter)
        self._model.marked_row = index
        self.cells.viewport().update()
        self.cells.horizontalScrollBar().setValue(across)
        self._message = message
        QTimer.singleShot(0, self, self._show_named_column)  # Once the table has its size.

    def _show_named_column(self) -> None:
        names = [column_name(at) for at in range(self._model.columnCount())]
        if (cell := re.search(r"[Cc]ell ([A-Z]+)\d", self._message)) and cell[1] in names:
            index = self._model.index(self._model.marked_row or 0, names.index(cell[1]))
            self.cells.scrollTo(index, QTableView.ScrollHint.PositionAtCenter)

    def _show_sheet(self, keep_place: bool) -> None:
        """A new table opens at its first unclear column, or else at its first levels."""
        table = self._tables[self.sheets.currentIndex()]
        if not keep_place:
            self._model = CellsModel(table)
            self.cells.setModel(self._model)
            self.cells.selectionModel().selectionChanged.connect(self._show_role)
            roles = [column.role for column in self._model.block.columns]
            unclear = [at for at, role in enumerate(roles) if role.doubt]
            # Those that have their ears can be confirmed together.
            together = [at for at in unclear if roles[at].ear]
            self._select(together or unclear[:1] or self._model.block.holding("values")[:1] or [0])
        self._model.show_table(table)
        # As wide as the roles need: measuring thousands of rows would stall the window.
        header = self.cells.horizontalHeader()
        for at in range(header.count()):
            header.resizeSection(at, max(header.sectionSizeHint(at), _NARROWEST_COLUMN))
        self.reset.setEnabled(bool(table.layout))
        self._show_role()

    def _select(self, columns: list[int]) -> None:
        top, selection = self._model.block.rows.start, QItemSelection()
        for at in columns:
            selection.select(self._model.index(top, at), self._model.index(top, at))
        self.cells.setCurrentIndex(self._model.index(top, columns[0]))
        self.cells.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)

    def _selected(self) -> list[int]:
        selection, selected = self.cells.selectionModel().selection(), set[int]()
        for span in map(selection.at, range(selection.count())):
            if self.of_rows.isChecked():
                selected.update(range(span.top(), span.bottom() + 1))
            else:
                selected.update(range(span.left(), span.right() + 1))
        return sorted(selected)

    def _show_role(self) -> None:
        self._model.show_block_of(max(self.cells.currentIndex().row(), 0))
        selected, of_rows = self._selected(), self.of_rows.isChecked()
        if of_rows:
            roles = [self._model.table.own_roles[at] for at in selected]
            names = [str(at + 1) for at in selected]
        else:
            roles = [self._model.block.columns[at].role for at in selected]
            names = list(map(column_name, selected))
        holds = self.fields["holds"]
        holds.clear()
        for kind in _ROWS_HOLD if of_rows else _COLUMNS_HOLD[self._subject]:
            holds.addItem(HOLDS[kind], kind)
        for field, box in self.fields.items():
            _show_values(box, {getattr(role, field) for role in roles})
            box.setEnabled(bool(roles))
        with QSignalBlocker(self.masked):
            self.masked.setChecked(bool(roles) and all(role.masked for role in roles))
        self.confirm.setVisible(any(role.doubt for role in roles))
        self._why.setText(_caption(names, roles))

    def _choose(self, field: str, index: int) -> None:
        self._change(**{field: self.fields[field].itemData(index)})

    def _change(self, **changes: Any) -> None:
        table, selected = self._model.table, self._selected()
        if self.of_rows.isChecked():
            self.changed.emit(with_rows(table, selected, **changes))
        else:
            columns = [self._model.block.columns[at] for at in selected]
            self.changed.emit(with_columns(table, columns, **changes))


def _show_values(box: QComboBox, values: set[object]) -> None:
    """Empty where the selection is mixed. A value that the list lacks, such as 630 Hz, joins it."""
    listed = [box.itemData(at) for at in range(box.count())]
    if len(values) != 1:
        box.setCurrentIndex(-1)
    elif (value := values.pop()) in listed:
        box.setCurrentIndex(listed.index(value))
    else:
        box.addItem(f"{value:g}" if isinstance(value, float | int) else str(value).title(), value)
        box.setCurrentIndex(len(listed))


def _caption(names: list[str], roles: list[Role]) -> str:
    where = ", ".join(names) if len(names) < 4 else f"{names[0]} … {names[-1]}"
    reasons = {role.why_ignored for role in roles}
    why = reasons.pop() if len(reasons) == 1 else ""
    return f"{where}: {why or 'selected'}" if names else ""
