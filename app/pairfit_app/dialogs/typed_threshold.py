"""Type in a speech reception threshold from another digit test."""

from PySide6.QtWidgets import QLineEdit, QWidget

from pairfit.errors import InputError
from pairfit.outcomes.digits import DigitThreshold
from pairfit.session.controller import Controller
from pairfit.tables.cells import parse_number
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, form, label, named, row, text_field
from pairfit_app.controls.panel import Dialog


class TypedThresholdDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "A threshold from another test")
        self.material = text_field("Test or recordings", 80)
        self.srt = named(QLineEdit(placeholderText="dB SNR"), "Threshold")
        self.normal = named(QLineEdit(placeholderText="dB SNR"), "Normal threshold")
        self.save = button("&Save", self._save, "primary")
        self.save.setDefault(True)
        self.lay_out(
            label("Each test has its own normal value, so give that too."),
            form({"&Test": self.material, "T&hreshold": self.srt, "&Normal value": self.normal}),
            buttons=row(None, button("Cancel", self.reject), self.save),
        )

    def _save(self) -> None:
        material = self.material.text().strip()
        srt_db, normal_db = parse_number(self.srt.text()), parse_number(self.normal.text())

        def save(controller: Controller) -> None:
            if srt_db is None or normal_db is None:
                raise InputError("Type the threshold and the normal value as numbers, in dB SNR.")
            controller.session.update(typed_threshold=DigitThreshold(srt_db, material, normal_db))

        self.do(save, lambda _: self.accept())
