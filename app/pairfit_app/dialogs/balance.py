"""Play a talker through the advised setting until the client hears them in the middle."""

from functools import partial

from PySide6.QtWidgets import QWidget

from pairfit.errors import InputError
from pairfit.records.record import SessionRecord
from pairfit.session import balance
from pairfit.session.tuning import Tuning
from pairfit.session.view import View
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.tables.numbers import per_ear
from pairfit.units import Ear
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, card, label, row
from pairfit_app.controls.panel import Dialog


class BalanceDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend, record: SessionRecord) -> None:
        super().__init__(parent, backend, "Check the balance")
        self._plan, self._tuning = record.plan, Tuning.of(record.recommended, record.plan)
        self.play = button("&Play", self._play, "primary")
        self.left = button("Heard on their le&ft", partial(self._heard_in, "left"))
        self.middle = button("In the &middle: save", self._save)
        self.right = button("Heard on their &right", partial(self._heard_in, "right"))
        self.undo = button("U&ndo", self._undo)
        self._change = label("", "muted")
        self.lay_out(
            label("Play the talker, and ask the client where they hear the voice."),
            card("", row(self.right, self.middle, self.left), self._change),
            buttons=row(
                self.play,
                button("Stop", backend.stop),
                None,
                self.undo,
                button("Close", self.reject),
            ),
        )
        self.setMinimumWidth(540)
        backend.changed.connect(self._show)
        self.finished.connect(backend.stop)
        self._show(backend.view)
        self._refit()

    def _play(self) -> None:
        sound = balance.SCENE, AVERAGE_SPEECH_DB_SPL, self._tuning.fitting
        self.message.say("")
        self.do(lambda controller: controller.sound_tests.listen(*sound))

    def _heard_in(self, ear: Ear) -> None:
        try:
            self._tuning = balance.toward_middle(self._tuning, ear, self._plan)
        except InputError as error:
            self.message.say(str(error))
        else:
            self._refit()

    def _undo(self) -> None:
        self._tuning = self._tuning.undone()
        self._refit()

    def _refit(self) -> None:
        first, fitting = self._tuning.settings[0], self._tuning.fitting
        after, before = (each.output_db_spl(AVERAGE_SPEECH_DB_SPL) for each in (fitting, first))
        self._change.setText(f"Change in the overall level: {per_ear(after - before, 0)} dB.")
        self.undo.setEnabled(self._tuning.can_undo)
        self.message.say("")
        self.do(lambda controller: controller.sound_tests.refit(fitting))

    def _save(self) -> None:
        fitting = self._tuning.fitting
        self.do(lambda controller: controller.save_balance(fitting), lambda _: self.accept())

    def _show(self, view: View) -> None:
        for answer in (self.left, self.middle, self.right):
            answer.setEnabled(view.sound_test == "live")
