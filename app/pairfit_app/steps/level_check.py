"""Step 2's last card: left and right, then the level. Each answer plays what comes next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from pairfit.session.controller import Controller
from pairfit.session.device.heard import IN_THE_CHECK
from pairfit.session.device.sides import Where
from pairfit.session.device.state import ConnectionState
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, card, column, highlight, holder, label, named, row
from pairfit_app.controls.cautions import CautionBar
from pairfit_app.controls.panel import Panel

PLACES: dict[Where, str] = {
    "right": "R&ight ear",
    "left": "L&eft ear",
    "both": "&Both, or the middle",
    "nothing": "N&owhere",
}


class LevelCheckCard(Panel):
    finished = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._waiting: QWidget | None = None
        self.question, self._guide = label("", "title"), label("", "muted")
        self._level, self.fault = label(wrap=False), CautionBar("error")
        self._bar = named(QProgressBar(textVisible=False), "Level of the check")
        self.play = button("&Play", partial(self._play, 0))
        self.places = {
            where: button(text, partial(self._heard_in, where), where)
            for where, text in PLACES.items()
        }
        self.quieter = button("&Quieter", partial(self._play, -1))
        self.little_louder = button("&A little louder", partial(self._play, 1))
        self.louder = button("&Louder", lambda: self._play(backend.view.connection.stride))
        self.lower_baseline = button("", lambda: self._do(Controller.lower_baseline))
        self.comfortable = button("", self._confirm)
        for answer in (*self.places.values(), self.lower_baseline):
            answer.installEventFilter(self)
        self._sides = holder(row(*self.places.values()))
        self._levels = holder(row(self.quieter, self.little_louder, self.louder))
        buttons = row(
            self.play, self._sides, self._levels, None, self.lower_baseline, self.comfortable
        )
        parts = self.question, self._guide, row(self._bar, self._level), buttons, self.fault
        self.setLayout(column(card("Level check", *parts)))

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """A double click is one answer. Its second half would be taken for the next sound's."""
        return event.type() == QEvent.Type.MouseButtonDblClick

    def show_view(self, view: View) -> None:
        state, focused = view.connection, self.window().focusWidget()
        is_playing = view.sound_test in IN_THE_CHECK
        can_play = state.status == "connected" and not state.needs_the_tone
        question, guide = _words(state, is_playing)
        self.question.setText(question)
        if not can_play:  # Another device may be chosen.
            self.fault.say(None)
        self._guide.setText(guide)
        self._bar.setRange(0, max(len(state.known.steps_db) - 1, 1))
        self._bar.setValue(state.step)
        self._level.setText(_level(state))

        self.play.setEnabled(can_play and not is_playing)
        self._sides.setVisible(is_playing and bool(state.sides))
        self._sides.setEnabled(state.step_heard)
        is_rising = is_playing and not state.sides
        self._levels.setVisible(is_rising)
        self.quieter.setEnabled(state.step > 0)
        self.little_louder.setEnabled(state.can_raise)
        self.louder.setEnabled(state.can_raise and state.sentence_heard)
        is_unanswered = view.record is not None and not view.record.trials
        self.lower_baseline.setVisible(is_rising and state.is_under_true_level and is_unanswered)
        self.lower_baseline.setEnabled(state.can_lower_baseline)
        self.lower_baseline.setText(f"Loud enough: lower the &baseline {-state.offset_db} dB")
        self.comfortable.setText("&Continue" if state.checked else "&Comfortable: continue")
        self.comfortable.setVisible(state.checked or (is_rising and not state.is_under_true_level))
        self.comfortable.setEnabled(state.can_confirm or state.checked)

        leading = self._leading(state, is_playing)
        for widget in (self.play, self.louder, self.comfortable):
            highlight(widget, widget is leading)
        self._keep_focus(focused)

    def _keep_focus(self, focused: QWidget | None) -> None:
        """Qt would pass it on from a button that waits, and the next key would press another."""
        if focused is self and self._waiting and self._waiting.isEnabled():
            self._waiting.setFocus()
        elif focused and self.isAncestorOf(focused) and not focused.isEnabled():
            # The last side would look like the answer to the next.
            self._waiting = None if focused in self.places.values() else focused
            self.setFocus()

    def _leading(self, state: ConnectionState, is_playing: bool) -> QPushButton | None:
        """No answer that only the client knows stands out, or it would be clicked unasked."""
        if state.checked:
            return self.comfortable
        if not is_playing:
            return self.play
        if state.sides or not state.stored:
            return None
        return self.comfortable if state.is_at_top else self.louder

    def _play(self, steps: int) -> None:
        self._do(lambda controller: controller.level_check.play(steps))

    def _heard_in(self, where: Where) -> None:
        self._do(lambda controller: controller.level_check.heard_in(where))

    def _do(self, job: Callable[[Controller], None]) -> None:
        """A fault stays beside the check until it is tried again."""
        self.backend.do(job, lambda _: self.fault.say(None), self.fault.say)

    def _confirm(self) -> None:
        self.backend.do(Controller.confirm_level, lambda _: self.finished.emit())


def _words(state: ConnectionState, is_playing: bool) -> tuple[str, str]:
    """What to do or ask, and why."""
    if state.checked:
        return "The level is checked", "Check it again if the client or the aids have changed."
    if state.status != "connected":
        return "Connect a device first", "No pair plays until the level is checked."
    if state.needs_the_tone:
        return "Calibrate with the tone first", "An audiometer can be very loud."
    if not is_playing:
        return "Press Play when the client is ready", "Speech starts quietly. Only you raise it."
    if state.sides:
        again = "And where" if len(state.sides) == 1 else "Where"
        return f"Ask: “{again} do you hear the voice?”", "Quiet speech is playing on one side."
    if not state.stored:
        return (
            "Ask: “Is this comfortable, or too soft?”",
            "The average sentence should be comfortable, and the loud one bearable.",
        )
    if state.is_at_top:
        return "Ask: “Is this comfortable?”", "This is the baseline at its full level."
    return "Ask: “May I make it louder?”", "An average and a loud sentence take turns."


def _level(state: ConnectionState) -> str:
    if state.stored:
        return "Full level" if state.is_at_top else f"{-state.offset_db} dB under full level"
    raised_db = state.offset_db - state.known.steps_db[0]
    return f"Gain raised by {raised_db} dB" if raised_db else "Quiet start"
