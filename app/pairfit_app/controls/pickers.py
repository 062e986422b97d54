"""Drop-downs that offer shipped things, and the user's own file or folder."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from pairfit.sound.recordings import SUFFIXES
from pairfit_app.controls.basics import DropDown

TABLE_FILES = "Tables (*.csv *.tsv *.txt *.xlsx)"
SOUND_FILES = f"Sound files ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"


def ask_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, filter=f"{kinds};;All files (*)")
    return Path(name) if name else None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


def ask_new_file(parent: QWidget, title: str, name: str) -> tuple[Path, bool] | None:
    """Where to save, and whether the user has agreed to replace what is there."""
    suffix = Path(name).suffix
    chosen, _ = QFileDialog.getSaveFileName(parent, title, name, f"{title} (*{suffix})")
    if not chosen:
        return None
    # The dialog asked about the name as typed, not about one with the suffix added.
    whole = chosen.lower().endswith(suffix)
    return Path(chosen if whole else chosen + suffix), whole


class SourcePicker(DropDown):
    """The last entry browses: for a file of `kinds`, or without them for a folder.

    `review` is shown what was chosen there, and can turn it down.
    """

    picked = Signal()

    def __init__(
        self,
        name: str,
        options: Mapping[str, str | None],
        browse: str,
        kinds: str = "",
        review: Callable[[Path], bool] = lambda _: True,
    ) -> None:
        super().__init__(name)
        self._kinds, self._review = kinds, review
        self._values = list(options.values())
        self.addItems([*options, browse])
        self.value = self._values[0]
        self.activated.connect(self._activate)

    def offer(self, options: Mapping[str, str]) -> None:
        for text, value in options.items():
            if value not in self._values:
                self.insertItem(len(self._values), text)
                self._values.append(value)

    def select(self, value: str | None) -> None:
        if value is not None:
            self.offer({Path(value).name: value})
        self.value = value
        self.setCurrentIndex(self._values.index(value))

    def _activate(self, index: int) -> None:
        if index < len(self._values):
            self.select(self._values[index])
        else:
            title = self.accessibleName()
            path = ask_file(self, title, self._kinds) if self._kinds else ask_folder(self, title)
            self.select(str(path) if path and self._review(path) else self.value)
        self.picked.emit()
