"""The calibration that holds for this client, and the ways to make one."""

from functools import partial

from pairfit.playback.calibration import Calibration, Owner
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.calibration.audiometer import AudiometerDialog
from pairfit_app.calibration.meter import MeterDialog
from pairfit_app.calibration.thresholds import ThresholdsDialog
from pairfit_app.controls.basics import (
    Message,
    button,
    card,
    column,
    confirm,
    highlight,
    holder,
    row,
)
from pairfit_app.controls.panel import Panel

OWNERS: dict[Owner, str] = {"client": "This &client's", "clinic": "The clinic's &equipment"}


class CalibrationCard(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.state = Message()
        self.tone = button("With a &tone…", lambda: AudiometerDialog(self, backend).open())
        self.meter = button("With a &meter…", lambda: MeterDialog(self, backend).open())
        self.thresholds = button(
            "From t&hresholds…", lambda: ThresholdsDialog(self, backend).open()
        )
        self.remove = button("Remove…", self._remove)
        self.claims = {
            owner: button(text, partial(self._claim, owner)) for owner, text in OWNERS.items()
        }
        self._whose = holder(row(*self.claims.values(), None))
        ways = row(self.tone, self.meter, self.thresholds, None, self.remove)
        self.setLayout(column(card("Calibration", self.state, self._whose, ways)))

    def show_view(self, view: View) -> None:
        connection = view.connection
        is_connected, unclaimed = connection.status == "connected", connection.known.unclaimed
        if not is_connected:
            self.state.say(None)
        elif connection.stored:
            self.state.say(_described(connection.stored))
        elif unclaimed:
            question = "Whose is it? If it was made for someone else, calibrate again."
            self.state.say(f"Stored for this device: {unclaimed}. {question}", "warning")
        else:
            self.state.say("Uncalibrated, so levels are a guess. Calibrate it:", "warning")
        self._whose.setVisible(is_connected and unclaimed is not None)
        self.claims["clinic"].setVisible(unclaimed is not None and not unclaimed.is_on_an_ear)
        self.tone.setVisible(connection.route == "audiometer")
        highlight(self.tone, connection.needs_the_tone)
        for widget in (self.tone, self.meter, self.thresholds, self.remove):
            widget.setEnabled(is_connected)
        self.remove.setVisible(connection.stored is not None)

    def _remove(self) -> None:
        question = f"Remove the calibration of {self.backend.view.connection.device}?"
        if confirm(self, question, "Remove"):
            self.backend.do(lambda controller: controller.calibrate(None))

    def _claim(self, owner: Owner) -> None:
        self.backend.do(lambda controller: controller.claim_calibration(owner))


def _described(calibration: Calibration) -> str:
    whom = "every client" if calibration.owner == "clinic" else "this client"
    left, right = (f"{max(levels):.0f}" for levels in calibration.full_scale_db_spl)
    most = f"{right} dB SPL" if left == right else f"{right} dB SPL right and {left} left"
    return f"{calibration}, for {whom}. The device gives up to {most}."
