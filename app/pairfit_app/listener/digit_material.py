"""Which recordings the digit test plays, and their normal value."""

from functools import partial

from pairfit.outcomes.digit_recordings import noise_among, read_digits
from pairfit.outcomes.digits import SRT_RANGE_DB, estimated_normal_srt_db
from pairfit.records.booth import OwnDigits
from pairfit.records.settings import NORMAL_DIGIT_SRT_DB
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit.sound.scene import DIGITS, speech_folder
from pairfit_app.backend import Backend, in_thread
from pairfit_app.controls.basics import column, form, holder, label, number, row
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.pickers import SourcePicker

SHIPPED = "Synthetic English digits. A speech recogniser set their levels, not people."


class DigitMaterial(Panel):
    """A clinic's own recordings are remembered for the client's language."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._language = ""
        self.about = label(SHIPPED, "muted")
        self.recordings = SourcePicker(
            "Digit recordings", {"Synthetic digits": DIGITS}, "A folder of ten digits…"
        )
        self.normal = number("Normal threshold", *SRT_RANGE_DB, SRT_RANGE_DB[0], "dB SNR", 1)
        self.normal.setSpecialValueText("Enter it")
        self._estimate_db = round(estimated_normal_srt_db(), 1)
        self._note = label("", "muted", wrap=False)
        self.normal.valueChanged.connect(self._show_note)
        self.recordings.picked.connect(self._picked)
        normal = row(self.normal, self._note)
        normal.setStretch(0, 1)
        self.form = form({"Digits": self.recordings, "Normal hearing": holder(normal)})
        self.setLayout(column(self.about, self.form))

    @property
    def speech(self) -> str:
        return self.recordings.value or DIGITS

    @property
    def normal_srt_db(self) -> float | None:
        """`None` for the shipped digits' estimate, or if none has been entered."""
        value = self.normal.value()
        is_estimate = self.speech == DIGITS and value == self._estimate_db
        return None if is_estimate or value == self.normal.minimum() else value

    def show_view(self, view: View) -> None:
        if self._language != (language := view.listener.needs.language):
            self._language, own = language, view.listener.digits
            self.recordings.select(own.folder if own else DIGITS)
            self._picked()

    def _picked(self) -> None:
        speech, own = self.speech, self.backend.view.listener.digits
        if speech == DIGITS:
            self.about.setText(SHIPPED)
            self.normal.setValue(self._estimate_db)
            self.backend.do(
                lambda controller: controller.clinic.recall(NORMAL_DIGIT_SRT_DB),
                lambda db: (
                    self.normal.setValue(db) if db is not None and self.speech == DIGITS else None
                ),
            )
        else:
            is_known = own is not None and own.folder == speech
            self.normal.setValue(own.normal_srt_db if own and is_known else self.normal.minimum())
            say = partial(self._say, speech)
            self.backend.when_done(in_thread(lambda: _describe(speech)), say, say)
        self._show_note()

    def _say(self, speech: str, text: str) -> None:
        if speech == self.speech:
            self.about.setText(text)

    def _show_note(self) -> None:
        is_estimate = self.speech == DIGITS and self.normal_srt_db is None
        self._note.setText("estimated" if is_estimate else "")


def remember_material(controller: Controller, speech: str, normal_srt_db: float | None) -> None:
    own = None
    if speech == DIGITS:
        controller.clinic.remember(NORMAL_DIGIT_SRT_DB, normal_srt_db)
    elif normal_srt_db is not None:
        own = OwnDigits(speech, normal_srt_db)
    controller.set_up_listener(controller.listener.with_digits(own))


def _describe(speech: str) -> str:
    folder = speech_folder(speech)
    read_digits(folder)
    noise = noise_among(folder) or "pairfit's speech-shaped noise, since there is no noise.wav"
    return f"Your ten digits, with their differences in level, in {noise}."
