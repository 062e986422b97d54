"""Assign the buttons of a keypad, a presenter remote or a button box by pressing them."""

from functools import partial

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from pairfit.records.booth import Button
from pairfit_app.controls.basics import button, label
from pairfit_app.listener.keys import FOR_DIGITS, STANDARD, Key, key_name

NAMES: dict[Button, str] = {
    "first": "Choose 1",
    "second": "Choose 2",
    "same": "No preference",
    "too loud": "Too loud",
    "hear first": "Hear 1 again",
    "hear second": "Hear 2 again",
    "hear both": "Hear both again",
    "go on": "Ready, or go on",
}
_NO_KEYS = {Key.Key_Shift, Key.Key_Control, Key.Key_Alt, Key.Key_AltGr, Key.Key_Meta}
# Some number pads send Num Lock around each key.
_NO_KEYS |= {Key.Key_NumLock, Key.Key_CapsLock, Key.Key_unknown}


class KeyCatcher(QPushButton):
    """While it is down, the next key is reported and does nothing else."""

    caught = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.toggled.connect(lambda is_down: self.setFocus() if is_down else None)

    def event(self, event: QEvent) -> bool:
        is_key = event.type() in {QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress}
        if not (is_key and isinstance(event, QKeyEvent) and self.isChecked()):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress and event.key() and event.key() not in _NO_KEYS:
            self.setChecked(False)
            self.caught.emit(key_name(event))
        return True

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.setChecked(False)
        super().focusOutEvent(event)


class ButtonAssigner(QWidget):
    began = Signal()
    remarked = Signal(str)

    def __init__(self, assigned: dict[str, Button]) -> None:
        super().__init__()
        self.assigned = dict(assigned)
        self.catchers = {each: KeyCatcher() for each in NAMES}
        self.reset = button("&Forget the assigned buttons", self._forget)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(14)
        for at, (each, catcher) in enumerate(self.catchers.items()):
            grid.addWidget(label(NAMES[each], wrap=False), at % 4, at // 4 * 2)
            grid.addWidget(catcher, at % 4, at // 4 * 2 + 1)
            grid.setColumnStretch(at // 4 * 2 + 1, 1)
            catcher.setAccessibleName(f"Assign {NAMES[each]}")
            catcher.toggled.connect(self._show)
            catcher.clicked.connect(self.began)
            catcher.caught.connect(partial(self._assign, each))
        self._show()

    def _assign(self, each: Button, key: str) -> None:
        remark = ""
        if key == "Esc" and each != "too loud":
            remark = "That button sends Esc, which always stops the sound. It can be Too loud."
        else:
            if self.assigned.get(key) == "too loud" != each:
                remark = "That button is no longer Too loud."
            elif each in {"too loud", "go on"} and key.removeprefix("Num+") in FOR_DIGITS:
                remark = "The client cannot use that key in the digit test. Take spoken answers."
            self.assigned[key] = each
        self.remarked.emit(remark)
        self._show()

    def _forget(self) -> None:
        self.assigned = {}
        self._show()

    def _show(self) -> None:
        for each, catcher in self.catchers.items():
            own = [key for key, does in self.assigned.items() if does == each]
            usual = [k for k, does in STANDARD.items() if does == each and k not in self.assigned]
            keys = ", ".join(own or usual[:1]).replace("&", "&&") or "None"
            catcher.setText("Press the button…" if catcher.isChecked() else keys)
