"""How the leading setting should fare against the baseline: a dot, in a band of uncertainty."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from pairfit.records.advice.sentences import PAIRS
from pairfit.records.advice.standing import Wins
from pairfit_app.controls.theme import colours

MARGIN = 10
TRACK_HEIGHT = 12
DOT_RADIUS = 8
BAND_OPACITY = 0.4


class WinsGauge(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.wins: Wins | None = None
        self.setAccessibleName(f"Expected wins in {PAIRS} blind pairs")
        self.setMinimumSize(340, 2 * self.fontMetrics().height() + 2 * DOT_RADIUS + 10)

    def show_wins(self, wins: Wins | None) -> None:
        self.wins = wins
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_scale(painter)
            painter.setPen(Qt.PenStyle.NoPen)
            self._paint_band(painter, 0, PAIRS, colours().line)
            if self.wins:
                painter.setOpacity(BAND_OPACITY)
                self._paint_band(painter, self.wins.low, self.wins.high, colours().accent)
                painter.setOpacity(1)
                painter.drawEllipse(self._at(self.wins.expected), DOT_RADIUS, DOT_RADIUS)

    def _paint_scale(self, painter: QPainter) -> None:
        align, inside = Qt.AlignmentFlag, self.rect().adjusted(MARGIN, 0, -MARGIN, 0)
        painter.setPen(QColor(colours().muted))
        painter.drawText(inside, align.AlignTop | align.AlignLeft, "Baseline wins")
        painter.drawText(inside, align.AlignTop | align.AlignHCenter, "Even")
        painter.drawText(inside, align.AlignTop | align.AlignRight, "Leading setting wins")
        for wins in range(PAIRS + 1):
            place = QRectF(self._at(wins).x() - MARGIN, 0, 2 * MARGIN, self.height())
            painter.drawText(place, align.AlignBottom | align.AlignHCenter, str(wins))

    def _paint_band(self, painter: QPainter, low: int, high: int, colour: str) -> None:
        radius = TRACK_HEIGHT / 2
        corner = QPointF(radius, radius)
        painter.setBrush(QColor(colour))
        band = QRectF(self._at(low) - corner, self._at(high) + corner)
        painter.drawRoundedRect(band, radius, radius)

    def _at(self, wins: int) -> QPointF:
        return QPointF(MARGIN + (self.width() - 2 * MARGIN) * wins / PAIRS, self.height() / 2)
