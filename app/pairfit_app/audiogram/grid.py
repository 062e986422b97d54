"""An audiogram's levels as a table: a row per ear and test, a column per frequency."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QTableWidgetItem

from pairfit.errors import InputError
from pairfit.hearing.audiogram import AUDIOMETRIC_HZ
from pairfit.hearing.points import KINDS, Kind, Point, check_point, is_missing, read_point
from pairfit.units import RIGHT_FIRST, Ear
from pairfit_app.audiogram.chart import short_hz
from pairfit_app.controls.basics import Table
from pairfit_app.controls.theme import colours
from pairfit_app.controls.typing_grid import TypingGrid

ROWS: list[tuple[Ear, Kind]] = [(ear, kind) for kind in KINDS for ear in RIGHT_FIRST]
_SUFFIXES: dict[Kind, str] = {"air": "", "bone": " bone", "discomfort": " UCL"}


class AudiogramGrid(TypingGrid):
    def __init__(self) -> None:
        super().__init__("Levels in dB HL, or NR for no response")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setMinimumSectionSize(16)
        self.show_points([])

    def show_points(self, points: list[Point]) -> None:
        texts = {(p.ear, p.kind, round(p.frequency_hz)): str(p.reading) for p in points}
        self.frequencies_hz = sorted({*AUDIOMETRIC_HZ, *(hz for _, _, hz in texts)})
        self.set_rows([[texts.get((*row, hz), "") for hz in self.frequencies_hz] for row in ROWS])
        self.setHorizontalHeaderLabels(list(map(short_hz, self.frequencies_hz)))
        self.setVerticalHeaderLabels([ear.title() + _SUFFIXES[kind] for ear, kind in ROWS])
        self.show_kinds(set())
        self.read()

    def show_kinds(self, kinds: set[Kind]) -> None:
        """Air conduction and any test with an entry always show, so nothing counts unseen."""
        self.kinds = {
            "air",
            *kinds,
            *(k for (_, k), row in zip(ROWS, self.rows(), strict=True) if any(row)),
        }
        for row, (_, kind) in enumerate(ROWS):
            self.setRowHidden(row, kind not in self.kinds)
        self.setFixedHeight(Table.ROW_HEIGHT * (2 * len(self.kinds) + 1) + 2)

    def cell_for(self, ear: Ear, kind: Kind, frequency_hz: int) -> QTableWidgetItem:
        return self.cell(ROWS.index((ear, kind)), self.frequencies_hz.index(frequency_hz))

    def read(self) -> tuple[list[Point], list[str]]:
        """The usable points, and what is wrong with each other entry. Faulty cells are marked."""
        points, faults = [], []
        for (ear, kind), texts in zip(ROWS, self.rows(), strict=True):
            if kind not in self.kinds and not any(texts):
                continue
            for hz in self.frequencies_hz:
                item, fault = self.cell_for(ear, kind, hz), ""
                try:
                    if not is_missing(item.text()):
                        check_point(point := read_point(ear, kind, hz, item.text()))
                        points.append(point)
                except InputError as error:
                    faults.append(fault := str(error))
                name = f"{ear} ear's {KINDS[kind]} at {hz} Hz: {item.text() or 'not measured'}"
                self._mark(item, ear, fault or name, bool(fault))
        return points, faults

    def _mark(self, item: QTableWidgetItem, ear: Ear, spoken: str, faulty: bool) -> None:
        font = self.font()
        font.setStrikeOut(faulty)
        if len(item.text()) > 4:
            font.setPointSizeF(font.pointSizeF() * 0.8)
        with QSignalBlocker(self):
            item.setData(Qt.ItemDataRole.AccessibleTextRole, spoken)
            item.setFont(font)
            item.setForeground(QColor(colours().danger if faulty else getattr(colours(), ear)))
            item.setBackground(QColor(colours().danger_tint) if faulty else QBrush())
