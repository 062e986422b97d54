"""Always in sight: whose session this is, the five steps, the state of the sound, and Stop."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QSizePolicy

from pairfit.languages import LANGUAGES
from pairfit.records.store import SessionSummary
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Message, button, choice, column, label

STEPS = CLIENT, SOUND, COMPARE, CHECK, RESULTS = range(5)
STEP_NAMES = ("Client", "Sound", "Compare", "Check", "Results")
MOST_PROGRAMS_LISTED = 12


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
        self.client = label("", "title")
        self.client.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.programs = choice("Program", {})
        self.programs.activated.connect(self._program_activated)
        self.steps = QButtonGroup(self)
        for step, name in enumerate(STEP_NAMES):
            widget = button(f"{step + 1}   {name}", partial(self.step_chosen.emit, step), "step")
            widget.setCheckable(True)
            widget.setAccessibleName(f"Step {step + 1}: {name}")
            widget.setShortcut(QKeySequence(f"Ctrl+{step + 1}"))
            self.steps.addButton(widget, step)
        self._device, self.calibration = label("", "muted"), Message()
        self._device.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.listener = QPushButton()
        self.listener.setAccessibleName("Listener and booth")
        self.listener.setToolTip("The listener's language, screen and buttons")
        self.listener.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.stop = button("Stop  (Esc)", lambda: None, "stop")
        self.stop.pressed.connect(backend.stop)  # On the way down: a release can come late.
        self.stop.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        steps = column(*self.steps.buttons())
        steps.setSpacing(2)
        layout = column(
            *(self.client, self.programs, self.listener, steps, None),
            *(self._device, self.calibration, self.stop),
        )
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        backend.changed.connect(self._show)
        self._show(backend.view)

    def _show(self, view: View) -> None:
        record, connection = view.record, view.connection
        self.client.setText(record.client if record else "No client")
        language = view.listener.needs.language
        name = LANGUAGES.get(language, language).split(" (")[0].replace("&", "&&")
        self.listener.setText(f"Listener: {name}{', cues' * view.listener.has_cues}…")
        self._device.setText(
            {
                "connected": f"{connection.device}",
                "connecting": "Connecting…",
                "none": "No device connected",
            }[connection.status]
        )
        self.calibration.say(
            str(connection.stored or "Uncalibrated"), "info" if connection.stored else "warning"
        )
        self.programs.setEnabled(record is not None)
        if self._listed != (listed := record and (record.id, record.plan.program)):
            self._listed = listed
            self.programs.clear()
            if record:
                self._backend.do(
                    lambda controller: controller.clinic.sessions(record.client), self._list
                )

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
