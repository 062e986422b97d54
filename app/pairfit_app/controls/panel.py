"""Widgets that show the backend's view."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QLayout, QWidget
from shiboken6 import isValid

from pairfit.records.record import SessionRecord
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Message, column, label

T = TypeVar("T")
FRAME = QSize(8, 40)
"""Room for a window's title and border."""


class Panel(QWidget):
    """Follows the view while it is on screen, and costs nothing while it is not."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self._shown: SessionRecord | None = None
        backend.changed.connect(self._follow)

    def show_view(self, view: View) -> None:
        """Called for every change, many times a second: keep it light."""

    def show_record(self, record: SessionRecord) -> None:
        """Called when the record has changed."""

    def redraw(self) -> None:
        self._shown = None
        self._follow(self.backend.view)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow(self.backend.view)

    def _follow(self, view: View) -> None:
        if not self.isVisible():
            return
        if view.record and view.record is not self._shown:
            self._shown = view.record
            self.show_record(view.record)
        self.show_view(view)


class Dialog(QDialog):
    """Holds up only the clinician's window, so that the listener can go on answering."""

    def __init__(self, parent: QWidget, backend: Backend, title: str) -> None:
        super().__init__(parent.window())
        self.backend = backend
        self.message = Message()
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowModality(Qt.WindowModality.WindowModal)

    def lay_out(self, *parts: QWidget | QLayout | None, buttons: QLayout) -> None:
        layout = column(label(self.windowTitle(), "title"), *parts, self.message, buttons)
        layout.setContentsMargins(16, 14, 16, 14)
        self.setLayout(layout)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Esc is taught as Stop, so it closes only a dialog that is silent.
        if event.key() == Qt.Key.Key_Escape and self.backend.view.sound_test:
            self.backend.stop()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        # Qt does not make a window taller for text that wraps.
        if event.type() in {QEvent.Type.LayoutRequest, QEvent.Type.Show} and (box := self.layout()):
            tall = max(self.height(), box.totalMinimumHeightForWidth(self.width()))
            room = self.screen().availableSize() - FRAME
            self.resize(QSize(self.width(), tall).boundedTo(room))
        return handled

    def do(self, job: Callable[[Controller], T], then: Callable[[T], object] | None = None) -> None:
        """Run a job whose error shows here. Its result is dropped if the dialog has gone."""
        self.backend.do(
            job,
            lambda result: then and isValid(self) and then(result),
            lambda text: (self.complain if isValid(self) else self.backend.failed.emit)(text),
        )

    def when_done(self, future: Future[T], then: Callable[[T], object]) -> None:
        future.add_done_callback(lambda done: self.do(lambda _: done.result(), then))

    def complain(self, text: str) -> None:
        self.message.say(text, "error")
