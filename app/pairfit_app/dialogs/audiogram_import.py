"""Shows an audiogram as it was read, beside the file's own cells, before it is used."""

import datetime
from collections import defaultdict
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QListWidget, QSizePolicy, QWidget

from pairfit.errors import PairfitError
from pairfit.hearing.files import NO_TABLE, Contents, Found
from pairfit.hearing.formats.tabular.layouts import layout_json
from pairfit.hearing.formats.tabular.roles import Layout
from pairfit.hearing.points import points_of
from pairfit.saving import saving
from pairfit_app.audiogram.chart import AudiogramChart
from pairfit_app.audiogram.grid import AudiogramGrid
from pairfit_app.audiogram.role_editor import RoleEditor
from pairfit_app.backend import in_thread
from pairfit_app.controls.basics import Message, button, card, choice, column, label, row
from pairfit_app.controls.panel import FRAME
from pairfit_app.controls.pickers import ask_new_file
from pairfit_app.log import explain


class ImportDialog(QDialog):
    """Deleted when closed, and the file's names with it."""

    chosen = Signal(Found)
    laid_out = Signal(object)
    """The contents, with the roles by which the chosen audiogram was read."""
    _read = Signal(object)

    def __init__(self, contents: Contents, source: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import an audiogram")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._reading: Future[Contents] | None = None
        self._tests: list[Found] = []

        self.search, self.patients = QLineEdit(placeholderText="Name or number"), QListWidget()
        self.search.setAccessibleName("Find a client")
        self.patients.setAccessibleName("Clients")
        self.dates = choice("Date of the test", {})
        self.roles = RoleEditor("audiogram")
        self.chart, self.grid = AudiogramChart(), AudiogramGrid()
        self.grid.set_read_only(True)
        self.message, self.notes = Message(), Message()
        self.checked = QCheckBox("I have checked this; use it as shown")
        self.save = button("&Save layout…", self._save_layout)
        self.save.setToolTip("Save what each column holds, for the command line")
        self.use = button("&Use this audiogram", self.accept, "primary")
        self.use.setDefault(True)
        self._whose = label("", "heading")

        self._chooser = card("Client", self.search, self.patients)
        self._chooser.setFixedWidth(200)
        recalled = any(table.layout for table in contents.tables)
        hint = label(
            "These columns are read as you set them last time."
            if recalled
            else "Select a column or row to say what it holds. Grey cells are left out.",
            "muted",
        )
        cells = card("The file", hint, self.roles)
        heading = row(column(self._whose, label(source, "muted")), self.dates)
        heading.setStretch(0, 1)
        reading = card("", heading, self.chart, self.grid)
        reading.setMinimumWidth(510)
        self.chart.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        body = row(self._chooser, cells, reading)
        body.setStretch(1, 1)
        buttons = row(self.save, None, self.checked, button("Cancel", self.reject), self.use)
        layout = column(body, self.message, self.notes, buttons)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        cells.setVisible(bool(contents.tables))
        self.save.setVisible(bool(contents.tables))

        self.search.textChanged.connect(self._list_patients)
        self.patients.currentRowChanged.connect(self._list_dates)
        self.dates.currentIndexChanged.connect(self._show)
        self.checked.toggled.connect(self._enable)
        self.roles.changed.connect(self._read_again)
        self._read.connect(self._take_reading, Qt.ConnectionType.QueuedConnection)
        self._show_contents(contents)
        several = len(self._by_patient) > 1
        width = (1240 if contents.tables else 680) + (210 if several else 0)
        self.resize(QSize(width, 680).boundedTo(self.screen().availableSize() - FRAME))
        (self.search if several else self.use).setFocus()

    @property
    def found(self) -> Found | None:
        return self._tests[self.dates.currentIndex()] if self._tests else None

    def accept(self) -> None:
        if self.use.isEnabled() and self.found:
            self.laid_out.emit(self.contents)
            self.chosen.emit(replace(self.found, query=""))
            super().accept()

    def _read_again(self, layout: Layout) -> None:
        """A whole clinic's table takes seconds."""
        contents = self.contents
        self._reading = in_thread(lambda: contents.with_layout(layout))
        self._enable()

        def deliver(done: Future[Contents]) -> None:
            with suppress(RuntimeError):  # The dialog has closed.
                self._read.emit(done)

        self._reading.add_done_callback(deliver)

    def _take_reading(self, done: Future[Contents]) -> None:
        self._reading, was_shown = None, self.found
        self._show_contents(done.result())
        # The same rows stay chosen, whatever they are now called.
        same = [
            r for r in self.contents.results if was_shown and r.first_row == was_shown.first_row
        ]
        if same and same[0].label in self._listed:
            self.patients.setCurrentRow(self._listed.index(same[0].label))
            self.dates.setCurrentIndex(self._tests.index(same[0]))

    def _show_contents(self, contents: Contents) -> None:
        self.contents = contents
        self._by_patient: dict[str, list[Found]] = defaultdict(list)
        for result in contents.results:
            self._by_patient[result.label].append(result)
        if contents.tables:
            self.roles.show_tables(contents.tables)
        self._chooser.setVisible(len(self._by_patient) > 1)
        if len(self._by_patient) < 2:
            self.search.clear()
        self._list_patients()

    def _list_patients(self) -> None:
        """With several to choose from, none is chosen for the user."""
        words = self.search.text().casefold().split()
        self._listed = [n for n in self._by_patient if all(w in n.casefold() for w in words)]
        self.patients.setCurrentRow(-1)
        self.patients.clear()
        self.patients.addItems([name or "Unnamed" for name in self._listed])
        if len(self._listed) == 1:
            self.patients.setCurrentRow(0)
        else:
            self._list_dates(-1)

    def _list_dates(self, patient: int) -> None:
        self._tests = []
        self.dates.clear()
        tests = self._by_patient[self._listed[patient]] if patient >= 0 else []
        self._tests = sorted(tests, key=lambda test: test.date or datetime.date.min, reverse=True)
        self.dates.addItems([_when(test, tests) for test in self._tests])
        self.dates.setVisible(len(tests) > 1 or any(test.date for test in tests))
        self._show()

    def _show(self) -> None:
        found = self.found
        result = found.result if found else "" if self._by_patient else NO_TABLE
        unchosen = "Choose a client" if self._by_patient else "No audiogram yet"
        self._whose.setText((found.label or "Audiogram") if found else unchosen)
        points = [] if isinstance(result, str) else points_of(result)
        self.grid.show_points(points)
        self.chart.show_points(points, self.grid.frequencies_hz)
        query = found.query if found else ""
        self.message.say(query or (result if isinstance(result, str) else ""), "error")
        self.notes.say(" ".join(found.notes) if found else None)
        self.checked.setChecked(False)
        self.checked.setVisible(bool(query))
        if found and found.first_row:
            self.roles.show_row(*found.first_row, self.message.text())
        self._enable()

    def _enable(self) -> None:
        """Nothing can be changed or used while the roles on screen are out of date."""
        found, is_current = self.found, self._reading is None
        is_read = found is not None and not isinstance(found.result, str)
        is_answered = found is not None and (not found.query or self.checked.isChecked())
        self.use.setEnabled(is_current and is_read and is_answered)
        self.save.setEnabled(is_current and any(table.layout for table in self.contents.tables))
        self.roles.blockSignals(not is_current)

    def _save_layout(self) -> None:
        if chosen := ask_new_file(self, "Save the layout", "layout.json"):
            path, agreed = chosen
            try:
                with saving(path, replace=agreed) as draft:
                    draft.write_bytes(layout_json(self.contents.tables[0].layout))
            except (PairfitError, OSError) as error:
                self.notes.say(explain(error), "error")
            else:
                self.notes.say(f"Saved {path.name}.")


def _when(test: Found, among: list[Found]) -> str:
    """Tests of one date are told apart by their rows."""
    day = str(test.date or "No date")
    if test.first_row and sum(other.date == test.date for other in among) > 1:
        return f"{day}, row {test.first_row[1] + 1}"
    return day
