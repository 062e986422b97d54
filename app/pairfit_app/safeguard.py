"""Rules that hold whichever window, dialog or menu has the keyboard."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
)

from pairfit_app.backend import Backend
from pairfit_app.clinician import ClinicianWindow
from pairfit_app.listener.assigning import KeyCatcher
from pairfit_app.listener.keys import (
    assigned_button,
    button_of,
    is_on_pad,
    is_unlocked_digit,
    press,
)
from pairfit_app.log import explain

_KEY_EVENTS = {QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress, QEvent.Type.KeyRelease}


class Safeguard(QObject):
    """Esc, Too loud and any unexpected error stop the sound. A held key acts once.

    The listener's number pad and assigned buttons reach the session before any widget.
    """

    def __init__(self, window: ClinicianWindow) -> None:
        super().__init__(window)
        self._window, self._backend = window, window.backend
        self._released = (0, 0)
        sys.excepthook = lambda _kind, error, _trace: self._fail(error)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusWindowChanged.connect(self._watch)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() not in _KEY_EVENTS or not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyRelease:
            self._released = event.key(), event.timestamp()
            return False
        # X11 repeats as a release and a press at one instant, which Qt does not always notice.
        held = event.isAutoRepeat() or self._released == (event.key(), event.timestamp())
        button = self._listeners_button(event)
        if event.type() == QEvent.Type.KeyPress and not held:
            if button:
                press(self._backend, button)
            if event.key() == Qt.Key.Key_Escape:  # After Too loud, which needs the question open.
                for backend in _backends():
                    backend.stop()
            if event.key() == Qt.Key.Key_F1 and not button and _is_in_dialog():
                self._window.show_help()  # A dialog shuts the menus' keys out.
        if button or (held and not _may_repeat(event)):
            event.accept()  # Which also keeps it from a shortcut.
            return True
        return False

    def _listeners_button(self, event: QKeyEvent) -> str | None:
        view, focus = self._backend.view, QApplication.focusWidget()
        if isinstance(focus, KeyCatcher) and focus.isChecked():
            return None
        button, is_assigned = button_of(event, view), bool(assigned_button(event, view))
        is_running = view.presentation.is_running
        if button == "too loud":
            # An assigned one gives way to the clinician's typing only while nothing can play.
            outranks_typing = is_assigned and (is_running or view.sound_test or not event.text())
            is_taken = view.takes_too_loud and (outranks_typing or not _is_typing(event))
            return button if is_taken else None
        is_text = bool(event.text()) and (_is_in_text() or isinstance(focus, QAbstractSpinBox))
        return button if is_running and (is_assigned or is_on_pad(event)) and not is_text else None

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def _fail(self, error: BaseException) -> None:
        for backend in _backends():
            backend.stop()
        self._backend.failed.emit(explain(error))


def _backends() -> list[Backend]:
    return [w.backend for w in QApplication.topLevelWidgets() if isinstance(w, ClinicianWindow)]


def _may_repeat(event: QKeyEvent) -> bool:
    """Moving about and editing text may; answers, and steps up in level, may not."""
    if event.modifiers() & Qt.KeyboardModifier.AltModifier:
        return False
    moves = Qt.Key.Key_Home <= event.key() <= Qt.Key.Key_PageDown
    return (moves and not is_unlocked_digit(event)) or _is_typing(event)


def _is_typing(event: QKeyEvent) -> bool:
    """A number pad's minus is taken as the listener's even then."""
    focus = QApplication.focusWidget()
    is_sign = event.key() == Qt.Key.Key_Minus and (
        isinstance(focus, QSpinBox | QDoubleSpinBox) and focus.minimum() < 0
    )
    return (is_sign or _is_in_text()) and not is_on_pad(event)


def _is_in_dialog() -> bool:
    return isinstance(QApplication.activeWindow(), QDialog)


def _is_in_text() -> bool:
    focus = QApplication.focusWidget()
    is_editable = isinstance(focus, QComboBox) and focus.isEditable()
    return is_editable or isinstance(focus, QLineEdit | QPlainTextEdit)
