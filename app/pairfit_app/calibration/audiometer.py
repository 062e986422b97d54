"""Calibrate through an audiometer's external input, with a tone."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from pairfit.errors import InputError
from pairfit.playback.calibration import Calibration
from pairfit.playback.earphones import EARPHONE_NAMES, SPEECH_ZERO_DB_SPL
from pairfit.session.controller import Controller
from pairfit_app.backend import Backend
from pairfit_app.calibration.dialog import CalibrationDialog
from pairfit_app.controls.basics import button, choice, form, highlight, label, number, row

DIAL_RANGE_DB_HL = (40, 90)
USUAL_DIAL_DB_HL = 75
"""0 VU then lies near a usual ceiling, so that no sound overloads the input."""
STEPS = (
    "1. Turn the dials down, keep the phones off the client, and play the tone.",
    "2. Set the input gain of both channels until their meters show 0 VU.",
    "3. Stop the tone. Set both dials to the level below, in speech mode, and leave them there.",
)


class AudiometerDialog(CalibrationDialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Calibrate with a tone")
        self._tone_db_fs: float | None = None
        self.earphone = choice(
            "Earphones", {EARPHONE_NAMES[each].split(",")[0]: each for each in SPEECH_ZERO_DB_SPL}
        )
        self.earphone.setPlaceholderText("Choose them")
        self.earphone.setCurrentIndex(-1)
        self.dial = number("Dial", *DIAL_RANGE_DB_HL, USUAL_DIAL_DB_HL, "dB HL")
        self.dial.setSingleStep(5)
        self.play = button("&Play the tone", self._play, "primary")
        self.lay_out(
            *map(label, STEPS),
            row(self.play, None),
            form({"&Earphones": self.earphone, "&Dials": self.dial}),
            label("The audiometer must be calibrated for speech to ANSI S3.6.", "muted"),
            None,
            buttons=self.buttons,
        )
        self.setMinimumWidth(620)

    def _play(self) -> None:
        def playing(level_db_fs: float) -> None:
            self._tone_db_fs = level_db_fs
            highlight(self.play, False)
            highlight(self.save, True)
            self.message.say("")

        self.do(lambda controller: controller.sound_tests.play_tone(), playing)

    def _maker(self) -> Callable[[Controller], Calibration]:
        tone_db_fs, earphone = self._tone_db_fs, self.earphone.currentData()
        dial_db_hl = self.dial.value()

        def calibrate(controller: Controller) -> Calibration:
            if tone_db_fs is None or earphone is None:
                raise InputError("Set the input with the tone, and say which earphones these are.")
            device = controller.connection.calibration().device
            return Calibration.through_audiometer(device, tone_db_fs, dial_db_hl, earphone)

        return calibrate
