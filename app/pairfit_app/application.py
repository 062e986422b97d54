"""Start the application, and keep it safe whatever happens."""

import gc
import os
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from pairfit.errors import PairfitError, StoreError
from pairfit.playback.player import DevicePlayer, find_devices
from pairfit.records.database import DamagedStoreError, default_path
from pairfit.records.safekeeping.backups import check_and_back_up
from pairfit.records.safekeeping.transfer import has_vanished, only_copy, recover
from pairfit.records.store import Store
from pairfit.session.background.learner import warm_up
from pairfit.session.background.worker import Worker
from pairfit_app.backend import Backend
from pairfit_app.caretaker import OFFER, RECOVER, Caretaker
from pairfit_app.clinician import ClinicianWindow
from pairfit_app.controls.basics import confirm
from pairfit_app.controls.theme import apply_theme
from pairfit_app.menus import add_menus
from pairfit_app.rehearsal import rehearse
from pairfit_app.safeguard import Safeguard
from pairfit_assets import ASSETS

NO_DISPLAY = (
    "pairfit cannot open a window: there is no display, or Qt's system libraries are missing. "
    "`pairfit simulate` and the other commands work without one."
)
MOST_RESUMING_S = 0.5
"""The window waits so long for its client: painting it empty first would only delay that."""
VANISHED = "The records are gone or empty, but their automatic backups are still here."


def run(dark: bool | None = None, rehearsal: bool = False) -> int:
    qInstallMessageHandler(_qt_message)
    app = QApplication(["pairfit"])
    qInstallMessageHandler(None)
    app.setWindowIcon(QIcon(str(ASSETS / "icon.png")))
    apply_theme(app, dark)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with ExitStack() as stack:
        worker = Worker()
        stack.callback(worker.close)
        try:
            window = rehearse(worker) if rehearsal else open_clinic(stack, worker)
        except PairfitError as error:
            _tell(str(error))
            return 1
        Safeguard(window)
        keep_responsive()
        QTimer.singleShot(0, lambda: worker.submit(warm_up))
        return app.exec()


def keep_responsive() -> None:
    gc.freeze()  # A full collection of the libraries' objects would stall the window.
    sys.setswitchinterval(0.0005)  # A repaint waits for the controller's thread many times over.


def open_clinic(stack: ExitStack, worker: Worker) -> ClinicianWindow:
    """Show the window with the last session, or on first use with an example."""
    path = default_path()
    stack.enter_context(only_copy(path))
    note = ""
    if has_vanished(path) and confirm(None, VANISHED, "Bring them back"):
        note = recover(path)
    try:
        backend = _backend(stack, path, worker)
    except DamagedStoreError as error:
        if not confirm(None, f"{error}\n\n{OFFER}", RECOVER):
            raise
        note = recover(path)
        backend = _backend(stack, path, worker)
    window = ClinicianWindow(backend)
    add_menus(window)
    Caretaker(window)
    window.banner.say(note, "warning")
    backend.do(
        lambda controller: controller.resume(),
        lambda under_way: window.show_session() if under_way else None,
    )
    backend.wait(MOST_RESUMING_S)
    window.show()
    return window


def _backend(stack: ExitStack, path: Path, worker: Worker) -> Backend:
    with ExitStack() as opening:
        backend = Backend(opening.enter_context(Store(path)), DevicePlayer, worker, find_devices)
        stack.push(opening.pop_all())
    stack.callback(_last_backup, path)
    stack.callback(backend.close)
    return backend


def _last_backup(path: Path) -> None:
    """With the window gone nobody can be told of a fault, and the next start meets it again."""
    with suppress(StoreError):
        check_and_back_up(path)


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
    box = QMessageBox(QMessageBox.Icon.Critical, "pairfit", message)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


def _qt_message(kind: QtMsgType, _context: object, text: str) -> None:
    # Without a display, Qt aborts the process; this is the only chance to say why.
    fatal = kind == QtMsgType.QtFatalMsg
    print(NO_DISPLAY if fatal else text, file=sys.stderr, flush=True)
    if fatal:
        os._exit(1)
