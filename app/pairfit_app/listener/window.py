"""What the listener sees: one instruction, a few large buttons, and how far they have come."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QScreen,
)
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStackedWidget, QWidget

from pairfit.session.listener.page import Page, page_of
from pairfit.session.listener.prompts import Prompt
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import column, label, row
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import move_to_the_right
from pairfit_app.controls.theme import colours
from pairfit_app.listener.keys import Key, button_of, key_label, press
from pairfit_app.listener.pads import DigitPad, PairPad, WaitingPad
from pairfit_app.listener.shared_screen import ClinicianStrip
from pairfit_app.listener.tiles import Tile

# Chinese and Japanese draw some of the same characters differently, and the system would choose
# by the computer's language.
FONTS = {
    "zh": '"Noto Sans CJK SC", "Microsoft YaHei UI", "PingFang SC"',
    "ja": '"Noto Sans CJK JP", "Yu Gothic UI", "Hiragino Sans"',
}
_STYLE = """
QLabel, Tile {{ {family} }}
Tile {{ font-size: {large}px; }}
QLabel {{ font-size: {small}px; color: {c.text}; }}
QLabel#title {{ font-size: {large}px; font-weight: 600; }}
QLabel#paragraphs {{ font-size: {medium}px; }}
QLabel#remark {{ font-weight: 600; color: {c.good}; }}
QLabel#remark[early="true"] {{ color: {c.warning}; }}
QProgressBar {{ min-height: 14px; max-height: 14px; }}
"""


class ListenerWindow(Panel):
    closed = Signal()

    def __init__(self, backend: Backend, mark: str = "") -> None:
        super().__init__(backend)
        self._mark = mark
        self._styled: object = None
        pressed = partial(press, backend)
        self.instruction, self.remark = label("", "title"), label("", "remark")
        self._count = label(wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self.too_loud = Tile("loud", backend.too_loud, 0.62)
        self.too_loud.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.pairs, self.digits = PairPad(pressed), DigitPad(pressed)
        self.waiting = WaitingPad(pressed)
        self.strip = ClinicianStrip(backend)
        self.strip.hide()
        self._blank = QWidget()
        self._pads = QStackedWidget()
        self._pads.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for pad in (self._blank, self.pairs, self.digits, self.waiting):
            self._pads.addWidget(pad)

        for each in (self.instruction, self.remark):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        # Too loud has a corner to itself, far from every answer.
        header = row(self._bar, self._count, None, self.too_loud)
        header.setStretch(0, 4)
        header.setStretch(2, 1)
        self._page = QWidget()
        page = column(header, self.instruction, self.remark, self._pads)
        page.setContentsMargins(28, 14, 28, 22)
        page.setStretch(3, 1)
        page.insertSpacing(3, 8)
        self._page.setLayout(page)
        self.setLayout(column(self._page, self.strip))
        self.setWindowTitle(f"{Prompt.WINDOW_TITLE.value} {mark}".strip())
        self.setMinimumSize(480, 400)
        self.resize(820, 600)

    def present(self, beside: QScreen) -> None:
        """Come forward: full screen on a shared display, or on a second if there is one."""
        others = [screen for screen in QGuiApplication.screens() if screen is not beside]
        is_shared = self.backend.view.listener.booth.screen == "shared"
        self.strip.setVisible(is_shared)
        if is_shared or (others and not self.isVisible()):
            self.setGeometry((beside if is_shared else others[0]).geometry())
            self.showFullScreen()
        elif not self.isVisible():
            self.setWindowState(Qt.WindowState.WindowNoState)
            self.resize(self.size().boundedTo(beside.availableSize() * 0.85))
            move_to_the_right(self, beside)
        self.show()
        self.raise_()
        self.activateWindow()

    def show_view(self, view: View) -> None:
        state, setup, page = view.presentation, view.listener, page_of(view)
        self._restyle()
        self.setWindowTitle(f"{setup.text(Prompt.WINDOW_TITLE)} {self._mark}".strip())
        self.instruction.setText(setup.text(page.title))
        self.remark.setText(setup.text(page.remark) if page.remark else " ")
        if self.remark.property("early") != state.early:
            self.remark.setProperty("early", state.early)
            self.remark.style().polish(self.remark)
        self.too_loud.say(setup.text(Prompt.TOO_LOUD), key_label("too loud", setup))
        self._pads.setCurrentWidget(self._pad(view, page))
        answers, expected = view.progress
        expected = max(expected, answers + bool(state.question))  # A search can go past its end.
        self._bar.setAccessibleName(setup.text(Prompt.PROGRESS))
        self._bar.setRange(0, max(expected, 1))
        self._bar.setValue(answers)
        is_practice = state.question and state.question.practice
        count = setup.text(Prompt.PRACTICE) if is_practice else f"{answers} / {expected}"
        self._count.setText(f"{self._mark} {count}".strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        view = self.backend.view
        if button := button_of(event, view):
            if button != "too loud" or self.isVisible() or view.takes_too_loud:
                press(self.backend, button)
        elif event.key() == Key.Key_F11 or event.matches(QKeySequence.StandardKey.FullScreen):
            self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.backend.stop()
        self.closed.emit()

    def _pad(self, view: View, page: Page) -> QWidget:
        """Brought up to date."""
        state, setup = view.presentation, view.listener
        if page.pad == "choosing" and view.record:
            self.pairs.show_state(state, setup, view.record.plan.question)
            return self.pairs
        if page.pad == "typing":
            self.digits.show_state(state, setup)
            return self.digits
        if page.pad == "waiting":
            self.waiting.show_state(state, setup, page)
            return self.waiting
        return self._blank

    def _restyle(self) -> None:
        large = max(min(self.height() // 17, self.width() // 24), 16)
        fonts = FONTS.get(self.backend.view.listener.needs.language)
        if self._styled != (styled := (large, fonts, colours())):
            self._styled = styled
            sizes = {"large": large, "medium": large * 3 // 4, "small": large * 2 // 3}
            family = f"font-family: {fonts};" if fonts else ""
            self._page.setStyleSheet(_STYLE.format(c=colours(), family=family, **sizes))
            self.too_loud.setFixedSize(large * 8, max(large * 3 // 2, 44))
