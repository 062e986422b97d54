"""The clinician's window: the sidebar, and one step at a time."""

from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from pairfit.records.record import SessionRecord
from pairfit.session.controller import PRESSED, Controller
from pairfit.session.presenter import FLATTENED
from pairfit.session.steps import steps_done
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.calibration.discomfort import DiscomfortDialog
from pairfit_app.controls.basics import Message, column, confirm, holder, row
from pairfit_app.controls.cautions import CautionBar, Remedy
from pairfit_app.controls.lazy import Lazy, take_turn
from pairfit_app.controls.panel import FRAME
from pairfit_app.dialogs.balance import BalanceDialog
from pairfit_app.dialogs.live import LiveDialog
from pairfit_app.dialogs.return_visit import ReturnVisitDialog
from pairfit_app.listener.booth_dialog import BoothDialog
from pairfit_app.listener.window import ListenerWindow
from pairfit_app.sidebar import CHECK, CLIENT, COMPARE, RESULTS, SOUND, STEP_NAMES, Sidebar
from pairfit_app.steps.check import CheckStep
from pairfit_app.steps.client import ClientStep
from pairfit_app.steps.compare import CompareStep
from pairfit_app.steps.results import ResultsStep
from pairfit_app.steps.sound import SoundStep


class ClinicianWindow(QMainWindow):
    closed = Signal()

    def __init__(self, backend: Backend, mark: str = "") -> None:
        """`mark` is written across both windows, for a session that is not a client's."""
        super().__init__()
        self.setWindowTitle(f"pairfit {mark}".strip())
        self.backend = backend
        self._mark = mark
        self._has_lent_screen = False
        self._phase = backend.view.presentation.phase
        self.sidebar = Sidebar(backend)
        self.banner, self.message = Message(), Message()
        self.damage, self.notice = CautionBar("error"), CautionBar()
        self.client = ClientStep(backend)
        self.sound, self.compare = Lazy(self._sound), Lazy(self._compare)
        self.check, self.results = Lazy(self._check), Lazy(self._results)
        self._pages = QStackedWidget()
        for page in (self.client, self.sound, self.compare, self.check, self.results):
            self._pages.addWidget(page)
        body = column(self.banner, self.damage, self.notice, self.message, self._pages)
        body.setContentsMargins(12, 10, 12, 12)
        layout = row(self.sidebar, body)
        layout.setSpacing(0)
        self.setCentralWidget(holder(layout))
        self.resize(QSize(1280, 700).boundedTo(self.screen().availableSize() - FRAME))

        self.client.finished.connect(partial(self.go_to, SOUND))
        self.client.listen.connect(self.listen_live)
        self.client.returned.connect(self.return_visit)
        self.sidebar.new_client.clicked.connect(self.new_client)
        self.sidebar.listener.clicked.connect(self.set_up_listener)
        self.sidebar.step_chosen.connect(self.go_to)
        self.sidebar.program_chosen.connect(self._open_program)
        backend.changed.connect(self._show)
        backend.failed.connect(partial(self.message.say, tone="error"))
        self._show_step(CLIENT)
        self.client.start_typing()
        take_turn(self, lambda: self.listener.winId())
        take_turn(self, lambda: import_module("pairfit_app.help.window"))

    @cached_property
    def listener(self) -> ListenerWindow:
        window = ListenerWindow(self.backend, self._mark)
        window.closed.connect(self._take_screen_back)
        self.closed.connect(window.close)
        self.destroyed.connect(window.deleteLater)
        return window

    @property
    def step(self) -> int:
        return self._pages.currentIndex()

    def go_to(self, step: int) -> None:
        """Leaving the first step stores what is in it, or stays there and says what is wrong."""
        self.sidebar.steps.button(self.step).setChecked(True)
        if self.step == CLIENT and step != CLIENT:
            self.client.commit(partial(self._show_step, step))
        else:
            self._show_step(step)

    def new_client(self) -> None:
        self.go_to(CLIENT)
        self.client.new_client()

    def open(self, job: Callable[[Controller], object]) -> None:
        """Run a job that opens another session."""
        if self.client.may_discard():
            self.backend.do(job, lambda _: self.show_session())

    def show_session(self) -> None:
        """Go to the step at which the open session stands."""
        self.client.forget()
        done = steps_done(self.backend.view)
        if not done.client:
            self._show_step(CLIENT)
        elif done.compare:
            self._show_step(RESULTS)
        else:
            self._show_step(COMPARE if done.sound else SOUND)

    def show_help(self, link: str = "") -> None:
        """Without a link, the guide opens at the current step."""
        from pairfit_app.help.window import show_manual  # Loaded after the start.

        section = f"{self.step + 1}-{STEP_NAMES[self.step].lower()}"
        show_manual(link or f"guide/first-fitting.md#{section}")

    def show_listener(self) -> None:
        self.message.say("")
        self.listener.present(beside=self.screen())
        if self.backend.view.listener.booth.screen == "shared":
            self._has_lent_screen = True
            self.hide()  # Not merely covered, so that no switch of windows can show it.

    def set_up_listener(self) -> None:
        self.client.commit(lambda: BoothDialog(self, self.backend).open())

    def listen_live(self) -> None:
        def show() -> None:
            if record := self.backend.view.record:
                LiveDialog(self, self.backend, record).open()

        self.client.commit(show)

    def measure_discomfort(self) -> None:
        self.client.commit(lambda: DiscomfortDialog(self, self.backend).open())

    def return_visit(self, session_id: str) -> None:
        def show(last: SessionRecord) -> None:
            dialog = ReturnVisitDialog(self, self.backend, last)
            dialog.started.connect(self.show_session)
            dialog.open()

        self.backend.do(lambda controller: controller.left_with(session_id), show)

    def check_balance(self) -> None:
        if record := self.backend.view.record:
            BalanceDialog(self, self.backend, record).open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # One computer has one keyboard focus, so the listener's keys also arrive here.
        if event.key() != Qt.Key.Key_F11:
            self.listener.keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.backend.stop()
        self._take_screen_back()
        event.setAccepted(self.client.may_discard() and self._may_lose_notes())
        if event.isAccepted():
            self.hide()  # Notes save themselves as they hide.
            self.closed.emit()

    def _began(self) -> None:
        if self.backend.view.listener.booth.screen == "none":
            self.message.say("")
            self.listener.hide()
        else:
            self.show_listener()

    def _take_screen_back(self) -> None:
        if self._has_lent_screen:
            self._has_lent_screen = False
            self.show()
            self.activateWindow()

    def _may_lose_notes(self) -> bool:
        question = (
            "A note or a report of loudness could not be saved yet. Make room on the disk first, "
            "or it will be lost."
        )
        return not self.backend.view.has_unsaved_notes or confirm(self, question, "Quit anyway")

    def _show_step(self, step: int) -> None:
        self.message.say("")
        self.sidebar.steps.button(step).setChecked(True)
        self._pages.setCurrentIndex(step)
        if step == RESULTS:
            self._put_listener_away()

    def _put_listener_away(self) -> None:
        """On a screen of its own it stays: it hides the desktop, and keeps Too loud in reach."""
        is_finished = self.backend.view.presentation.phase == "finished"
        if is_finished and self.isVisible() and self.listener.screen() is self.screen():
            self.listener.hide()

    def _notice(self, view: View) -> tuple[str, Remedy | None]:
        connection, notice = view.connection, view.presentation.notice
        if connection.status == "none" and connection.notice and self.step != SOUND:
            return notice or connection.notice, ("Choose the device", partial(self.go_to, SOUND))
        if notice == FLATTENED or (notice.startswith(PRESSED) and connection.checked):
            return notice, ("Measure discomfort…", self.measure_discomfort)
        return notice or view.trouble, None

    def _show(self, view: View) -> None:
        self.notice.say(*self._notice(view))
        phase, self._phase = self._phase, view.presentation.phase
        if phase != self._phase and self._phase in {"paused", "finished"} and self.isVisible():
            self.raise_()  # The next move is the clinician's.
            self.activateWindow()
        if view.record is None and self.step != CLIENT:
            self._show_step(CLIENT)

    def _open_program(self, session_id: str) -> None:
        if session_id:
            self.open(lambda controller: controller.reopen(session_id))
        else:
            self.open(lambda controller: controller.new_program())

    def _after_sound(self) -> None:
        view = self.backend.view
        checking = view.presentation.check is not None or (view.record and view.record.checks)
        self._show_step(CHECK if checking else COMPARE)

    def _after_checks(self) -> None:
        self.go_to(RESULTS)
        if (record := self.backend.view.record) and record.is_balance_due:
            self.check_balance()

    def _sound(self) -> SoundStep:
        step = SoundStep(self.backend)
        step.finished.connect(self._after_sound)
        return step

    def _compare(self) -> CompareStep:
        step = CompareStep(self.backend)
        step.began.connect(self._began)
        step.listen.connect(self.listen_live)
        step.needs_sound.connect(partial(self.go_to, SOUND))
        step.finished.connect(self.go_to)
        return step

    def _check(self) -> CheckStep:
        step = CheckStep(self.backend)
        step.began.connect(self._began)
        step.finished.connect(self._after_checks)
        step.protocol.next_condition.connect(partial(self._open_program, ""))
        return step

    def _results(self) -> ResultsStep:
        step = ResultsStep(self.backend)
        step.listen.connect(self.listen_live)
        step.step_wanted.connect(self.go_to)
        step.exporter.saved.connect(lambda: self.sidebar.mark_reported(step.exporter.held("pdf")))
        step.balance.clicked.connect(self.check_balance)
        return step
