"""Find a client, and open, compare, build on or correct their sessions."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QMenu, QPushButton, QWidget

from pairfit.hearing.audiogram import Audiogram
from pairfit.records.advice.sentences import headline
from pairfit.records.record import SessionRecord
from pairfit.records.store import MOST_CLIENTS_LISTED, Client, SessionSummary
from pairfit.records.study.roster import is_searched
from pairfit.session.clinic import Clinic, History
from pairfit.session.controller import Controller
from pairfit.wording import capitalised
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, card, column, confirm, label, named, row
from pairfit_app.controls.notes import Notes
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.rows import Rows
from pairfit_app.dialogs.comparison import ComparisonDialog
from pairfit_app.dialogs.whose import MoveDialog

HEADER = ("Date", "Program", "Return visit", "Pairs", "Advice")


def _cells(session: SessionSummary, record: SessionRecord | None = None) -> tuple[str, ...]:
    """Until the record has been read, only what its summary holds."""
    visit, pairs, advice = "", str(session.pairs), ""
    if record:
        if record.plan.follows:
            visit = capitalised(record.plan.search.complaint or "yes")
        if session.pairs and record.is_learned and not is_searched(record):
            pairs += " so far"
        if session.pairs or record.by_hand:
            advice = headline(record) if record.is_learned else "Open it to work this out"
    return f"{session.started_at:%Y-%m-%d %H:%M}", session.program, visit, pairs, advice


def _corrections(
    what: str, move: Callable[[], object], delete: Callable[[], object]
) -> QPushButton:
    widget = named(QPushButton("Correct   ", autoDefault=False), f"Correct the {what}")
    menu = QMenu(widget)
    menu.addAction(f"&Move the {what} to another client…", move)
    menu.addAction(f"&Delete the {what}…", delete)
    widget.setMenu(menu)
    return widget


class RecordsDialog(Dialog):
    opened = Signal()
    returned = Signal(str)
    """The id of the session that a return visit follows."""
    audiogram_chosen = Signal(object, object, object)
    """The client, the date and the audiogram."""

    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Records")
        self._clients: list[Client] = []
        self._history = History()
        self.search = named(QLineEdit(placeholderText="Search by code or name"), "Search")
        self.clients = named(QListWidget(), "Clients")
        self._count = label("", "muted")
        self.sessions = Rows("Sessions")
        self.audiograms = named(QListWidget(), "Audiograms")
        self.notes = Notes(backend, "Notes on this client")
        for widget in (self.audiograms, self.notes):
            widget.setMaximumHeight(80)
        self.open_session = button("&Open", self._open, "primary")
        self.follow = button("Re&peat", self._follow)
        self.follow.setToolTip("Start a new session like this one, which can build on its answers")
        self.return_visit = button("&Return visit…", self._return_visit)
        self.compare = button("&Compare two", self._compare)
        self.use = button("&Fit from this audiogram", self._use_audiogram)
        self.delete = button("&Delete client…", self._delete)
        self.correct_session = _corrections("session", self._move_session, self._delete_session)
        self.correct_audiogram = _corrections(
            "audiogram",
            lambda: self._with_audiogram(self._move_audiogram),
            lambda: self._with_audiogram(self._delete_audiogram),
        )
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self.sessions.setFocus)
        self.clients.currentRowChanged.connect(self._choose)
        self.sessions.came_into_sight.connect(self._read)
        self.sessions.selection_changed.connect(self._enable)
        self.sessions.activated.connect(self._open)
        details = column(
            card(
                "",
                row(label("Sessions", "heading"), None, self.correct_session),
                self.sessions,
                row(self.compare, self.follow, self.return_visit, None, self.open_session),
            ),
            row(
                card("Audiograms", self.audiograms, row(self.correct_audiogram, None, self.use)),
                card("Notes", self.notes, None),
            ),
        )
        details.setStretch(0, 1)
        body = row(column(self.search, self.clients, self._count), details)
        body.setStretch(0, 1)
        body.setStretch(1, 4)
        self.lay_out(body, buttons=row(self.delete, None, button("Close", self.reject)))
        self.resize(1180, 560)
        self._search()

    def _search(self) -> None:
        text = self.search.text()
        self.do(lambda controller: controller.clinic.clients(text), self._list)

    def _list(self, clients: list[Client]) -> None:
        shown = self._history.client
        self.clients.clear()
        self._clients = clients
        self.clients.addItems([f"{client.code}   {client.name}".strip() for client in clients])
        full = len(clients) == MOST_CLIENTS_LISTED
        self._count.setText(
            "The most recent. Search for others." if full else f"{len(clients)} found"
        )
        codes = [client.code for client in clients]
        self.clients.setCurrentRow(codes.index(shown.code) if shown and shown.code in codes else 0)
        if not clients:
            self._choose(-1)

    def _choose(self, at: int) -> None:
        self._show(History())
        if at >= 0:
            code = self._clients[at].code
            self.do(lambda controller: controller.clinic.history(code), self._show)

    def _show(self, history: History) -> None:
        self.audiograms.clear()
        self._history, client = history, history.client
        self.sessions.fill(HEADER, list(map(_cells, history.sessions)))
        self.sessions.selectRow(0)
        self.audiograms.addItems([str(day) for day, _ in history.audiograms])
        self.audiograms.setCurrentRow(0)
        if client:
            self.notes.edit(
                client.notes,
                lambda controller, text: controller.clinic.save_client_notes(client, text),
            )
        else:
            self.notes.edit("", None)
        self._enable()

    def _read(self, at: int) -> None:
        """The advice takes the whole record, so only the sessions in sight are read."""
        history = self._history
        session = history.sessions[at]

        def read(controller: Controller) -> tuple[str, ...] | None:
            if history is not self._history:  # Another client has been chosen since.
                return None
            return _cells(session, controller.clinic.session(session.id))

        def show(cells: tuple[str, ...] | None) -> None:
            if cells and history is self._history:
                self.sessions.set_row(at, cells)

        self.do(read, show)

    @property
    def _selected(self) -> list[str]:
        return [self._history.sessions[at].id for at in self.sessions.selected]

    def _enable(self) -> None:
        count = len(self.sessions.selected)
        self.open_session.setEnabled(count == 1)
        self.follow.setEnabled(count == 1)
        self.return_visit.setEnabled(count == 1)
        self.correct_session.setEnabled(count == 1)
        self.correct_audiogram.setEnabled(bool(self._history.audiograms))
        self.compare.setEnabled(len(self._history.sessions) > 1)
        self.use.setEnabled(bool(self._history.audiograms))
        self.delete.setEnabled(self._history.client is not None)

    def _open(self) -> None:
        if selected := self._selected:
            self._leave_for(lambda controller: controller.reopen(selected[0]))

    def _follow(self) -> None:
        session_id = self._selected[0]
        self._leave_for(lambda controller: controller.follow(session_id))

    def _return_visit(self) -> None:
        session_id = self._selected[0]
        self.accept()
        self.returned.emit(session_id)

    def _leave_for(self, job: Callable[[Controller], None]) -> None:
        def done(_: None) -> None:
            self.accept()
            self.opened.emit()

        self.do(job, done)

    def _use_audiogram(self) -> None:
        chosen = self._history.audiograms[self.audiograms.currentRow()]
        self.accept()
        self.audiogram_chosen.emit(self._history.client, *chosen)

    def _compare(self) -> None:
        sessions = self._history.sessions
        ids = [session.id for session in sessions] if len(sessions) == 2 else self._selected
        if len(ids) != 2:
            self.message.say("Select two sessions, holding Ctrl or Shift.")
            return
        self.do(
            lambda controller: controller.clinic.compare(*ids),
            lambda found: ComparisonDialog(self, self.backend, found).open(),
        )

    def _move_session(self) -> None:
        session = self._history.sessions[self.sessions.selected[0]]
        self._move(
            f"{session.client}'s session of {session.started_at:%Y-%m-%d %H:%M} and its audiogram",
            lambda clinic, code: clinic.move_session(session.id, code),
        )

    def _delete_session(self) -> None:
        session = self._history.sessions[self.sessions.selected[0]]
        self._remove(
            f"{session.client}'s session of {session.started_at:%Y-%m-%d %H:%M}, with its "
            f"{session.pairs} pairs",
            lambda clinic: clinic.delete_session(session.id),
        )

    def _with_audiogram(self, act: Callable[[str, str, Audiogram], None]) -> None:
        """`act` gets the chosen audiogram in words, its client's code, and the audiogram."""
        assert self._history.client
        code = self._history.client.code
        day, audiogram = self._history.audiograms[self.audiograms.currentRow()]

        def counted(sessions: int) -> None:
            fitted = f", with the sessions fitted to it ({sessions})" if sessions else ""
            act(f"{code}'s audiogram of {day}{fitted}", code, audiogram)

        self.do(lambda controller: len(controller.clinic.sessions_using(code, audiogram)), counted)

    def _move_audiogram(self, what: str, code: str, audiogram: Audiogram) -> None:
        self._move(what, lambda clinic, new_code: clinic.move_audiogram(code, audiogram, new_code))

    def _delete_audiogram(self, what: str, code: str, audiogram: Audiogram) -> None:
        self._remove(what, lambda clinic: clinic.delete_audiogram(code, audiogram))

    def _move(self, what: str, move: Callable[[Clinic, str], object]) -> None:
        dialog = MoveDialog(self, self.backend, f"{what}.", move)
        dialog.accepted.connect(self._search)
        dialog.open()

    def _remove(self, what: str, delete: Callable[[Clinic], object]) -> None:
        if confirm(self, f"Delete {what}? This cannot be undone.", "Delete for good"):
            self.do(lambda controller: controller.change_records(delete), lambda _: self._search())

    def _delete(self) -> None:
        client, sessions = self._history.client, self._history.sessions
        if client and confirm(
            self,
            f"Delete {client.code} for good, with all their audiograms, notes and sessions "
            f"({len(sessions)})? The automatic backups lose them too. "
            "Your own backups and exported files are not changed.",
            "Delete for good",
        ):
            self.notes.edit("", None)
            self.do(
                lambda controller: controller.delete_client(client.code), lambda _: self._search()
            )
