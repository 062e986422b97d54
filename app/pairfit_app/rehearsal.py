"""A simulated session in the real windows, with records of its own that are never saved."""

from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from pairfit.errors import InputError
from pairfit.hearing.examples import FIRST_EXAMPLE
from pairfit.playback.silent import SILENT_DEVICE, SilentPlayer
from pairfit.protocols import QUICK, Protocol
from pairfit.records.settings import USUAL_PROTOCOL
from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from pairfit.session.controller import Controller
from pairfit.session.simulation import SimulatedClient
from pairfit_app.backend import Backend
from pairfit_app.clinician import ClinicianWindow
from pairfit_app.controls.basics import Message, button, holder, row
from pairfit_app.controls.lazy import take_turn
from pairfit_app.sidebar import COMPARE

MARK = "Rehearsal"
BEAT_MS = 350
NOTICE = (
    "Rehearsal: a simulated listener answers, and nothing plays. "
    "Clients and choices are kept only until it ends."
)


class RehearsalWindow(ClinicianWindow):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, MARK)
        self.sidebar.uncalibrated.setText("No calibration is needed.")
        self.look = button("Show the client's window", super().show_listener)
        self.end = button("End the rehearsal", self.close)
        notice = Message()
        bar = row(notice, self.look, self.end)
        bar.setStretch(0, 1)
        bar.setContentsMargins(12, 4, 12, 4)
        self.setMenuWidget(holder(bar))
        notice.say(NOTICE, "warning")

    def show_listener(self) -> None:
        """Nobody needs it to answer, and it would cover the result. It waits for its button."""


def rehearse(worker: Worker, parent: QWidget | None = None) -> RehearsalWindow:
    backend = Backend(Store(), SilentPlayer, worker, lambda: [SILENT_DEVICE], simulated=True)
    window = RehearsalWindow(backend)
    window.setParent(parent, Qt.WindowType.Window)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.closed.connect(backend.close)

    def begin(protocol: Protocol) -> None:
        backend.do(partial(_admit, protocol=protocol))
        backend.do(
            lambda controller: controller.connect(SILENT_DEVICE), lambda _: _open_in_turns(window)
        )

    if isinstance(parent, ClinicianWindow):
        parent.closed.connect(window.close)
        parent.backend.do(_usual_protocol, begin, lambda _: begin(QUICK))
    else:
        begin(QUICK)
    _SimulatedParticipant(window, backend)
    return window


def _open_in_turns(window: RehearsalWindow) -> None:
    """Building, styling and drawing a whole window at once would stall the clinic's."""

    def prepare() -> None:
        window.go_to(COMPARE)
        take_turn(window, window.ensurePolished)
        take_turn(window, window.sizeHint)
        take_turn(window, window.show)

    take_turn(window, prepare)  # By then the steps are built, and their parts wait their turns.


def _usual_protocol(controller: Controller) -> Protocol:
    """The one that the clinic has chosen, if it has."""
    clinic = controller.clinic
    return clinic.library.find(clinic.recall(USUAL_PROTOCOL) or "") or QUICK


def _admit(controller: Controller, protocol: Protocol) -> None:
    library = controller.clinic.library
    try:
        library.make_usual((library.find(protocol.name) or library.add(protocol)).name)
    except InputError:  # Its recordings have gone.
        library.make_usual(QUICK.name)
    controller.admit_example(FIRST_EXAMPLE)


class _SimulatedParticipant(QObject):
    """Passes the level check and answers each question, at a pace that can be followed."""

    def __init__(self, parent: QObject, backend: Backend) -> None:
        super().__init__(parent)
        self._people: dict[object, SimulatedClient] = {}
        timer = QTimer(self, interval=BEAT_MS)
        timer.timeout.connect(lambda: backend.do(self._act))
        timer.start()

    def _act(self, controller: Controller) -> None:
        connection, record = controller.connection.state, controller.record
        if record is None or connection.status != "connected":
            return
        state = controller.presenter.state
        if connection.sides and connection.step_heard:
            controller.level_check.heard_in(connection.sides[0])
        elif connection.can_confirm:
            controller.confirm_level()
        elif not connection.checked:
            if not controller.connection.playing or connection.step_heard:
                controller.level_check.play(int(connection.step_heard))
        elif state.question and state.heard:
            plan = record.plan
            who = plan.prescribed, plan.search.space
            if who not in self._people:
                self._people[who] = SimulatedClient(plan, plan.search.seed)
            controller.presenter.answer(state.ticket, self._people[who].respond(state.question))
        else:
            controller.presenter.go_on()
