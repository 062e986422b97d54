"""This computer's protocols: add, copy, lock and remove them, and see who has done what."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from pairfit.protocols import Library, Protocol, read_protocol, write_protocol
from pairfit.protocols.protocol import BUILT_IN
from pairfit.protocols.recordings import fingerprint, portable_name
from pairfit.records.study.roster import Roster
from pairfit.session.background.studies import stored_roster
from pairfit.session.controller import Controller
from pairfit.session.planning.duration import Summary
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, card, column, confirm, label, named, row
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.pickers import ask_file, ask_new_file
from pairfit_app.controls.rows import Rows
from pairfit_app.protocols.facts import Facts

LIST_WIDTH = 230


def title_of(protocol: Protocol) -> str:
    return f"{protocol.name} (locked)" if protocol.locked else protocol.name


class ProtocolsDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Protocols")
        self._protocols: list[Protocol] = []
        self._roster = Roster()
        self.list = named(QListWidget(), "Protocols")
        self.list.setFixedWidth(LIST_WIDTH)
        self.list.setSpacing(3)
        self.list.currentRowChanged.connect(self._show_chosen)
        self._about, self._count = label(), label("", "heading")
        self.facts = Facts("Length", "Adjusts", "Checks", "Evidence", "Fingerprint")
        self.table = Rows("Who has done what")
        self.table.setSelectionMode(Rows.SelectionMode.SingleSelection)
        self.table.selection_changed.connect(self._show_departures)
        self.departures = label()
        self.add = button("&Add from a file…", self._add)
        self.copy = button("&Save to a file…", self._copy)
        self.lock = button("&Lock…", self._lock)
        self.remove = button("&Remove…", self._remove)
        chosen = column(card("", self._about, self.facts), self._count, self.table, self.departures)
        chosen.setStretch(2, 1)
        sides = row(self.list, chosen)
        close = button("Close", self.accept)
        self.lay_out(sides, buttons=row(self.add, self.copy, self.lock, self.remove, None, close))
        self.resize(1000, 580)
        self._change(lambda library: library.usual.name)

    @property
    def _chosen(self) -> Protocol:
        return self._protocols[self.list.currentRow()]

    def _change(self, job: Callable[[Library], str]) -> None:
        """The job gives the name of the protocol to show after it."""

        def change(controller: Controller) -> tuple[str, list[Protocol]]:
            name = job(controller.clinic.library)
            controller.renew_protocol()
            return name, controller.clinic.library.protocols

        self.do(change, lambda found: self._list(*found))

    def _list(self, name: str, protocols: list[Protocol]) -> None:
        self.message.say("")
        self.list.clear()
        self._protocols = protocols
        self.list.addItems(list(map(title_of, protocols)))
        self.list.setCurrentRow([each.name for each in protocols].index(name))

    def _show_chosen(self, at: int) -> None:
        if at < 0:
            return
        protocol = self._protocols[at]
        self.lock.setEnabled(protocol not in BUILT_IN and not protocol.locked)
        self.remove.setEnabled(protocol not in BUILT_IN)
        self._describe(protocol)
        self._show_roster(Roster())
        self._count.setText("Reading the sessions…")

        def read(path: Path | None) -> None:
            self.when_done(self.backend.worker.submit(stored_roster, path, protocol.name), show)

        def show(roster: Roster) -> None:
            if self._chosen is protocol:
                self._show_roster(roster)

        self.do(lambda controller: controller.clinic.path, read)

    def _describe(self, protocol: Protocol) -> None:
        summary = Summary.of(protocol, self.backend.view.listener.has_cues)
        self._about.setText(protocol.description or protocol.name)
        self.facts.say(
            f"{summary.pairs}. About {summary.minutes} min in all, without breaks",
            summary.adjusts,
            summary.checks or "none",
            summary.evidence,
            f"“{fingerprint(protocol)}” on every computer that has this very protocol",
        )

    def _show_roster(self, roster: Roster) -> None:
        self._roster = roster
        header, *rows = roster.table
        self._count.setText(str(roster))
        self.table.fill(header, rows)
        has_departures = any(each.departures for each in roster.lines)
        hint = "Choose a row to read where it departs from the protocol."
        self.departures.setText(hint if has_departures else "")

    def _show_departures(self) -> None:
        if selected := self.table.selected:
            line = self._roster.lines[selected[0]]
            found = " ".join(line.departures) or "No departure."
            self.departures.setText(f"{line.cells[0]}. {found}")

    def _add(self) -> None:
        def read(controller: Controller, path: Path) -> tuple[Protocol, bool]:
            controller.pause()  # Reading many recordings would hold up the next pair.
            protocol = read_protocol(path)
            return protocol, controller.clinic.library.would_replace(protocol)

        def add(protocol: Protocol, replaces: bool) -> None:
            if not replaces or confirm(self, f"Replace the protocol “{protocol.name}”?", "Replace"):
                self._change(lambda library: library.add(protocol, replace=replaces).name)
            else:
                self.message.say("")

        if path := ask_file(self, "Add a protocol", "Protocols (*.toml)"):
            self.message.say("Reading…")
            self.do(lambda controller: read(controller, path), lambda found: add(*found))

    def _copy(self) -> None:
        protocol = self._chosen

        def write(controller: Controller, path: Path, replace: bool) -> str:
            controller.pause()
            write_protocol(protocol, path, replace=replace)
            return f"Saved {path}. Any recordings of its own are in a folder beside it: move both."

        if chosen := ask_new_file(self, "Protocol", f"{portable_name(protocol.name)}.toml"):
            self.do(lambda controller: write(controller, *chosen), self.message.say)

    def _lock(self) -> None:
        name = self._chosen.name
        question = f"Lock “{name}” for good? Its sessions can then change nothing but lower levels."
        if confirm(self, question, "Lock"):
            self._change(lambda library: library.lock(name).name)

    def _remove(self) -> None:
        name = self._chosen.name

        def remove(library: Library) -> str:
            library.remove(name)
            return library.usual.name

        if confirm(self, f"Remove “{name}”? Its sessions stay, and can be resumed.", "Remove"):
            self._change(remove)
