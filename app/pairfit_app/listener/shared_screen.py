"""All that the clinician has while the listener's window fills the only screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut

from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Message, column, label
from pairfit_app.controls.panel import Panel

LEAVE_KEYS = "Ctrl+E"


class ClinicianStrip(Panel):
    """It has keys and no buttons, so that the listener's mouse cannot uncover anything."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._revealed: int | None = None
        """The ticket of the word that the listener has said."""
        self.notice, self.hint = Message(), label("", "muted")
        self._failure = ""
        layout = column(self.notice, self.hint)
        layout.setContentsMargins(28, 0, 28, 8)
        self.setLayout(layout)
        self._on(LEAVE_KEYS, lambda: self.window().close())
        self._on("Space", self._reveal)
        self._on("Y", partial(self._mark, "right"))
        self._on("N", partial(self._mark, "wrong"))
        backend.failed.connect(self._fail)

    def show_view(self, view: View) -> None:
        state = view.presentation
        if state.is_running:
            self._failure = ""
        self.notice.say(self._failure or state.notice, "warning")
        leave = QKeySequence(LEAVE_KEYS).toString(QKeySequence.SequenceFormat.NativeText)
        hint = f"Esc pauses, and {leave} takes the screen back."
        if word := _word_to_mark(view):
            hint = "Once the client has said the word, press Space to see it."
            if self._revealed == state.ticket:
                hint = f"The word was “{word}”. Press Y if it was correct, and N if not."
        self.hint.setText(f"Clinician: {hint}")

    def _on(self, keys: str, action: Callable[[], object]) -> None:
        QShortcut(QKeySequence(keys), self, action).setAutoRepeat(False)

    def _reveal(self) -> None:
        if _word_to_mark(view := self.backend.view):
            self._revealed = view.presentation.ticket
            self.show_view(view)

    def _mark(self, response: str) -> None:
        if (ticket := self._revealed) is not None:
            self.backend.do(lambda controller: controller.presenter.answer(ticket, response))

    def _fail(self, text: str) -> None:
        self._failure = text
        self.notice.say(text, "warning")

    def hideEvent(self, event: QHideEvent) -> None:
        self._revealed = None  # Another session counts its tickets from the start.


def _word_to_mark(view: View) -> str:
    state = view.presentation
    if view.record and state.question and state.heard:
        is_spoken = view.record.kind_of(state.check).answered_by == "speaking"
        return state.question.target if is_spoken else ""
    return ""
