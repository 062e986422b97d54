"""Reword what the listener reads."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from pairfit.errors import InputError
from pairfit.languages import LANGUAGES, translated
from pairfit.records.booth import Booth
from pairfit.session.listener.prompts import Prompt
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, label, named, row
from pairfit_app.controls.panel import Dialog


class WordingDialog(Dialog):
    def __init__(
        self, parent: QWidget, backend: Backend, language: str, own: dict[str, str]
    ) -> None:
        super().__init__(parent, backend, f"Wording: {LANGUAGES.get(language, language)}")
        self.own = own
        self._language = language
        self.table = named(QTableWidget(len(Prompt), 2), "Prompts")
        self.table.setHorizontalHeaderLabels(["In English", "What the client reads"])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.verticalHeader().hide()
        self.table.setTabKeyNavigation(False)
        for at, prompt in enumerate(Prompt):
            english = QTableWidgetItem(prompt.value)
            english.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.table.setItem(at, 0, english)
            text = own.get(prompt.name) or translated(prompt, language)
            self.table.setItem(at, 1, QTableWidgetItem(text))
        about = "Type over a prompt to reword it for all clients. Empty it to restore pairfit's."
        self.use = button("&Use this wording", self._use, "primary")
        buttons = row(None, button("Cancel", self.reject), self.use)
        self.lay_out(label(about, "muted"), self.table, buttons=buttons)
        self.resize(860, 600)

    def _use(self) -> None:
        self.table.setCurrentCell(-1, -1)  # Takes in a cell that is still being typed.
        own = {}
        for at, prompt in enumerate(Prompt):
            cell = self.table.item(at, 1)
            text = cell.text().strip() if cell else ""
            if text and text != translated(prompt, self._language):
                own[prompt.name] = text
        try:
            Booth(wording={self._language: own})
        except InputError as error:
            self.complain(str(error))
        else:
            self.own = own
            self.accept()
