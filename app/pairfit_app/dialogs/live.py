"""Listen continuously, switch between settings, and adjust one by hand while it plays."""

from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QProgressBar, QRadioButton, QWidget

from pairfit.errors import InputError
from pairfit.records.advice.targets import Targets
from pairfit.records.record import SessionRecord
from pairfit.session.checks import LEVEL_RANGE_DB_SPL
from pairfit.session.tuning import CONTROLS, STEP_DB, Control, Tuning, floor_caution
from pairfit.session.view import View
from pairfit.sound.bands import BAND_NAMES, TONES
from pairfit.sound.fitting import UNAIDED, Fitting
from pairfit.sound.scene import PROGRAMS, Scene
from pairfit.tables.numbers import number as written
from pairfit.units import EARS, RIGHT_FIRST, Ear
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import (
    button,
    card,
    column,
    confirm,
    exclusive,
    label,
    named,
    number,
    row,
)
from pairfit_app.controls.lazy import take_turn
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.pickers import SOUND_FILES, SourcePicker
from pairfit_app.controls.reflow import scrolling

OWN_SCENE = "This program's sound"
VALUES = ("Soft", "Average", "Loud", "Ratio")
BAND_TITLES = [f"{tone.title()}\n{BAND_NAMES[at]}" for tone, bands in TONES.items() for at in bands]


def _cell(text: str = "", style: str = "") -> QLabel:
    cell = label(text, style, wrap=False)
    cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return cell


class _Stepper(QHBoxLayout):
    """A button each for less and more."""

    def __init__(self, name: str, turn: partial[None]) -> None:
        super().__init__()
        self.less = named(button("−", partial(turn, -STEP_DB), "stepper"), f"Less: {name}")
        self.more = named(button("+", partial(turn, STEP_DB), "stepper"), f"More: {name}")
        self.setSpacing(2)
        self.addWidget(self.less)
        self.addWidget(self.more)


class _Band:
    """One band's steppers, its gains in each ear, and its meters."""

    def __init__(self, name: str, gain: partial[None], loud: partial[None]) -> None:
        self.gain = _Stepper(f"gain at {name}", gain)
        self.loud = _Stepper(f"loud sounds at {name}", loud)
        self.values = {ear: [_cell("", ear) for _ in VALUES] for ear in RIGHT_FIRST}
        self.meters = (
            named(QProgressBar(textVisible=False, minimum=20, maximum=100), f"Level at {name}"),
            named(QProgressBar(textVisible=False, minimum=-20, maximum=60), f"Gain at {name}"),
        )
        self.readings = [label(wrap=False) for _ in self.meters]
        for meter, reading in zip(self.meters, self.readings, strict=True):
            meter.setMinimumWidth(24)
            reading.setFixedWidth(40)


class LiveDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend, record: SessionRecord) -> None:
        super().__init__(parent, backend, "Listen and adjust")
        self._record, plan = record, record.plan
        self._tuning = Tuning.of(record.recommended, plan)
        self._scenes: dict[str | None, Scene] = {OWN_SCENE: plan.scene, **PROGRAMS}  # type: ignore[dict-item]
        self.source = SourcePicker(
            "Sound", {name: name for name in (OWN_SCENE, *PROGRAMS)}, "A file…", SOUND_FILES
        )
        self.level = number("Level", *LEVEL_RANGE_DB_SPL, 65, "dB SPL")
        self.level.setKeyboardTracking(False)
        self.play = button("&Play", self._play, "primary")
        self.bases = {QRadioButton("&Unaided"): UNAIDED, QRadioButton("&Baseline"): plan.prescribed}
        if record.personalised != plan.prescribed:
            self.bases[QRadioButton("P&ersonalised")] = record.personalised
        self.adjusted = QRadioButton("&Adjusted")
        self.ears: dict[tuple[Ear, ...], QRadioButton] = {
            EARS: QRadioButton("B&oth ears"),
            ("right",): QRadioButton("&Right"),
            ("left",): QRadioButton("Le&ft"),
        }
        self.ears[plan.aided_ears].setChecked(True)
        for option in self.ears.values():
            option.setEnabled(plan.aided_ears == EARS)
        self.steppers = {
            name: _Stepper(name.lower(), partial(self._turn, control))
            for name, control in CONTROLS.items()
        }
        self.bands = [
            _Band(name, *(partial(self._turn, Control((at,), of)) for of in ("all", "loud")))
            for at, name in enumerate(BAND_NAMES)
        ]
        self.undo = button("U&ndo", self._undo)
        self.save = button(
            "&Save as the advice" if record.trials else "&Save as baseline", self._save
        )
        self._state, self._limiter = (label("", "muted", wrap=False) for _ in range(2))
        self._meters_heading = _cell("", "muted")

        exclusive(self, *self.bases, self.adjusted)
        exclusive(self, *self.ears.values())
        for option in (*self.bases, self.adjusted):
            option.clicked.connect(self._refit)
        self.source.picked.connect(self._restart)
        self.level.valueChanged.connect(self._restart)
        top = row(self.source, self.level, self.play, button("Stop", backend.stop))
        top.setStretch(0, 1)
        quick = (column(_cell(name, "muted"), each) for name, each in self.steppers.items())
        body = column(
            card("", row(*self.bases, self.adjusted, None, *self.ears.values()), row(*quick)),
            None,
        )
        take_turn(self, lambda: body.insertWidget(1, card("", self._band_grid())))
        close = button("Close", self.reject)
        self.lay_out(
            top,
            scrolling(body),
            buttons=row(self._state, self._limiter, None, self.undo, self.save, close),
        )
        self.resize(920, 480)
        backend.changed.connect(self._show)
        self.finished.connect(backend.stop)
        self._show_tuning()

    @property
    def fitting(self) -> Fitting:
        chosen = (fitting for option, fitting in self.bases.items() if option.isChecked())
        return next(chosen, self._tuning.fitting)

    def reject(self) -> None:
        self.backend.stop()
        question = "Discard the changes that you have not saved?"
        if not self._tuning.can_undo or confirm(self, question, "Discard"):
            super().reject()

    def _band_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(6)
        for at, ear in enumerate(RIGHT_FIRST):
            heading = _cell(f"{ear.title()} ear, gain (dB)", ear)
            grid.addWidget(heading, 0, 3 + at * len(VALUES), 1, len(VALUES))
        headings = ("Gain", "Loud sounds", *VALUES * len(EARS), "Input", "", "Gain", "")
        for at, text in enumerate(headings, start=1):
            grid.addWidget(_cell(text, "muted"), 1, at)
        grid.addWidget(self._meters_heading, 0, len(headings) - 3, 1, 4)
        for line, (name, band) in enumerate(zip(BAND_TITLES, self.bands, strict=True), start=2):
            grid.addWidget(label(name, wrap=False), line, 0)
            grid.addLayout(band.gain, line, 1)
            grid.addLayout(band.loud, line, 2)
            meters = zip(band.meters, band.readings, strict=True)
            for at, widget in enumerate(chain(*band.values.values(), *meters), start=3):
                grid.addWidget(widget, line, at)
        return grid

    @property
    def _chosen_ears(self) -> tuple[Ear, ...]:
        return next(ears for ears, option in self.ears.items() if option.isChecked())

    def _play(self) -> None:
        source = self._scenes.get(self.source.value) or Path(self.source.value or "")
        level_db_spl, fitting = self.level.value(), self.fitting
        self.message.say(floor_caution(self._record.plan, fitting), "warning")
        self.do(lambda controller: controller.sound_tests.listen(source, level_db_spl, fitting))

    def _restart(self) -> None:
        if self.backend.view.sound_test == "live":
            self._play()

    def _turn(self, control: Control, change_db: float) -> None:
        try:
            tuning = self._tuning.switched_to(self.fitting)
            self._tuning = tuning.turned(control, change_db, self._chosen_ears)
        except InputError as error:
            self.message.say(str(error))
        else:
            self._show_tuning()

    def _undo(self) -> None:
        self._tuning = self._tuning.undone()
        self._show_tuning()

    def _show_tuning(self) -> None:
        same = (option for option, each in self.bases.items() if each == self._tuning.fitting)
        next(same, self.adjusted).setChecked(True)
        self.adjusted.setEnabled(self.adjusted.isChecked())
        self.undo.setEnabled(self._tuning.can_undo)
        self._refit()

    def _refit(self) -> None:
        fitting = self.fitting
        speech_gains_db = Targets(self._record, fitting).in_bands_db
        for ear, index in RIGHT_FIRST.items():
            gains_db, ratios = speech_gains_db[index].T, fitting.ratios[index]
            for band, by_level_db, ratio in zip(self.bands, gains_db, ratios, strict=True):
                texts = *map(written, by_level_db), written(ratio, 1)
                for cell, text in zip(band.values[ear], texts, strict=True):
                    cell.setText(text)
        self.save.setEnabled(fitting not in (self._record.recommended, UNAIDED))
        caution = floor_caution(self._record.plan, fitting) if fitting != UNAIDED else None
        self.message.say(caution, "warning")
        self.do(lambda controller: controller.sound_tests.refit(fitting))

    def _save(self) -> None:
        fitting = self.fitting
        self.do(lambda controller: controller.save_by_hand(fitting), lambda _: self.accept())

    def _show(self, view: View) -> None:
        meters, ear = view.meters, EARS.index(self._chosen_ears[-1])
        self._meters_heading.setText(f"{EARS[ear].title()} ear, as it plays")
        self._state.setText(
            f"{view.connection.calibration or view.connection.notice or 'Not connected'}"
        )
        limiting_db = meters.limiting_db[ear] if meters else 0
        self._limiter.setText(f"Limiting by {limiting_db:.0f} dB" if limiting_db >= 0.5 else "")
        for at, band in enumerate(self.bands):
            values = (
                (meters.levels_db_spl[ear, at], meters.gains_db[ear, at]) if meters else (-99, -99)
            )
            for bar, reading, value in zip(band.meters, band.readings, values, strict=True):
                bar.setValue(int(np.clip(value, bar.minimum(), bar.maximum())))
                reading.setText(f"{value:z.0f} dB" if meters else "")
