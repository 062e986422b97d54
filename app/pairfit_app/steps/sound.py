"""Step 2: the device, its calibration, and the level check."""

from PySide6.QtCore import Signal

from pairfit.playback.routes import ROUTES
from pairfit.session.view import View
from pairfit.units import RIGHT_FIRST
from pairfit_app.backend import Backend
from pairfit_app.calibration.card import CalibrationCard
from pairfit_app.calibration.device import DeviceCard
from pairfit_app.calibration.discomfort import DiscomfortDialog
from pairfit_app.controls.basics import button, card, column, label, row
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.steps.level_check import LevelCheckCard


class SoundStep(Panel):
    finished = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.device = DeviceCard(backend)
        self.calibration = CalibrationCard(backend)
        self.level_check = LevelCheckCard(backend)
        self.level_check.finished.connect(self.finished)
        self._instructions = label()
        self.ceilings = {ear: label("", ear, wrap=False) for ear in RIGHT_FIRST}
        self.discomfort = button(
            "Measure &discomfort…", lambda: DiscomfortDialog(self, backend).open()
        )
        ceiling = card(
            "Ceiling",
            row(*self.ceilings.values()),
            label(
                "Nothing plays above it. It is the ear's discomfort level, measured or estimated, "
                "and only as true as the calibration.",
                "muted",
            ),
            row(self.discomfort, None),
        )
        steps = column(self.device, self.calibration, self.level_check, None)
        notes = column(card("Before you start", self._instructions), ceiling, None)
        self.setLayout(column(scrolling(Beside(steps, notes, (2, 1)))))

    def show_view(self, view: View) -> None:
        connection = view.connection
        self._instructions.setText("\n\n".join(ROUTES[connection.route].instructions))
        self.discomfort.setEnabled(connection.checked)
        self.discomfort.setToolTip("" if connection.checked else "Check the level first.")
        if view.record:
            ceiling_db_spl = view.record.plan.ceiling_on(connection.calibration)
            for ear, at in RIGHT_FIRST.items():
                self.ceilings[ear].setText(f"{ear.title()} {ceiling_db_spl[at]:.0f} dB SPL")
