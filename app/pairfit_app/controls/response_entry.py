"""An aid's response at several speech levels: typed, pasted, or from a file."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QDialog, QHeaderView, QWidget

from pairfit.errors import InputError
from pairfit.hearing.audiogram import AUDIOMETRIC_HZ
from pairfit.hearing.formats.tabular import table as roles_table
from pairfit.hearing.formats.tabular.roles import Layout
from pairfit.hearing.formats.target_cells import read_targets
from pairfit.hearing.points import is_missing
from pairfit.prescribing.measures import MEASURES, MeasureName
from pairfit.prescribing.responses import Response, read_response
from pairfit.sound.bands import SPEECH_LEVELS_DB_SPL
from pairfit.sound.speech_gain import FREQUENCIES_HZ
from pairfit.tables.cells import Rows, cell_name, parse_number, split_rows
from pairfit_app.audiogram.layout_memory import LayoutMemory
from pairfit_app.audiogram.role_editor import RoleEditor
from pairfit_app.controls.basics import Table, button, choice, column, form, row
from pairfit_app.controls.pickers import ask_file
from pairfit_app.controls.theme import colours
from pairfit_app.controls.typing_grid import TypingGrid

MAX_CELLS = 5000
FILES = "Verifit 2 sessions and tables (*.xml *.csv *.tsv *.txt *.xlsx)"
EACH_EAR = ("Right", "Left")

_PASTED, _OPENED = "Pasted table", "From a file"


def blank(headings: list[str], names: list[str], ears: tuple[str, ...]) -> Rows:
    labels = [f"{ear} {name}".strip() for ear in ears for name in names]
    return [headings, *([text] + [""] * (len(headings) - 1) for text in labels)]


def blank_levels(ears: tuple[str, ...]) -> Rows:
    levels = [f"{level:g} dB" for level in SPEECH_LEVELS_DB_SPL]
    return blank(["Hz", *map(str, FREQUENCIES_HZ)], levels, ears)


class ResponseEntry(QWidget):
    changed = Signal()
    opened = Signal(Response)
    failed = Signal(str)

    def __init__(self, forms: dict[str, Rows], memory: LayoutMemory | None = None) -> None:
        """`forms` are the layouts on offer. Each keeps what was typed into it."""
        super().__init__()
        self._forms = forms
        self._memory = memory or LayoutMemory()
        self._roles: dict[str, Layout] = {}
        self.wants_targets = False
        """Whether to take a Verifit file's targets, and not what it measured."""
        self.file: Path | None = None
        titles = {measure.title: name for name, measure in MEASURES.items()}
        self.kinds = choice("The values are", {"Choose…": None, **titles})
        self.layouts = choice("Layout", dict.fromkeys(forms))
        self.layouts.setMinimumContentsLength(max(map(len, forms)))
        self.grid = TypingGrid("Values in dB")
        self.grid.horizontalHeader().setMinimumSectionSize(48)
        self.grid.headings = 1
        self.grid.setMinimumHeight(Table.ROW_HEIGHT * 8 + 4)
        self.tools = row(
            self.layouts,
            None,
            button("&Paste", lambda: self.paste(QApplication.clipboard().text())),
            button("&Open a file…", self._ask_file),
            button("Co&lumns…", self.edit_roles),
        )
        self.questions = form({"The &values are": self.kinds, "Layout": self.tools})
        self.setLayout(column(self.questions, self.grid))

        self.kinds.currentIndexChanged.connect(self.changed)
        self.layouts.currentTextChanged.connect(self._show_form)
        self.grid.edited.connect(self._edited)
        self.grid.pasted.connect(self.paste)
        self._show_form()

    @property
    def kind(self) -> MeasureName | None:
        kind: MeasureName | None = self.kinds.currentData()
        return kind

    @property
    def rows(self) -> Rows:
        return self._forms[self.layouts.currentText()]

    @property
    def roles(self) -> Layout:
        """What the clinician has said of the rows and columns."""
        return self._roles.get(self.layouts.currentText(), {})

    @property
    def is_empty(self) -> bool:
        return not any(any(texts[1:]) for texts in self.rows[1:])

    @property
    def shows_file(self) -> bool:
        return self.layouts.currentText() == _OPENED

    def set_kind(self, kind: MeasureName) -> None:
        self.kinds.setCurrentIndex(self.kinds.findData(kind))

    def paste(self, text: str) -> None:
        """A table with its headings gets a layout of its own; bare values go in at the cursor."""
        try:
            rows = _of_usable_size(split_rows(text.strip("\r\n")))
            if _has_headings(rows):
                self._add_form(_PASTED, rows)
            else:
                self._paste_values(rows)
        except InputError as error:
            self.failed.emit(str(error))

    def open_file(self, path: Path) -> None:
        try:
            response = read_response(path, self.wants_targets)
            self._add_form(_OPENED, _of_usable_size(response.rows))
        except InputError as error:
            self.failed.emit(str(error))
            return
        self.file = path
        if response.measure:
            self.set_kind(response.measure)
        self.opened.emit(response)

    def edit_roles(self) -> RoleEditor:
        """For headings that pairfit does not understand. Each change applies at once."""
        self.grid.finish_typing()
        dialog, editor = QDialog(self), RoleEditor("targets")

        def apply(roles: Layout) -> None:
            self._roles[self.layouts.currentText()] = roles
            editor.show_tables([roles_table.Table(self.rows, "targets", roles)])
            self.changed.emit()

        apply(self.roles)
        editor.changed.connect(apply)
        layout = column(editor, row(None, button("Close", dialog.accept, "primary")))
        layout.setContentsMargins(12, 12, 12, 12)
        dialog.setLayout(layout)
        dialog.setWindowTitle("What each row and column holds")
        dialog.resize(self.width(), 480)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        return editor

    def remember_roles(self) -> None:
        if self.roles:
            self._memory.remember([roles_table.Table(self.rows, "targets", self.roles)])

    def _ask_file(self) -> None:
        if path := ask_file(self, "A Verifit 2 session, or a table", FILES):
            self.open_file(path)

    def _add_form(self, name: str, rows: Rows) -> None:
        self._forms[name], self._roles[name] = rows, {}
        # Last time's roles are out of sight here, so they serve only a table that needs them.
        if not _is_readable(rows):
            self._roles[name] = self._memory.recall([roles_table.Table(rows, "targets")])
        with QSignalBlocker(self.layouts):
            if self.layouts.findText(name) < 0:
                self.layouts.addItem(name)
            self.layouts.setCurrentText(name)
        self._show_form()

    def _paste_values(self, rows: Rows) -> None:
        top, left = self.grid.currentRow(), self.grid.currentColumn()
        if top + len(rows) > self.grid.rowCount() or left + len(rows[0]) > self.grid.columnCount():
            raise InputError("Those values do not fit here. Copy them with their headings.")
        with QSignalBlocker(self.grid):
            for down, texts in enumerate(rows):
                for across, text in enumerate(texts):
                    self.grid.cell(top + down, left + across).setText(text)
        self._edited()

    def _show_form(self) -> None:
        rows = self.rows
        self.grid.set_rows(rows)
        self.grid.setHorizontalHeaderLabels([cell_name(0, at)[:-1] for at in range(len(rows[0]))])
        self.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.grid.setColumnWidth(0, 120)
        with QSignalBlocker(self.grid):
            for at in {(0, c) for c in range(len(rows[0]))} | {(r, 0) for r in range(len(rows))}:
                self.grid.cell(*at).setBackground(QColor(colours().tint))
        self.grid.setCurrentCell(min(1, len(rows) - 1), min(1, len(rows[0]) - 1))
        self._edited()

    def _edited(self) -> None:
        layout = self.layouts.currentText()
        self._forms[layout] = self.grid.rows()
        # Letters and row numbers serve only to find the cell that an error names.
        names_cells = layout in (_PASTED, _OPENED) or not (self.is_empty or _is_readable(self.rows))
        self.grid.horizontalHeader().setVisible(names_cells)
        self.grid.verticalHeader().setVisible(names_cells)
        self.changed.emit()


def _of_usable_size(rows: Rows) -> Rows:
    if not 0 < sum(map(len, rows)) <= MAX_CELLS:
        raise InputError(f"Use a table of up to {MAX_CELLS:,} cells.")
    return rows


def _is_readable(rows: Rows) -> bool:
    with suppress(InputError):
        return bool(read_targets(rows))
    return False


def _has_headings(rows: Rows) -> bool:
    if _is_readable(rows):
        return True
    numbers = [parse_number(text) for texts in rows for text in texts if not is_missing(text)]
    return any(number is None or number >= AUDIOMETRIC_HZ[0] for number in numbers)
