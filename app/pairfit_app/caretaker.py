"""Check and back up the records out of sight, and offer a way back when they are damaged."""

from PySide6.QtCore import QObject, QTimer

from pairfit.session.view import View
from pairfit_app.backend import in_thread
from pairfit_app.clinician import ClinicianWindow
from pairfit_app.controls.basics import confirm

FIRST_CHECK_MS = 1000
"""The window is drawn first."""
BACKUP_EVERY_MS = 15 * 60 * 1000

DAMAGED = "The records are damaged."
RECOVER = "Set aside and recover"
OFFER = "Set the file aside, and make new records from what it and the automatic backups hold?"


class Caretaker(QObject):
    def __init__(self, window: ClinicianWindow) -> None:
        super().__init__(window)
        self._window = window
        self._was_damaged = False
        window.backend.changed.connect(self._show)
        timer = QTimer(self, interval=BACKUP_EVERY_MS)
        timer.timeout.connect(self._look_after)
        timer.start()
        QTimer.singleShot(FIRST_CHECK_MS, self, self._look_after)

    def _look_after(self) -> None:
        backend = self._window.backend
        backend.do(
            lambda controller: backend.when_done(
                in_thread(controller.clinic.check_and_back_up), lambda _: None, self._warn
            )
        )

    def _warn(self, message: str) -> None:
        self._window.message.say(f"No automatic backup could be made. {message}", "warning")

    def _show(self, view: View) -> None:
        is_news, self._was_damaged = view.is_damaged and not self._was_damaged, view.is_damaged
        if is_news:
            _say_damaged(self._window, DAMAGED)
            QTimer.singleShot(0, self, lambda: offer_recovery(self._window))


def offer_recovery(window: ClinicianWindow) -> None:
    damaged = f"{DAMAGED} " if window.backend.view.is_damaged else ""
    if confirm(window, damaged + OFFER, RECOVER):
        window.damage.say(None)
        window.banner.say("Recovering the records…")
        window.backend.do(
            lambda controller: controller.recover_records(),
            lambda note: window.banner.say(note, "warning"),
            lambda text: _say_damaged(window, text),
        )


def _say_damaged(window: ClinicianWindow, text: str) -> None:
    window.banner.say(None)
    window.damage.say(text, ("Recover the records…", lambda: offer_recovery(window)))
