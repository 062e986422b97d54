"""Layouts for a small screen or a large scale, on which nothing may be cut off."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QScreen
from PySide6.QtWidgets import QBoxLayout, QLayout, QScrollArea, QWidget

from pairfit_app.controls.basics import Part, holder, row
from pairfit_app.controls.panel import FRAME

NARROW_WINDOW = 1200


class Beside(QWidget):
    """Two parts side by side or, in a narrow window, one above the other."""

    def __init__(self, left: Part, right: Part, shares: tuple[int, int] = (1, 1)) -> None:
        super().__init__()
        self._layout = row(left, right)
        self._shares = shares
        self.setLayout(self._layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow, direction = self.window().width() < NARROW_WINDOW, QBoxLayout.Direction
        self._layout.setDirection(direction.TopToBottom if narrow else direction.LeftToRight)
        for at, share in enumerate(self._shares):
            self._layout.setStretch(at, 0 if narrow else share)


def scrolling(content: QWidget | QLayout) -> QScrollArea:
    """Keep a step's main buttons outside it, so that they are always in sight."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setWidget(holder(content) if isinstance(content, QLayout) else content)
    return scroller


def move_to_the_right(window: QWidget, screen: QScreen) -> None:
    """Clear of the clinician's Stop button."""
    room = screen.availableGeometry()
    spare_px = room.height() - window.height() - FRAME.height()
    window.move(room.right() - window.width() - FRAME.width(), room.top() + max(spare_px // 2, 0))
