"""Enter an audiogram by clicking, typing, pasting or dropping a file."""

import datetime
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QRadioButton, QWidget

from pairfit.errors import InputError
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.files import Contents, Found, parse_contents, read_contents
from pairfit.hearing.points import Kind, Reading, assemble, parse_reading, points_of
from pairfit.records.report.particulars import audiogram_date
from pairfit.units import Ear
from pairfit_app.audiogram.chart import AudiogramChart
from pairfit_app.audiogram.grid import AudiogramGrid
from pairfit_app.audiogram.layout_memory import LayoutMemory
from pairfit_app.backend import in_thread
from pairfit_app.controls.basics import (
    DATE_HINT,
    Message,
    choice,
    column,
    holder,
    label,
    named,
    row,
)
from pairfit_app.controls.lazy import take_turn
from pairfit_app.dialogs.audiogram_import import ImportDialog

_MARKS: dict[str, tuple[Kind, bool]] = {
    "Threshold": ("air", True),
    "No response": ("air", False),
    "Bone": ("bone", True),
    "Discomfort": ("discomfort", True),
}


class AudiogramEditor(QWidget):
    changed = Signal()
    """The user changed a level. `set_audiogram` does not emit it."""
    _read = Signal(object, str)

    def __init__(self, layouts: LayoutMemory | None = None) -> None:
        super().__init__()
        self.offer: Callable[[Found], object] = self.use
        """Gets each audiogram that is imported. A form can ask first whose it is."""
        self.date = named(QLineEdit(placeholderText=DATE_HINT), "Date of the audiogram")
        self.date.setFixedWidth(110)
        self.layouts = layouts or LayoutMemory()
        self.chart, self.grid, self.message = AudiogramChart(), AudiogramGrid(), Message()
        self.right_ear, self.left_ear = QRadioButton("Right"), QRadioButton("Left")
        self.right_ear.setChecked(True)
        self.mark = choice("What a click marks", dict.fromkeys(_MARKS))
        self.more_rows: dict[Kind, QCheckBox] = {
            "bone": QCheckBox("Bone"),
            "discomfort": QCheckBox("Discomfort (UCL)"),
        }
        for kind, box in self.more_rows.items():
            box.setAccessibleName(f"Show rows for {kind}")
            box.clicked.connect(self._show_rows)
        marks = (
            label("Click to mark", "muted", wrap=False),
            self.right_ear,
            self.left_ear,
            self.mark,
        )
        tools = holder(row(*marks, None, label("Tested on", "muted", wrap=False), self.date))
        hint = label("Type dB HL or NR, paste, or drop a file.", "muted", wrap=False)
        options = holder(row(hint, None, *self.more_rows.values()))
        self.setLayout(column(tools, self.chart, self.grid, options, self.message))
        self.setAccessibleName("Audiogram")
        self.setAcceptDrops(True)
        self.chart.clicked.connect(self._place)
        self.grid.edited.connect(self._edited)
        self.grid.pasted.connect(self.paste)
        self._read.connect(self._offer, Qt.ConnectionType.QueuedConnection)

    @property
    def tested_on(self) -> datetime.date | None:
        return audiogram_date(self.date.text())

    def audiogram(self) -> Audiogram:
        self.grid.finish_typing()
        points, faults = self.grid.read()
        if faults:
            raise InputError(faults[0])
        if not points:
            raise InputError("Enter the audiogram first.")
        return assemble(points)

    def set_audiogram(
        self, audiogram: Audiogram | None, tested_on: datetime.date | None = None
    ) -> None:
        self.date.setText(str(tested_on or ""))
        self.grid.show_points(points_of(audiogram) if audiogram else [])
        self._redraw()

    def import_file(self, path: Path | str) -> None:
        """Show the file's audiogram and ask before using it, or say why it cannot be read."""
        self._import(lambda: read_contents(path), Path(path).name)

    def paste(self, text: str) -> None:
        """One level goes into the current cell. More need headings, so that none is misplaced."""
        if parse_reading(text) and (item := self.grid.currentItem()):
            item.setText(text.strip())
        else:
            self._import(lambda: parse_contents(text), "Pasted text")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste(QApplication.clipboard().text())
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _one_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _one_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.import_file(path)

    def _import(self, read: Callable[[], Contents], source: str) -> None:
        self.message.say(f"{source}: reading…")
        # A whole clinic's export takes seconds.
        reading = in_thread(lambda: self._with_recalled_roles(read()))
        reading.add_done_callback(lambda done: self._read.emit(done.result, source))

    def _with_recalled_roles(self, contents: Contents) -> Contents:
        layout = self.layouts.recall(contents.tables)
        return contents.with_layout(layout) if layout else contents

    def _offer(self, read: Callable[[], Contents], source: str) -> None:
        """A table is always shown, since other roles may make it readable."""
        try:
            contents = read()
            if not any(len(table.rows[0]) > 1 for table in contents.tables):
                results = contents.require_results()
                if len(results) == 1 and isinstance(results[0].result, str):
                    raise InputError(results[0].result)
        except InputError as error:
            self.message.say(f"{source}: {error}", "error")
            return
        self._redraw()
        dialog = ImportDialog(contents, source, self)
        dialog.laid_out.connect(self._remember)
        dialog.chosen.connect(self._hand_over)
        take_turn(dialog, dialog.open)  # Building and showing it at once would stall the window.

    def _remember(self, contents: Contents) -> None:
        self.layouts.remember(contents.tables)

    def _hand_over(self, chosen: Found) -> None:
        self.offer(chosen)

    def use(self, chosen: Found) -> None:
        self.set_audiogram(chosen.audiogram, chosen.date)
        self.changed.emit()

    def start_typing(self, kind: Kind = "air") -> None:
        self.grid.show_kinds({*self.grid.kinds, kind})
        self._redraw()
        self.grid.setCurrentItem(self.grid.cell_for("right", kind, self.grid.frequencies_hz[0]))
        self.grid.setFocus()

    def _place(self, frequency_hz: int, level_db_hl: int) -> None:
        """A second click on a mark removes it."""
        self.grid.finish_typing()
        kind, responded = _MARKS[self.mark.currentText()]
        ear: Ear = "right" if self.right_ear.isChecked() else "left"
        item, text = (
            self.grid.cell_for(ear, kind, frequency_hz),
            str(Reading(level_db_hl, responded)),
        )
        item.setText("" if item.text() == text else text)
        self.grid.setCurrentItem(item)
        self.grid.setFocus()

    def _edited(self) -> None:
        if not self.date.isModified():
            self.date.clear()  # It came with the levels that were there.
        self.grid.show_kinds(self.grid.kinds)
        self._redraw()
        self.changed.emit()

    def _show_rows(self) -> None:
        self.grid.show_kinds({kind for kind, box in self.more_rows.items() if box.isChecked()})
        self._redraw()

    def _redraw(self) -> None:
        points, faults = self.grid.read()
        self.chart.show_points(points, self.grid.frequencies_hz)
        self.message.say(faults[0] if faults else None, "error")
        for kind, box in self.more_rows.items():
            box.setChecked(kind in self.grid.kinds)
            box.setEnabled(all(point.kind != kind for point in points))


def _one_file(data: QMimeData) -> str:
    return data.urls()[0].toLocalFile() if len(data.urls()) == 1 else ""
