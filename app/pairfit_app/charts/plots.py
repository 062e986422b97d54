"""Any `Chart`, in the theme's colours. A plotting library would take a quarter second to load."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from pairfit.charts.chart import DASHES, Chart, Series, role_name
from pairfit_app.charts.symbols import colour_of, outline
from pairfit_app.controls.theme import colours

GAP = 5
LINE_WIDTH = 2
MARK_RADIUS = 8
AREA_OPACITY = 0.15
GRID_OPACITY = 0.55
_CENTRED = Qt.AlignmentFlag.AlignCenter
_BESIDE_AXIS = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_KEYS = {"unaided": "·····", "prescribed": "– – –", "discomfort": "–·–·"}


def legend_text(roles: Iterable[str]) -> str:
    return key_text({role: role_name(role).title() for role in roles})


def key_text(names: Mapping[str, str]) -> str:
    """For a label: each role's line and name, in its colour."""
    entries = (
        f'<span style="color:{colour_of(role)}">{_KEYS.get(role, "——")} {name}</span>'
        for role, name in names.items()
    )
    return " &nbsp;&nbsp; ".join(entries)


class ChartView(QWidget):
    """Blank until it is given a chart."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._plot = QRectF()
        self.setMinimumHeight(170)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(240, self.minimumHeight())

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.setAccessibleName(chart.title)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.chart:
            self._plot = self._inside_the_axes(self.chart)
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), colours().card)
                self._paint_words(painter, self.chart)
                self._paint_plot(painter, self.chart)

    def _at(self, across: float, up: float) -> QPointF:
        """From shares of the plot."""
        plot = self._plot
        return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

    def _inside_the_axes(self, chart: Chart) -> QRectF:
        width_of, line = self.fontMetrics().horizontalAdvance, self.fontMetrics().height()
        left = max(map(width_of, chart.y.ticks.values()), default=0) + 2 * GAP
        left += line + GAP if chart.y.label else 0
        top = line + GAP if any(chart.panels) else line / 2
        bottom = 2 * line + GAP if chart.x.label else line / 2
        return QRectF(self.rect()).adjusted(left, top, -line / 2 - GAP, -bottom)

    def _paint_words(self, painter: QPainter, chart: Chart) -> None:
        plot, line = self._plot, self.fontMetrics().height()
        painter.setPen(colours().text)
        self._paint_along(painter, chart.panel_titles, 0)
        painter.setPen(colours().muted)
        self._paint_along(painter, chart.x_ticks, plot.bottom() + GAP / 2)
        self._paint_along(painter, [(0.5, chart.x.label)], self.height() - line)
        last_y = -float(line)
        for share, text in sorted(chart.y_ticks):
            if abs((y := self._at(0, share).y()) - last_y) >= self.fontMetrics().ascent():
                painter.drawText(
                    QRectF(0, y - line / 2, plot.left() - GAP, line), _BESIDE_AXIS, text
                )
                last_y = y
        painter.save()
        painter.translate(0, self.height())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, self.height(), line), _CENTRED, chart.y.label)
        painter.restore()

    def _paint_along(self, painter: QPainter, texts: list[tuple[float, str]], top: float) -> None:
        """A text that would run into the one before it is left out."""
        metrics, last = self.fontMetrics(), QRectF()
        for share, text in texts:
            width = metrics.horizontalAdvance(text) + GAP
            box = QRectF(self._at(share, 0).x() - width / 2, top, width, metrics.height())
            if not box.intersects(last):
                painter.drawText(last := box, _CENTRED, text)

    def _paint_plot(self, painter: QPainter, chart: Chart) -> None:
        def points(series: Series) -> list[QPointF]:
            return [self._at(*at) for at in chart.place(series.x, series.y, series.panel).tolist()]

        painter.setPen(colours().line)
        painter.setOpacity(GRID_OPACITY)
        painter.drawLines([QLineF(self._at(x, 0), self._at(x, 1)) for x, _ in chart.x_ticks])
        painter.drawLines([QLineF(self._at(0, y), self._at(1, y)) for y, _ in chart.y_ticks])
        painter.setOpacity(1)
        painter.drawPolyline([self._at(0, 1), self._at(0, 0), self._at(1, 0)])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for series in chart.areas:
            shade = QColor(colour_of(series.role))
            shade.setAlphaF(AREA_OPACITY)
            painter.setBrush(shade)
            painter.drawPolygon(points(series))
        # The first line is on top, so the baseline's dashes show where another is alike.
        for series in reversed(chart.lines):
            painter.setPen(_pen_of(series.role))
            painter.drawPolyline(points(series))
        painter.setPen(colours().text)
        for symbol, x, y in chart.marks:
            painter.setBrush(QColor(colour_of(symbol.role)))
            centre = self._at(*chart.place(x, y)[0])
            painter.drawPath(outline(symbol, MARK_RADIUS).translated(centre))


def _pen_of(role: str) -> QPen:
    pen = QPen(QColor(colour_of(role)), LINE_WIDTH)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if role in DASHES:
        pen.setDashPattern(DASHES[role])
    return pen
