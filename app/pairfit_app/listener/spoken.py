"""Where the clinician enters what the listener says."""

from functools import partial

from PySide6.QtWidgets import QPushButton

from pairfit.outcomes.digits import TRIPLET
from pairfit.search.pairs import ANSWERS
from pairfit.session.listener.buttons import DIGITS, REPLAYS
from pairfit.session.listener.page import neither
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, holder, label, row
from pairfit_app.controls.panel import Panel
from pairfit_app.listener.keys import press


class SpokenAnswers(Panel):
    """Buttons only: a text field would take the listener's keys."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._said, self._ticket = "", 0
        self.answers = {
            answer: button(text, partial(self._answer, answer))
            for answer, text in zip(ANSWERS, ("Sound 1", "Sound 2", ""), strict=True)
        }
        self.replays = {
            each: button(text, partial(press, backend, each))
            for each, text in zip(REPLAYS, ("1", "2", "Both"), strict=True)
        }
        self.digits = [button(digit, partial(self._say, digit), "stepper") for digit in DIGITS]
        self._shown_digits = label("", "heading", wrap=False)
        self.clear = button("Clear", partial(self._say, None))
        self.enter = button("Enter", lambda: self._answer(self._said))
        self.go_on = QPushButton()
        self.go_on.clicked.connect(lambda: press(backend, "go on"))
        again = label("Play again", "muted", wrap=False)
        self._rows = {
            "choosing": holder(row(*self.answers.values(), None, again, *self.replays.values())),
            "typing": holder(row(*self.digits, self._shown_digits, self.clear, self.enter, None)),
            "waiting": holder(row(self.go_on, None)),
        }
        self._heading = label("The client says", "muted", wrap=False)
        layout = row(self._heading, *self._rows.values())
        for each in self._rows.values():
            layout.setStretchFactor(each, 1)
            each.hide()
        self.setLayout(layout)

    def show_view(self, view: View) -> None:
        state, record = view.presentation, view.record
        if record is None:
            return
        if state.ticket != self._ticket:
            self._said, self._ticket = "", state.ticket
        shown = "waiting" if state.is_waiting else record.kind_of(state.check).answered_by
        for name, each in self._rows.items():
            each.setVisible(name == shown)
            each.setEnabled(state.heard or state.is_waiting)
        self._heading.setVisible(shown in self._rows)
        self.answers["same"].setText(neither(record.plan.question).value)
        self.go_on.setText("Ready for the practice" if state.offers_practice else "Ready")
        self._shown_digits.setText(" ".join(self._said.ljust(TRIPLET, "_")))
        self.enter.setEnabled(len(self._said) == TRIPLET)

    def _say(self, digit: str | None) -> None:
        self._said = (self._said + digit)[:TRIPLET] if digit else ""
        self.show_view(self.backend.view)

    def _answer(self, response: str) -> None:
        ticket = self._ticket
        self.backend.do(
            lambda controller: controller.presenter.answer(ticket, response, spoken=True)
        )
