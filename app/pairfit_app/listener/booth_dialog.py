"""Set up the listener's language, screen and buttons."""

from dataclasses import replace

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QCheckBox, QInputDialog, QRadioButton, QWidget

from pairfit.errors import MAX_NAME_LENGTH
from pairfit.languages import ENGLISH, LANGUAGES
from pairfit.records.booth import Needs, Screen
from pairfit.session.listener.cues import DESCRIPTIONS
from pairfit.session.listener.setup import ListenerSetup
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, card, choice, column, exclusive, holder, label, row
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.reflow import scrolling
from pairfit_app.listener.assigning import ButtonAssigner
from pairfit_app.listener.wording import WordingDialog

SCREENS: dict[Screen, str] = {
    "own": "A screen or a window of their &own",
    "shared": "&My screen: hide my window and the test word while they answer",
    "none": "&No screen: they hear cues",
}
SCRIPTS = {
    "zh": QFontDatabase.WritingSystem.SimplifiedChinese,
    "ja": QFontDatabase.WritingSystem.Japanese,
}


class BoothDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Language and booth")
        self._setup = setup = backend.view.listener
        self._wording = dict(setup.booth.wording)
        self.language = choice("Language", {})
        for code in dict.fromkeys([*LANGUAGES, *self._wording, setup.needs.language]):
            marked = " (model-translated)" if code in LANGUAGES and code != ENGLISH else ""
            self.language.addItem(LANGUAGES.get(code, code) + marked, code)
        self.language.setCurrentIndex(self.language.findData(setup.needs.language))
        self.language.currentIndexChanged.connect(self._check_fonts)
        self.reword = button("&Reword…", self._reword)
        self.add = button("&Add a language…", self._add_language)
        self.cues = QCheckBox("Play the &cues even with a screen, as for poor sight")
        self.cues.setChecked(setup.needs.cues)

        self.screens = {screen: QRadioButton(text) for screen, text in SCREENS.items()}
        exclusive(self, *self.screens.values())
        self.screens[setup.booth.screen].setChecked(True)
        self.cue = choice("Cue", {text: cue for cue, text in DESCRIPTIONS.items()})
        self.play = button("&Play this cue", self._play)

        self.buttons = ButtonAssigner(setup.booth.buttons)
        self.buttons.began.connect(backend.stop)  # While it waits for a key, no key is Too loud.
        self.buttons.remarked.connect(lambda text: self.message.say(text, "warning"))
        how = "Click one, then press the button of a keypad, presenter remote or button box."

        record = backend.view.record
        languages, cues = row(self.language, self.reword, self.add), row(self.cue, self.play)
        for each in (languages, cues):
            each.setStretch(0, 1)
        client = card(f"Client {record.client if record else ''}", languages, self.cues)
        client.setEnabled(record is not None)
        cards = column(
            client,
            card("What the client looks at", *self.screens.values(), cues),
            card("Buttons", label(how, "muted"), self.buttons),
            None,
        )
        self.save = button("&Save", self._save, "primary")
        ends = row(self.buttons.reset, None, button("Cancel", self.reject), self.save)
        self.lay_out(scrolling(holder(cards)), buttons=ends)
        self.resize(680, 600)
        self._check_fonts()

    def _check_fonts(self) -> None:
        script = SCRIPTS.get(self.language.currentData())
        is_missing = script is not None and not QFontDatabase.families(script)
        missing = "This computer has no font for that language. Install one, such as Noto Sans CJK."
        self.message.say(missing if is_missing else "", "warning")

    def _reword(self) -> None:
        language = self.language.currentData()
        dialog = WordingDialog(self, self.backend, language, self._wording.get(language, {}))
        dialog.accepted.connect(lambda: self._wording.update({language: dialog.own}))
        dialog.open()

    def _add_language(self) -> None:
        name = QInputDialog.getText(self, "Add a language", "Its name")[0].strip()[:MAX_NAME_LENGTH]
        if name:
            codes = {known.casefold(): code for code, known in LANGUAGES.items()}
            code = codes.get(name.casefold(), name)
            if self.language.findData(code) < 0:
                self.language.addItem(name, code)
            self.language.setCurrentIndex(self.language.findData(code))
            self._reword()

    def _play(self) -> None:
        cue = self.cue.currentData()
        self.do(lambda controller: controller.presenter.demonstrate(cue))

    def _save(self) -> None:
        booth = replace(
            self._setup.booth,
            screen=next(screen for screen, each in self.screens.items() if each.isChecked()),
            buttons=self.buttons.assigned,
            wording={language: own for language, own in self._wording.items() if own},
        )
        setup = ListenerSetup(booth, Needs(self.language.currentData(), self.cues.isChecked()))
        self.do(lambda controller: controller.set_up_listener(setup), lambda _: self.accept())
