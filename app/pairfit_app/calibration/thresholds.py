"""Estimate the calibration from the softest beeps that the listener hears through the aids."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from pairfit.playback.calibration import THRESHOLD_FREQUENCIES_HZ, Calibration
from pairfit.playback.thresholds import HEARD_STEP_DB, UNHEARD_STEP_DB, ThresholdSearch
from pairfit.session.controller import Controller
from pairfit.tables.numbers import number
from pairfit.units import RIGHT_FIRST
from pairfit_app.backend import Backend
from pairfit_app.calibration.dialog import CalibrationDialog
from pairfit_app.controls.basics import Table, button, highlight, label, row
from pairfit_app.controls.theme import colours


class ThresholdsDialog(CalibrationDialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Calibrate from thresholds")
        self._search = ThresholdSearch(self.aided_ears)
        self._tone = label("", "figure")
        self._table = Table("Thresholds found", [f"{hz} Hz" for hz in THRESHOLD_FREQUENCIES_HZ])
        self.play = button("&Play", partial(self._play, 0))
        self.down = button("Heard: &down 10", partial(self._play, HEARD_STEP_DB))
        self.up = button("Not heard: &up 5", partial(self._play, UNHEARD_STEP_DB))
        self.mark = button("&Mark threshold", lambda: self._go_on(self._search.marked()))
        skip = button("S&kip", lambda: self._go_on(self._search.skipped()))
        self.lay_out(
            label(
                "Find the softest beeps that the client hears, as in audiometry. 0 dB is the "
                "most that the device can give. The audiogram then tells how loud the device is, "
                "but thresholds vary by 5 dB or so, and a meter is better."
            ),
            self._tone,
            row(self.play, self.down, self.up, None, self.mark, skip),
            self._table,
            None,
            buttons=self.buttons,
        )
        self._show(self._search, played=False)

    def _play(self, step_db: float) -> None:
        search = self._search.stepped(step_db)
        self.do(
            lambda controller: controller.sound_tests.play_beeps(*search.tone, search.level_db_fs),
            lambda _: self._show(search, played=True),
        )

    def _go_on(self, search: ThresholdSearch) -> None:
        self._show(search, played=False)
        self.play.setFocus()

    def _show(self, search: ThresholdSearch, played: bool) -> None:
        self._search, (ear, hz) = search, search.tone
        self.message.say("")
        self.mark.setEnabled(played)
        is_complete = len(search.found_db_fs) == len(self.aided_ears) * len(
            THRESHOLD_FREQUENCIES_HZ
        )
        highlight(self.play, not (played or is_complete))
        highlight(self.save, is_complete)
        self._tone.setStyleSheet(f"color: {getattr(colours(), ear)}")
        self._tone.setText(f"{ear.capitalize()} ear, {hz} Hz, {number(search.level_db_fs)} dB")
        found = {tone: f"{number(level)} dB" for tone, level in search.found_db_fs.items()}
        self._table.fill(
            {
                ear.capitalize(): [found.get((ear, hz), "") for hz in THRESHOLD_FREQUENCIES_HZ]
                for ear in RIGHT_FIRST
                if ear in self.aided_ears
            }
        )

    def _maker(self) -> Callable[[Controller], Calibration]:
        found = self._search.found_db_fs
        return lambda controller: Calibration.estimated(
            controller.connection.calibration().device,
            found,
            controller.session.record.plan.audiogram,
            self.aided_ears,
        )
