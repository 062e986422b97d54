"""The buttons of each task: round and pale to hear, square and filled to answer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from pairfit.outcomes.digits import TRIPLET
from pairfit.records.trials import Criterion
from pairfit.search.pairs import ANSWERS
from pairfit.session.listener.buttons import DIGITS, REPLAYS
from pairfit.session.listener.page import Page, neither
from pairfit.session.listener.prompts import Prompt
from pairfit.session.listener.setup import ListenerSetup
from pairfit.session.presenter import Presentation
from pairfit_app.controls.basics import label
from pairfit_app.listener.keys import key_label
from pairfit_app.listener.tiles import Tile

Press = Callable[[str], object]


def _grid(
    pad: QWidget, spacing: int, rows: tuple[int, ...], columns: tuple[int, ...]
) -> QGridLayout:
    grid = QGridLayout(pad)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(spacing)
    for at, stretch in enumerate(rows):
        grid.setRowStretch(at, stretch)
    for at, stretch in enumerate(columns):
        grid.setColumnStretch(at, stretch)
    return grid


class PairPad(QWidget):
    """Nothing here depends on which setting is which."""

    def __init__(self, press: Press) -> None:
        super().__init__()
        self.buttons = {each: Tile("choose", partial(press, each)) for each in ANSWERS}
        self.replays = {
            each: Tile("hear", partial(press, each), 0.55 if index is None else 0.8)
            for each, index in REPLAYS.items()
        }
        grid = _grid(self, 16, (4, 6, 4), (5, 2, 2, 5))
        grid.addWidget(self.replays["hear first"], 0, 0)
        grid.addWidget(self.replays["hear both"], 0, 1, 1, 2)
        grid.addWidget(self.replays["hear second"], 0, 3)
        grid.addWidget(self.buttons["first"], 1, 0, 1, 2)
        grid.addWidget(self.buttons["second"], 1, 2, 1, 2)
        grid.addWidget(self.buttons["same"], 2, 0, 1, 4)

    def show_state(self, state: Presentation, setup: ListenerSetup, criterion: Criterion) -> None:
        text, key = setup.text, partial(key_label, setup=setup)
        choices = Prompt.CHOOSE_1, Prompt.CHOOSE_2, neither(criterion)
        for (answer, tile), prompt in zip(self.buttons.items(), choices, strict=True):
            is_taken = state.taken == answer and not state.begun
            tile.say(text(prompt), key(answer), available=state.heard, lit=is_taken)
        for index, each in enumerate(("hear first", "hear second")):
            name, lit = text((Prompt.SOUND_1, Prompt.SOUND_2)[index]), state.sounding == index
            caption = text(Prompt.PLAYING) if lit else text(Prompt.HEAR_AGAIN) * state.heard
            self.replays[each].say(name, key(each), caption, state.heard, lit)
        both = text(Prompt.HEAR_BOTH)
        self.replays["hear both"].say(both, key("hear both"), available=state.heard)


class DigitPad(QWidget):
    def __init__(self, press: Press) -> None:
        super().__init__()
        self.display = label("", "title")
        self.display.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.digits = [Tile("plain", partial(press, digit)) for digit in DIGITS]
        self.delete = Tile("plain", partial(press, "delete"), 0.8)
        self.ok = Tile("choose", partial(press, "go on"))
        grid = _grid(self, 8, (0, 1, 1, 1, 1), (1, 2, 2, 2, 1))
        grid.addWidget(self.display, 0, 1, 1, 3)
        for at, tile in enumerate([*self.digits[1:], self.delete, self.digits[0], self.ok]):
            grid.addWidget(tile, 1 + at // 3, 1 + at % 3)

    def show_state(self, state: Presentation, setup: ListenerSetup) -> None:
        is_full = len(state.typed) == TRIPLET
        self.display.setText("  ".join(state.typed.ljust(TRIPLET, "_")))
        self.display.setAccessibleName(f"{setup.text(Prompt.DIGITS_TYPED)} {' '.join(state.typed)}")
        for digit, tile in zip(DIGITS, self.digits, strict=True):
            tile.say(digit, available=state.heard and not is_full)
        self.delete.say(setup.text(Prompt.DELETE), available=bool(state.typed))
        self.ok.say(setup.text(Prompt.OK), available=is_full)


class WaitingPad(QWidget):
    """The instructions, the end of the practice, or a break."""

    def __init__(self, press: Press) -> None:
        super().__init__()
        self.text = label("", "paragraphs")
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.go_on = Tile("choose", partial(press, "go on"))
        self.again = Tile("hear", partial(press, "hear both"), 0.7)
        grid = _grid(self, 16, (6, 3, 0), (1, 4, 1))
        grid.addWidget(self.text, 0, 0, 1, 3)
        grid.addWidget(self.go_on, 1, 1)
        grid.addWidget(self.again, 2, 1)
        self._grid = grid

    def show_state(self, state: Presentation, setup: ListenerSetup, page: Page) -> None:
        self.text.setText("\n\n".join(map(setup.text, page.paragraphs)))
        self.go_on.say(setup.text(page.go_on), key_label("go on", setup))
        self.again.say(setup.text(Prompt.PRACTISE_AGAIN), key_label("hear both", setup))
        self.again.setVisible(state.phase == "practised")
        self._grid.setRowStretch(2, 2 if state.phase == "practised" else 0)
