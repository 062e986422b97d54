"""Ask where an export goes, and have the worker write it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, QUrl, Signal
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QWidget

from pairfit.records.exports import FORMATS, export, file_name
from pairfit.records.exports.details import Details, stored_details
from pairfit.records.record import SessionRecord
from pairfit.records.report.particulars import not_recorded
from pairfit.session.background.learner import with_results
from pairfit.session.controller import Controller
from pairfit.session.steps import Result, result_of
from pairfit.wording import listed
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Message, Tone, button, holder, row
from pairfit_app.controls.pickers import ask_new_file
from pairfit_app.dialogs.clinic import ReportDetailsDialog

PAPERS = {"pdf": "the report", "handout": "the handout"}


class Exporter(QObject):
    saved = Signal()

    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent)
        self._parent = parent
        self._backend = backend
        self._path = Path()
        documents = QStandardPaths.StandardLocation.DocumentsLocation
        self._folder = Path(QStandardPaths.writableLocation(documents))
        self._held: dict[str, dict[str, Result]] = defaultdict(dict)
        """What the latest file holds, by format and session."""
        self._asked_about: set[str] = set()
        self._correct: Callable[[], None] = lambda: None
        self.together = QAction(
            "Include the client's other programs", parent, checkable=True, checked=True
        )
        self.message = Message()
        self._open = button(
            "&Open", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._path))
        )
        self.change_details = button("Change the details…", lambda: self._correct())
        layout = row(self.message, self.change_details, self._open)
        layout.setStretch(0, 1)
        self.outcome = holder(layout)
        self.outcome.hide()

    def clear(self) -> None:
        self.message.say("")
        self.outcome.hide()

    def held(self, format_id: str) -> list[Result]:
        """The results that have been saved in this format since pairfit opened."""
        return list(self._held[format_id].values())

    def show_outdated(self, record: SessionRecord) -> None:
        """In place of the last file's name, which is no longer offered."""
        self.clear()
        result = result_of(record)
        outdated = [
            name
            for format_id, name in PAPERS.items()
            if self._held[format_id].get(record.id, result) != result
        ]
        if outdated:
            self._say(f"This result has changed: save {listed(outdated)} again.", "warning")

    def export(self, format_id: str) -> None:
        self.clear()
        together = self.together.isChecked() and FORMATS[format_id].several

        def gather(controller: Controller) -> tuple[SessionRecord, list[SessionRecord], Details]:
            session, record = controller.session, controller.session.record
            records = session.programs() if together else [record]
            return record, records, stored_details(session.store, record.client)

        def write(record: SessionRecord, records: list[SessionRecord], details: Details) -> None:
            missing = not_recorded([record], details["clinic"], format_id)
            if missing and record.id not in self._asked_about:
                self._ask_details(record, format_id)
            else:
                self._write(format_id, record, records, details)

        self._backend.do(gather, lambda found: write(*found))

    def _ask_details(self, record: SessionRecord, format_id: str) -> None:
        def go_on() -> None:
            self._asked_about.add(record.id)
            self.export(format_id)

        dialog = ReportDetailsDialog(self._parent, self._backend)
        dialog.accepted.connect(go_on)
        dialog.open()

    def _write(
        self, format_id: str, record: SessionRecord, records: list[SessionRecord], details: Details
    ) -> None:
        kind = FORMATS[format_id]
        name = str(self._folder / file_name(records, format_id))
        if (chosen := ask_new_file(self._parent, kind.title, name)) is None:
            return
        path, replace = chosen
        write = partial(export, format_id=format_id, path=path, replace=replace, **details)
        programs = ", ".join(each.plan.program for each in records)

        def saved(_: None) -> None:
            self._path, self._folder = path, path.parent
            self._correct = partial(self._ask_details, record, format_id)
            self._held[format_id] |= {each.id: result_of(each) for each in records}
            # The clinician was taken from the last fitting, so a wrong one must be seen.
            named = f" Clinician: {record.clinician or 'not recorded'}."
            self._say(f"Saved {path} ({programs}).{named if kind.shows_names else ''}", done=True)
            self.change_details.setVisible(kind.shows_names)
            self.saved.emit()

        self._say(f"Writing {path.name}…")
        job = self._backend.worker.submit(with_results, write, records, kind.needs_forecast)
        self._backend.when_done(job, saved, partial(self._say, tone="error"))

    def _say(self, text: str, tone: Tone = "info", done: bool = False) -> None:
        self.message.say(text, tone)
        self._open.setVisible(done)
        self.change_details.hide()
        self.outcome.show()
