"""What the calibration dialogs share."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from pairfit.playback.calibration import Calibration
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit.units import EARS
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, confirm, label, row
from pairfit_app.controls.panel import Dialog, Panel


class StopSound(Panel):
    """It shows whether a sound is playing, which the clinician cannot hear."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._state = label("", "muted", wrap=False)
        self.setLayout(row(button("Stop sound", backend.stop), self._state))

    def show_view(self, view: View) -> None:
        self._state.setText("Playing" if view.sound_test else "")


class CalibrationDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend, title: str) -> None:
        super().__init__(parent, backend, title)
        record = backend.view.record
        self.aided_ears = record.plan.aided_ears if record else EARS
        self.save = button("&Save calibration", lambda: self.do(self._maker(), self._store))
        self.buttons = row(StopSound(backend), None, button("Cancel", self.reject), self.save)
        self.finished.connect(backend.stop)

    def _maker(self) -> Callable[[Controller], Calibration]:
        """A job that makes the calibration from what is in the dialog now."""
        raise NotImplementedError

    def _store(self, calibration: Calibration) -> None:
        self.backend.stop()
        if not calibration.doubt or confirm(self, calibration.doubt, "The readings are right"):
            self.do(lambda controller: controller.calibrate(calibration), lambda _: self.accept())
