"""Ask which client something belongs to."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from pairfit.errors import MAX_NAME_LENGTH
from pairfit.records.store import Client
from pairfit.session.clinic import Clinic
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, form, label, row, text_field
from pairfit_app.controls.panel import Dialog


def full_name(client: Client) -> str:
    return f"{client.code} ({client.name})" if client.name else client.code


class WhoseAudiogramDialog(Dialog):
    """Enter chooses nothing, so that the key that closed the import cannot answer this too."""

    chosen = Signal(bool)
    """Whether it is the open client's."""

    def __init__(self, parent: QWidget, backend: Backend, client: Client, patient: str) -> None:
        super().__init__(parent, backend, "Whose audiogram is this?")
        facts = {
            "In the file": label(patient or "No name", "heading"),
            "Open here": label(full_name(client), "heading"),
        }
        self.same = button("The &open client's", lambda: self._choose(True))
        self.other = button("&Another client's", lambda: self._choose(False))
        cancel = button("Cancel", self.reject)
        self.lay_out(form(facts), None, buttons=row(cancel, None, self.other, self.same))
        self.setMinimumSize(460, 170)
        cancel.setFocus()

    def _choose(self, is_same: bool) -> None:
        self.accept()
        self.chosen.emit(is_same)


class MoveDialog(Dialog):
    def __init__(
        self, parent: QWidget, backend: Backend, what: str, move: Callable[[Clinic, str], object]
    ) -> None:
        super().__init__(parent, backend, "Move to another client")
        self._move = move
        self.code = text_field("The right client's code", MAX_NAME_LENGTH)
        self.code.textChanged.connect(self._look_up)
        self.go = button("&Move", self._go, "primary")
        self.go.setEnabled(False)
        buttons = row(None, button("Cancel", self.reject), self.go)
        self.lay_out(label(what), form({"To the &code": self.code}), None, buttons=buttons)
        self.setMinimumWidth(460)

    def _look_up(self) -> None:
        code = self.code.text().strip()
        self.go.setEnabled(False)

        def found(client: Client | None) -> None:
            if code == self.code.text().strip():
                self.go.setEnabled(bool(code))
                self.message.say(
                    f"This is {full_name(client)}." if client else code and "This code is new."
                )

        self.do(lambda controller: controller.clinic.client(code), found)

    def _go(self) -> None:
        code, move = self.code.text().strip(), self._move
        self.go.setEnabled(False)
        self.do(
            lambda controller: controller.change_records(lambda clinic: move(clinic, code)),
            lambda _: self.accept(),
        )
