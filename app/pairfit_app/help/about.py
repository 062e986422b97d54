"""What pairfit is, and is not."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from pairfit.version import VERSION
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, label, row
from pairfit_app.controls.panel import Dialog

ABOUT = (
    "pairfit personalises hearing-aid compression by paired comparisons.\n\n"
    "It is a research tool. It is not a certified medical device, and has not been validated "
    "clinically.\n\nIt is free software under the MIT licence, and comes with no warranty."
)


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, f"pairfit {VERSION}")
        self._records = label("", "muted")
        self._records.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.lay_out(label(ABOUT), self._records, buttons=row(None, button("Close", self.accept)))
        self.resize(480, 0)
        self.do(lambda controller: controller.clinic.path, self._show_path)

    def _show_path(self, path: Path | None) -> None:
        self._records.setText(f"Your records are kept in {path}" if path else "")
