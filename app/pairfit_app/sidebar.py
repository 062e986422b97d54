"""Always in sight: whose session this is, the five steps, the state of the sound, and Stop."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPainter, QPixmap
from PySide6.QtWidgets import QButtonGroup, QFrame, QLabel, QPushButton, QSizePolicy

from pairfit.languages import LANGUAGES
from pairfit.records.store import SessionSummary
from pairfit.session.steps import Result, steps_done
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Message, OneLine, button, choice, column
from pairfit_app.controls.theme import colours
from pairfit_assets import ASSETS

STEPS = CLIENT, SOUND, COMPARE, CHECK, RESULTS = range(5)
STEP_NAMES = ("Client", "Sound", "Compare", "Check", "Results")
MOST_PROGRAMS_LISTED = 12
BADGE = QSize(22, 22)


class Sidebar(QFrame):
    step_chosen = Signal(int)
    program_chosen = Signal(str)
    """A session's id, or nothing for a new program."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(196)
        self._backend = backend
        self._listed: object = None
        self._reported: list[Result] = []
        self.client, self.code = OneLine("heading"), OneLine("muted")
        self.new_client = QPushButton("New client")
        self.programs = choice("Program", {})
        self.programs.activated.connect(self._program_activated)
        self.steps = QButtonGroup(self)
        for step, name in enumerate(STEP_NAMES):
            widget = button(f" {name}", partial(self.step_chosen.emit, step), "step")
            widget.setCheckable(True)
            widget.setIconSize(BADGE)
            widget.setShortcut(QKeySequence(f"Ctrl+{step + 1}"))
            self.steps.addButton(widget, step)
        self._device, self.calibration = OneLine("muted"), Message()
        self.uncalibrated = QLabel('Uncalibrated. <a href="#">Calibrate…</a>', wordWrap=True)
        self.uncalibrated.setObjectName("warning")
        self.uncalibrated.linkActivated.connect(lambda: self.step_chosen.emit(SOUND))
        self.listener = QPushButton()
        self.listener.setAccessibleName("Language and booth")
        self.listener.setToolTip("The client's language, screen and buttons")
        self.listener.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stop = button("Stop  (Esc)", lambda: None, "stop")
        self.stop.pressed.connect(backend.stop)  # On the way down: a release can come late.
        self.stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        steps = column(*self.steps.buttons())
        whose = column(self.client, self.code)
        for close in (steps, whose):
            close.setSpacing(1)
        layout = column(
            *(whose, self.programs, steps, self.new_client, None, self.listener),
            *(self._device, self.calibration, self.uncalibrated, self.stop),
        )
        layout.setSpacing(6)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        backend.changed.connect(self._show)
        self._show(backend.view)

    def mark_reported(self, results: list[Result]) -> None:
        self._reported = results
        self._mark_steps(self._backend.view)

    def _show(self, view: View) -> None:
        record, connection = view.record, view.connection
        self.client.say((view.client_name or record.client) if record else "No client")
        self.code.say(record.client if record and view.client_name else "")
        self._mark_steps(view)
        language = view.listener.needs.language
        name = LANGUAGES.get(language, language).split(" (")[0].replace("&", "&&")
        self.listener.setText(f"Booth: {name}{', cues' * view.listener.has_cues}…")
        self._device.say(
            {
                "connected": f"{connection.device}",
                "connecting": "Connecting…",
                "none": "No device connected",
            }[connection.status]
        )
        self.calibration.say(str(connection.stored or ""))
        self.uncalibrated.setVisible(connection.status == "connected" and not connection.stored)
        self.programs.setVisible(record is not None)
        if self._listed != (listed := record and (record.id, record.plan.program)):
            self._listed = listed
            self.programs.clear()
            if record:
                self._backend.do(
                    lambda controller: controller.clinic.sessions(record.client), self._list
                )

    def _mark_steps(self, view: View) -> None:
        for step, is_done in zip(STEPS, steps_done(view, self._reported), strict=True):
            widget = self.steps.button(step)
            name = f"Step {step + 1}: {STEP_NAMES[step]}{', done' if is_done else ''}"
            if name != widget.accessibleName():
                widget.setAccessibleName(name)
                widget.setIcon(self._badge(step + 1, is_done))

    def _badge(self, number: int, is_done: bool) -> QIcon:
        """A ring with the step's number or, once it is done, a disc with a tick."""
        c, scale = colours(), self.devicePixelRatio()
        badge = QPixmap(BADGE * scale)
        badge.setDevicePixelRatio(scale)
        badge.fill(Qt.GlobalColor.transparent)
        disc = QRect(1, 1, BADGE.width() - 2, BADGE.height() - 2)
        with QPainter(badge) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(c.accent if is_done else c.muted))
            painter.setBrush(QColor(c.accent if is_done else c.card))
            painter.drawEllipse(disc)
            if is_done:
                QIcon(str(ASSETS / c.tick)).paint(painter, disc.adjusted(3, 3, -3, -3))
            else:
                painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, str(number))
        return QIcon(badge)

    def _list(self, sessions: list[SessionSummary]) -> None:
        if not (record := self._backend.view.record):
            return
        self.programs.clear()
        for at, session in enumerate(sessions):
            if at < MOST_PROGRAMS_LISTED or session.id == record.id:
                day = "" if session.id == record.id else f", {session.started_at:%Y-%m-%d %H:%M}"
                self.programs.addItem(session.program + day, session.id)
        self.programs.addItem("New program…", "")
        self.programs.view().setMinimumWidth(self.programs.view().sizeHintForColumn(0) + 24)
        self.programs.setCurrentIndex(self.programs.findData(record.id))

    def _program_activated(self) -> None:
        chosen, record = self.programs.currentData(), self._backend.view.record
        if record and chosen != record.id:
            self.programs.setCurrentIndex(self.programs.findData(record.id))
            self.program_chosen.emit(chosen)
