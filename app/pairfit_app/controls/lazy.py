"""Widgets that are built late and in turn, so that the window opens at once and never stalls."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Generic

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from pairfit_app.controls.basics import W, column

TURN_MS = 12

_waiting: deque[tuple[QWidget, Callable[[], object]]] = deque()


class Lazy(QWidget, Generic[W]):
    """Built in its turn, or at once if it is needed sooner."""

    def __init__(self, build: Callable[[], W]) -> None:
        super().__init__()
        self._build = build
        self._layout = column()
        self.setLayout(self._layout)
        take_turn(self, lambda: self.widget)
        take_turn(self, lambda: self.widget.sizeHint())  # Styles and measures its children.

    @cached_property
    def widget(self) -> W:
        widget = self._build()
        self._layout.addWidget(widget)
        return widget

    def showEvent(self, event: QShowEvent) -> None:
        self.widget.show()


def take_turn(widget: QWidget, step: Callable[[], object]) -> None:
    """Run a step after those that are waiting, with time for other events in between."""
    _waiting.append((widget, step))
    if len(_waiting) == 1:
        QTimer.singleShot(TURN_MS, _next_turn)


def _next_turn() -> None:
    widget, step = _waiting[0]
    try:
        if isValid(widget):
            step()
    finally:
        _waiting.popleft()
        if _waiting:
            QTimer.singleShot(TURN_MS, _next_turn)
