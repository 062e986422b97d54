"""Calibrate with a coupler, a probe microphone or a sound level meter."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPushButton, QWidget

from pairfit.errors import InputError
from pairfit.playback.calibration import Calibration
from pairfit.playback.earphones import EARPHONE_NAMES
from pairfit.playback.readings import Place, levels_typed
from pairfit.session.controller import Controller
from pairfit.sound.bands import BAND_NAMES, BANDS
from pairfit.units import EARS, RIGHT_FIRST
from pairfit_app.backend import Backend
from pairfit_app.calibration.dialog import CalibrationDialog
from pairfit_app.controls.basics import button, choice, form, highlight, label, number

METERS = {
    "2 cc coupler": "coupler",
    "Probe microphone or ear simulator (eardrum)": "eardrum",
    "Sound level meter (free field)": "free field",
}

STEPS = (
    "1. Set the meter to Z or C weighting, and to slow or averaged.",
    "2. Play the noise to one ear, and type the level that the meter shows. Repeat for each box.",
    "3. If the room's own noise is near that level, raise the noise and read it again.",
)


class MeterDialog(CalibrationDialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Calibrate with a meter")
        self._played_db_fs: dict[Place, float] = {}
        self._has_earphones = backend.view.connection.route != "aids"
        earphones = {name: earphone for earphone, name in EARPHONE_NAMES.items()}
        self.reference = choice(
            "What measures the level", earphones if self._has_earphones else METERS
        )
        self.is_clinics = QCheckBox("These aids are the &clinic's: use this for every client")
        self.is_clinics.setHidden(self._has_earphones)
        self.is_clinics.setEnabled(False)
        self.reference.currentIndexChanged.connect(self._offer_sharing)
        self.reference.setPlaceholderText("Choose one")
        self.reference.setCurrentIndex(-1)
        self.level = number("Level of the noise", -80, -20, -45, "dB FS")
        self.level.setToolTip("0 dB FS is the most that the device can give.")
        self.level.setSingleStep(5)
        self.by_band = QCheckBox("&Band by band, to even out the device's frequency response")
        self.readings: dict[Place, QLineEdit] = {}
        self.plays: dict[Place, QPushButton] = {}
        whole, bands = self._grid([None]), self._grid(list(range(BANDS)))
        bands.hide()
        self.by_band.toggled.connect(whole.setHidden)
        self.by_band.toggled.connect(bands.setVisible)
        # Earphones are far from flat in a free field's terms, so one reading would not do.
        self.by_band.setChecked(self._has_earphones)
        self.by_band.setHidden(self._has_earphones)
        self.lay_out(
            *map(label, STEPS),
            form({"&Measured with": self.reference, "&Noise level": self.level}),
            self.is_clinics,
            self.by_band,
            whole,
            bands,
            None,
            buttons=self.buttons,
        )
        self.setMinimumWidth(620)

    def _offer_sharing(self) -> None:
        self.is_clinics.setEnabled(self.reference.currentData() in ("coupler", "free field"))
        if not self.is_clinics.isEnabled():
            self.is_clinics.setChecked(False)

    def _grid(self, bands: list[int | None]) -> QWidget:
        widget = QWidget()
        grid = QGridLayout(widget)
        grid.setContentsMargins(0, 6, 0, 0)
        for side, ear in enumerate(RIGHT_FIRST):
            title = f"{ear.capitalize()} ear{'' if ear in self.aided_ears else ' (optional)'}"
            grid.addWidget(label(title, ear), 0, 1 + 2 * side, 1, 2)
            for at, band in enumerate(bands, start=1):
                name = "Whole noise" if band is None else BAND_NAMES[band]
                if not side:
                    grid.addWidget(label(name, wrap=False), at, 0)
                play = self.plays[ear, band] = button("Play", partial(self._play, (ear, band)))
                play.setAccessibleName(f"Play {name} in the {ear} ear")
                reading = self.readings[ear, band] = QLineEdit(placeholderText="dB SPL")
                reading.setAccessibleName(f"Level shown for {name} in the {ear} ear")
                reading.setEnabled(False)
                grid.addWidget(play, at, 1 + 2 * side)
                grid.addWidget(reading, at, 2 + 2 * side)
        return widget

    def _play(self, place: Place) -> None:
        level_db_fs, reading = self.level.value(), self.readings[place]

        def playing(_: None) -> None:
            if self._played_db_fs.get(place, level_db_fs) != level_db_fs:
                reading.clear()  # It was read at another level.
            self._played_db_fs[place] = level_db_fs
            self.message.say("")
            highlight(self.save, True)
            reading.setEnabled(True)
            reading.setFocus()

        self.do(lambda controller: controller.sound_tests.play_noise(*place, level_db_fs), playing)

    def _maker(self) -> Callable[[Controller], Calibration]:
        texts = {place: reading.text().strip() for place, reading in self.readings.items()}
        played_db_fs, reference = dict(self._played_db_fs), self.reference.currentData()
        by_band, is_clinics = self.by_band.isChecked(), self.is_clinics.isChecked()

        def calibrate(controller: Controller) -> Calibration:
            if reference is None:
                raise InputError("Say what measured the levels.")
            levels = levels_typed(texts, played_db_fs, by_band=by_band, aided_ears=self.aided_ears)
            device = controller.connection.calibration().device
            if self._has_earphones:
                calibration = Calibration.on_coupler(device, *levels, reference)
            else:
                calibration = Calibration.measured(device, *levels, reference)
            has_both_sides = len(levels[0]) == len(EARS)
            is_shared = has_both_sides and (is_clinics or self._has_earphones)
            return replace(calibration, owner="clinic" if is_shared else "client")

        return calibrate
