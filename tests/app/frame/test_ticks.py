"""Whether a box is ticked shows in its shape, and not only in its colour."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QMenu,
    QRadioButton,
    QTableWidget,
    QTableWidgetItem,
)

from pairfit_app.controls.theme import apply_theme

STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


def toggle(kind):
    def make(is_on):
        widget = kind()
        widget.setChecked(is_on)
        return widget

    return make


def in_list(is_on):
    widget = QListWidget()
    widget.addItem("")
    widget.item(0).setCheckState(STATES[is_on])
    return widget


def in_table(is_on):
    widget, item = QTableWidget(1, 1), QTableWidgetItem()
    item.setCheckState(STATES[is_on])
    widget.setItem(0, 0, item)
    return widget


def in_menu(is_on, is_option=False):
    widget = QMenu()
    action = widget.addAction("Item")
    action.setCheckable(True)
    action.setChecked(is_on)
    if is_option:
        QActionGroup(widget).addAction(action)
    return widget


KINDS = {
    "box": toggle(QCheckBox),
    "option": toggle(QRadioButton),
    "list": in_list,
    "table": in_table,
    "menu": in_menu,
    "option in a menu": lambda is_on: in_menu(is_on, is_option=True),
}


@pytest.mark.parametrize("dark", [True, False], ids=["dark", "light"])
def test_a_chosen_box_holds_a_mark_that_stands_out(qapp, dark):
    apply_theme(qapp, dark)
    for name, make in KINDS.items():
        for is_enabled in (True, False):
            widgets = make(True), make(False)
            for widget in widgets:
                widget.setEnabled(is_enabled)
            on, off = (widget.grab().toImage() for widget in widgets)
            spots = [
                (x, y) for x in range(min(60, on.width())) for y in range(min(60, on.height()))
            ]
            xs, ys = zip(*(at for at in spots if on.pixel(*at) != off.pixel(*at)), strict=True)
            inside = [
                on.pixelColor(x, y).lightness()
                for x in range(min(xs) + 3, max(xs) - 2)
                for y in range(min(ys) + 3, max(ys) - 2)
            ]
            assert max(inside) - min(inside) > 80, (name, is_enabled)
