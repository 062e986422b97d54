"""Listen continuously, switch between settings, and adjust one by hand while it plays."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QProgressBar, QRadioButton, QWidget

from pairfit.errors import InputError
from pairfit.records.advice.target_tables import both_ears
from pairfit.records.record import SessionRecord
from pairfit.session.checks import LEVEL_RANGE_DB_SPL
from pairfit.session.tuning import CONTROLS, STEP_DB, Control, Tuning, floor_caution
from pairfit.session.view import View
from pairfit.sound.bands import BAND_NAMES, TONES
from pairfit.sound.fitting import UNAIDED, Fitting
from pairfit.sound.scene import PROGRAMS, Scene
from pairfit.units import EARS, RIGHT_FIRST, Ear
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import (
    button,
    card,
    column,
    confirm,
    exclusive,
    highlight,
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
EAR_COLUMNS: dict[Ear, int] = {"right": 3, "left": 8}
"""Each ear's first column in the grid. An empty one stands between them."""
METER_COLUMN = 12
GAP = 16
BAND_TITLES = [f"{tone.title()}\n{BAND_NAMES[at]}" for tone, bands in TONES.items() for at in bands]


def _cell(text: str = "", style: str = "") -> QLabel:
    cell = label(text, style, wrap=False)
    cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return cell


def _add_cells(grid: QGridLayout, line: int, first: int, cells: Iterable[QWidget]) -> None:
    for at, cell in enumerate(cells, start=first):
        grid.addWidget(cell, line, at)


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
        self.values = {ear: [_cell("–", ear) for _ in VALUES] for ear in RIGHT_FIRST}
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
        self.resize(1000, 560)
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
        headings: dict[int, tuple[str, ...]] = {
            1: ("Gain", "Loud sounds"),
            METER_COLUMN: ("Input", "", "Gain"),
        }
        for ear, first in EAR_COLUMNS.items():
            grid.addWidget(_cell(f"{ear.title()} ear, gain (dB)", ear), 0, first, 1, len(VALUES))
            headings[first] = VALUES
        grid.addWidget(self._meters_heading, 0, METER_COLUMN, 1, 4)
        for first, texts in headings.items():
            _add_cells(grid, 1, first, (_cell(text, "muted") for text in texts))
        grid.setColumnMinimumWidth(EAR_COLUMNS["left"] - 1, GAP)
        for line, (name, band) in enumerate(zip(BAND_TITLES, self.bands, strict=True), start=2):
            grid.addWidget(label(name, wrap=False), line, 0)
            grid.addLayout(band.gain, line, 1)
            grid.addLayout(band.loud, line, 2)
            for ear, first in EAR_COLUMNS.items():
                _add_cells(grid, line, first, band.values[ear])
            meters = zip(band.meters, band.readings, strict=True)
            _add_cells(grid, line, METER_COLUMN, chain(*meters))
        start = "advice" if self._record.trials else "baseline"
        note = label(f"In brackets: the change from the {start}, before the limiter.", "muted")
        grid.addWidget(note, grid.rowCount(), 0, 1, -1)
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
        advised, fitting = self._tuning.settings[0], self.fitting
        for ear, view in both_ears(self._record, advised, fitting).items():
            for at, texts in enumerate(view.rows.values()):
                for band, text in zip(self.bands, texts, strict=True):
                    band.values[ear][at].setText(text.replace(" ", "\n"))
        self.save.setEnabled(fitting not in (advised, UNAIDED))
        self._lead_on()
        caution = floor_caution(self._record.plan, fitting) if fitting != UNAIDED else None
        self.message.say(caution, "warning")
        self.do(lambda controller: controller.sound_tests.refit(fitting))

    def _lead_on(self) -> None:
        is_changed = self._tuning.can_undo and self.save.isEnabled()
        highlight(self.save, is_changed)
        highlight(self.play, not is_changed and self.backend.view.sound_test != "live")

    def _save(self) -> None:
        fitting = self.fitting
        self.do(lambda controller: controller.save_by_hand(fitting), lambda _: self.accept())

    def _show(self, view: View) -> None:
        self._lead_on()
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
