"""A few facts about a search, each beside its name."""

from PySide6.QtWidgets import QWidget

from pairfit.wording import capitalised
from pairfit_app.controls.basics import form, label


class Facts(QWidget):
    def __init__(self, *names: str) -> None:
        super().__init__()
        self.labels = {name: label() for name in names}
        table = form({})
        table.setHorizontalSpacing(14)
        for name, fact in self.labels.items():
            table.addRow(label(name, "muted", wrap=False), fact)
        self.setLayout(table)

    def say(self, *texts: str) -> None:
        for fact, text in zip(self.labels.values(), texts, strict=True):
            fact.setText(capitalised(text))
