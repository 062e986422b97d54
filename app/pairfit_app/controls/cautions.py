"""A caution is a short sentence, with a button that puts the matter right where one can."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from pairfit_app.controls.basics import Tone, button, label, row

Remedy = tuple[str, Callable[[], object]]
"""A button's words, and what it does."""


class CautionBar(QFrame):
    """It takes no room while it has nothing to say."""

    def __init__(self, tone: Tone = "warning") -> None:
        super().__init__()
        self.setObjectName(tone)
        self._remedy: Remedy | None = None
        self._words = label()
        self.remedy = button("", self._apply, "remedy")
        layout = row(self._words, self.remedy)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return self._words.text()

    def say(self, text: str | None, remedy: Remedy | None = None) -> None:
        self._remedy = remedy
        self._words.setText(text or "")
        self.remedy.setText(remedy[0] if remedy else "")
        self.remedy.setVisible(remedy is not None)
        self.setVisible(bool(text))

    def _apply(self) -> None:
        if self._remedy:
            self._remedy[1]()


class CautionList(QWidget):
    """Any number of cautions, one below another."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[CautionBar] = []
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self.hide()

    def text(self) -> str:
        return "\n".join(bar.text() for bar in self.bars if bar.text())

    def say(self, cautions: Sequence[tuple[str, Remedy | None]]) -> None:
        while len(self.bars) < len(cautions):
            self.bars.append(CautionBar())
            self._layout.addWidget(self.bars[-1])
        for bar, (text, remedy) in zip(self.bars, cautions, strict=False):
            bar.say(text, remedy)
        for bar in self.bars[len(cautions) :]:
            bar.say(None)
        self.setVisible(bool(cautions))
