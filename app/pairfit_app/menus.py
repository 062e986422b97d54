"""The menus of the clinician's window."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from pairfit.records.exports import read_sessions
from pairfit.records.record import SessionRecord
from pairfit.session.controller import Controller
from pairfit_app.caretaker import offer_recovery
from pairfit_app.clinician import ClinicianWindow
from pairfit_app.controls.basics import confirm
from pairfit_app.controls.pickers import ask_file, ask_new_file
from pairfit_app.dialogs.clinic import ClinicDialog
from pairfit_app.dialogs.records import RecordsDialog
from pairfit_app.dialogs.study import StudyDialog
from pairfit_app.protocols.manager import ProtocolsDialog
from pairfit_app.rehearsal import rehearse


def add_menus(window: ClinicianWindow) -> None:
    records = window.menuBar().addMenu("&File")
    _add(records, "&New client", "Ctrl+N", window.new_client)
    _add(records, "&Records…", "Ctrl+O", lambda: _show_records(window))
    records.addSeparator()
    _add(records, "&Import a session…", "", lambda: _import(window))
    _add(records, "&Back up the records…", "", lambda: _back_up(window))
    _add(records, "R&estore from a backup…", "", lambda: _restore(window))
    _add(records, "Re&cover the records…", "", lambda: offer_recovery(window))
    records.addSeparator()
    _add(records, "&Quit", "Ctrl+Q", window.close)
    tools = window.menuBar().addMenu("&Tools")
    _add(tools, "Client's &window", "Ctrl+E", window.show_listener)
    _add(tools, "Language and &booth…", "Ctrl+B", window.set_up_listener)
    _add(tools, "&Listen and adjust…", "Ctrl+L", window.listen_live)
    _add(tools, "Measure &discomfort…", "", window.measure_discomfort)
    _add(tools, "Withdraw &Too loud…", "", lambda: _withdraw_too_loud(window))
    tools.addSeparator()
    _add(tools, "&Clinic and clinician…", "", lambda: ClinicDialog(window, window.backend).open())
    _add(tools, "&Protocols…", "", lambda: ProtocolsDialog(window, window.backend).open())
    _add(tools, "&Study summary…", "", lambda: StudyDialog(window, window.backend).open())
    _add(
        tools,
        "&Rehearse with a simulated listener",
        "",
        lambda: rehearse(window.backend.worker, window),
    )
    guide = window.menuBar().addMenu("&Help")
    _add(guide, "Help with &this step", "F1", window.show_help)
    _add(guide, "When something goes &wrong", "", lambda: window.show_help("guide/problems.md"))
    _add(guide, "&Manual", "", lambda: window.show_help("README.md"))
    guide.addSeparator()
    _add(guide, "&About pairfit", "", lambda: _about(window))


def _add(menu: QMenu, text: str, keys: str, act: Callable[[], object]) -> None:
    menu.addAction(text, QKeySequence(keys), lambda: act())


def _show_records(window: ClinicianWindow) -> None:
    if window.client.may_discard():
        dialog = RecordsDialog(window, window.backend)
        dialog.opened.connect(window.show_session)
        dialog.returned.connect(window.return_visit)
        dialog.audiogram_chosen.connect(window.client.load_audiogram)
        dialog.open()


def _import(window: ClinicianWindow) -> None:
    def read(controller: Controller, path: Path) -> tuple[list[SessionRecord], set[str]]:
        found = read_sessions(path)
        return found, controller.clinic.known_clients(found)

    def take(found: list[SessionRecord], known: set[str]) -> None:
        question = f"{', '.join(sorted(known))} is already in the records. Is this the same person?"
        if not known or confirm(window, question, "Add to their record"):
            window.backend.do(
                lambda controller: controller.change_records(
                    lambda clinic: clinic.import_sessions(found)
                ),
                lambda added: window.message.say(
                    f"Sessions added or extended: {added}. Find them under File, Records."
                ),
            )

    if path := ask_file(window, "Import a session", "Sessions (*.json)"):
        window.backend.do(lambda controller: read(controller, path), lambda result: take(*result))


def _back_up(window: ClinicianWindow) -> None:
    def write(controller: Controller, path: Path, replace: bool) -> str:
        controller.back_up(path, replace)
        return f"Backed up to {path}. It holds clients' names: keep it safe."

    if chosen := ask_new_file(window, "Backup", f"pairfit-backup-{date.today()}.sqlite"):
        window.backend.do(lambda controller: write(controller, *chosen), window.message.say)


def _restore(window: ClinicianWindow) -> None:
    if path := ask_file(window, "Restore from a backup", "Backups (*.sqlite)"):
        window.message.say("Restoring…")
        window.backend.do(
            lambda controller: str(controller.change_records(lambda clinic: clinic.restore(path))),
            window.message.say,
        )


def _withdraw_too_loud(window: ClinicianWindow) -> None:
    question = "Withdraw the last press of Too loud? Sound as loud as that can then play again."
    if confirm(window, question, "It was pressed by mistake"):
        window.backend.do(lambda controller: controller.withdraw_too_loud())


def _about(window: ClinicianWindow) -> None:
    from pairfit_app.help.about import AboutDialog

    AboutDialog(window, window.backend).open()
