"""Still pyqtgraph plots in the theme's colours."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPolygonF
from PySide6.QtWidgets import QGraphicsPolygonItem

from pairfit.charts.chart import DASHES, Chart, role_name
from pairfit_app.charts.symbols import colour_of, outline
from pairfit_app.controls.theme import colours

_KEYS = {"unaided": "·····", "prescribed": "– – –", "baseline": "– – –", "discomfort": "–·–·"}


def legend_text(roles: Iterable[str]) -> str:
    return key_text({role: role_name(role).title() for role in roles})


def key_text(names: Mapping[str, str]) -> str:
    """For a label: each role's line and name, in its colour."""
    entries = (
        f'<span style="color:{colour_of(role)}">{_KEYS.get(role, "——")} {name}</span>'
        for role, name in names.items()
    )
    return " &nbsp;&nbsp; ".join(entries)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Make its curves once and update their data: recreated items leak."""

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__(background=colours().card, enableMenu=False)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.setMouseEnabled(x=False, y=False)
        self.hideButtons()
        self.showGrid(x=True, y=True, alpha=0.5)
        for side, text in (("bottom", x_label), ("left", y_label)):
            axis = self.getAxis(side)
            axis.setPen(colours().line)
            axis.setTextPen(colours().muted)
            axis.setStyle(maxTickLevel=0)
            axis.enableAutoSIPrefix(False)
            axis.setZValue(-1000)
            if text:
                axis.setLabel(text, color=colours().muted)

    def sizeHint(self) -> QSize:
        return QSize(240, 160)

    def set_ticks(self, side: str, ticks: Mapping[float, str]) -> None:
        self.getAxis(side).setTicks([list(ticks.items())])

    def curve(
        self, colour: str, symbol: str | None = None, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> Any:
        """An empty curve; give it points with `setData(x, y)`."""
        return self.plot(
            pen=pg.mkPen(colour, width=2, style=style),
            symbol=symbol,
            symbolSize=8,
            symbolPen=colour,
            symbolBrush=colour,
            antialias=True,
        )


class ChartView(Plot):
    """Draws any `Chart`, in shares of the plot."""

    def __init__(self) -> None:
        super().__init__("")
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        self._curves: dict[str, pg.PlotDataItem] = {}
        self._areas: dict[str, QGraphicsPolygonItem] = {}
        self._marks = pg.ScatterPlotItem(size=16, antialias=True)
        self._marks.setZValue(1)
        self.addItem(self._marks)
        self.getAxis("top").setPen(None)
        self.getAxis("top").setTextPen(colours().text)
        self.getAxis("top").setGrid(False)

    def show_chart(self, chart: Chart) -> None:
        self.setAccessibleName(chart.title)
        self.setLabel("bottom", chart.x.label, color=colours().muted)
        self.setLabel("left", chart.y.label, color=colours().muted)
        self.showAxis("top", len(chart.panels) > 1)
        self.set_ticks("top", dict(chart.panel_titles))
        self.set_ticks("bottom", dict(chart.x_ticks))
        self.set_ticks("left", dict(chart.y_ticks))
        self._show_lines(chart)
        self._show_areas(chart)
        self._marks.clear()
        for symbol, x, y in chart.marks:
            pen, brush = colours().text, colour_of(symbol.role)
            shape = outline(symbol, 0.5)
            self._marks.addPoints(pos=chart.place(x, y), symbol=shape, pen=pen, brush=brush)

    def _show_lines(self, chart: Chart) -> None:
        """Each role is one curve, broken between its lines."""
        points = {role: np.empty((0, 2)) for role in self._curves}
        for role, x, y, panel in chart.lines:
            earlier = points.get(role, np.empty((0, 2)))
            points[role] = np.vstack([earlier, chart.place(x, y, panel), [np.nan, np.nan]])
        for role in reversed(points):
            if role not in self._curves:
                pen = pg.mkPen(colour_of(role), width=2, dash=DASHES.get(role))
                pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                self._curves[role] = self.plot(pen=pen, antialias=True)
            self._curves[role].setData(*points[role].T, connect="finite")

    def _show_areas(self, chart: Chart) -> None:
        for item in self._areas.values():
            item.setPolygon(QPolygonF())
        for role, x, y, panel in chart.areas:
            if role not in self._areas:
                self._areas[role] = item = QGraphicsPolygonItem()
                item.setPen(pg.mkPen(None))
                item.setBrush(QColor(colour_of(role)))
                item.setOpacity(0.15)
                self.addItem(item)
            self._areas[role].setPolygon([QPointF(*at) for at in chart.place(x, y, panel)])
