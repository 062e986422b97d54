"""A chart's roles and symbols, for Qt."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

from pairfit.charts.chart import Symbol
from pairfit_app.controls.theme import colours


def colour_of(role: str) -> str:
    borrowed = {"threshold": "text", "discomfort": "warning", "prescribed": "muted"}
    return str(getattr(colours(), borrowed.get(role, role)))


def outline(symbol: Symbol, half_width: float) -> QPainterPath:
    path = QPainterPath()
    for stroke in symbol.strokes:
        path.addPolygon([QPointF(x, y) * half_width for x, y in stroke])
    return path
