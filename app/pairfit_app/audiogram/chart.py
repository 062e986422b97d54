"""An audiogram in the clinic's symbols."""

from collections.abc import Sequence
from math import log2

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from pairfit.charts.audiogram import LEVELS_DB_HL, audiogram_chart, audiogram_key
from pairfit.charts.chart import Symbol
from pairfit.hearing.audiogram import AUDIOMETRIC_HZ, NORMAL_DB_HL
from pairfit.hearing.points import Point
from pairfit_app.charts.symbols import colour_of, outline
from pairfit_app.controls.theme import colours

STEP_DB = 5
_SIZE = 5.5
_CENTRED = Qt.AlignmentFlag.AlignCenter


class AudiogramChart(QWidget):
    clicked = Signal(int, int)
    """The nearest test frequency in Hz, and level in dB HL."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Audiogram chart")
        self.setAccessibleDescription("The table below holds the same levels.")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 190)
        self.show_points([], AUDIOMETRIC_HZ)

    def show_points(self, points: Sequence[Point], frequencies_hz: Sequence[int]) -> None:
        self._chart, self._key = audiogram_chart(points, frequencies_hz), audiogram_key(points)
        self._frequencies_hz = frequencies_hz
        self.update()

    def position(self, frequency_hz: float, level_db_hl: float) -> QPointF:
        return self._at(*self._chart.place(frequency_hz, level_db_hl)[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if event.button() == Qt.MouseButton.LeftButton and self._area().contains(at):
            levels = range(LEVELS_DB_HL[0], LEVELS_DB_HL[1] + 1, STEP_DB)
            self.clicked.emit(
                min(self._frequencies_hz, key=lambda hz: abs(self.position(hz, 0).x() - at.x())),
                min(levels, key=lambda level: abs(self.position(1000, level).y() - at.y())),
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for role, hz, levels_db_hl, _ in self._chart.lines:
                a, b = (self._at(*end) for end in self._chart.place(hz, levels_db_hl))
                gap = (b - a) * (_SIZE * 1.3 / QLineF(a, b).length())
                painter.setPen(QPen(QColor(colour_of(role)), 1.5))
                painter.drawLine(a + gap, b - gap)
            for symbol, *point in self._chart.marks:
                _paint_symbol(painter, self.position(*point), symbol)
            self._paint_key(painter)

    def _at(self, across: float, up: float) -> QPointF:
        area = self._area()
        return area.bottomLeft() + QPointF(across * area.width(), -up * area.height())

    def _area(self) -> QRectF:
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(2.8 * line, line + 6, -1, -line - 12)

    def _paint_axes(self, painter: QPainter) -> None:
        area, c, line = self._area(), colours(), self.fontMetrics().height()
        painter.fillRect(area, c.card)
        normal = QRectF(area)
        normal.setBottom(self.position(1000, NORMAL_DB_HL).y())
        painter.fillRect(normal, c.window)
        every = 10 if area.height() > 14 * (line + 2) else 20
        for level in range(-10, int(self._chart.y.start), 10):
            y = self.position(1000, level).y()
            painter.setPen(c.line if level else c.unaided)
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            if level % every == 0:
                painter.setPen(c.muted)
                box = QRectF(0, y - line, area.left() - 6, 2 * line)
                aligned = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(box, aligned, str(level).replace("-", "−"))
        for hz in self._frequencies_hz:
            x, is_octave = self.position(hz, 0).x(), log2(hz / 1000).is_integer()
            painter.setPen(
                QPen(
                    QColor(c.line), 1, Qt.PenStyle.SolidLine if is_octave else Qt.PenStyle.DashLine
                )
            )
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            if is_octave:
                painter.setPen(c.muted)
                painter.drawText(QRectF(x - 40, 0, 80, line + 4), _CENTRED, short_hz(hz))
        painter.setPen(c.line)
        painter.drawRect(area)
        painter.setPen(c.muted)
        painter.drawText(QRectF(0, 0, area.left() + line, line + 4), _CENTRED, "Hz")
        painter.save()
        painter.translate(0, area.bottom())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, area.height(), line), _CENTRED, self._chart.y.label)
        painter.restore()

    def _paint_key(self, painter: QPainter) -> None:
        x, y = self._area().left(), self.height() - self.fontMetrics().height() / 2 - 2
        for text, symbols in self._key.items():
            half = _SIZE * (3 if len(symbols) > 1 else 1.2)
            for symbol in symbols:
                _paint_symbol(painter, QPointF(x + half, y), symbol)
            painter.setPen(colours().muted)
            x += 2 * half + 5
            painter.drawText(QRectF(x, y - 20, 200, 40), Qt.AlignmentFlag.AlignVCenter, text)
            x += self.fontMetrics().horizontalAdvance(text) + 16


def short_hz(frequency_hz: int) -> str:
    return str(frequency_hz) if frequency_hz < 1000 else f"{frequency_hz / 1000:g}k"


def _paint_symbol(painter: QPainter, at: QPointF, symbol: Symbol) -> None:
    pen = QPen(QColor(colour_of(symbol.role)), 1.8)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.strokePath(outline(symbol, _SIZE).translated(at), pen)
