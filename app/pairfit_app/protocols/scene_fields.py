"""The fields for what the listener hears, how loud it is, and what they are asked."""

from dataclasses import replace
from functools import partial

from pairfit.records.plan import PAUSE_RANGE_S, Plan
from pairfit.search.methods import METHODS, Method
from pairfit.sound.scene import PROGRAMS, SENTENCES, SNR_RANGE_DB, SPEECH_SHAPED, Scene
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import card, choice, column, form, number, show_exactly
from pairfit_app.controls.levels import LevelRange
from pairfit_app.controls.pickers import SOUND_FILES, SourcePicker
from pairfit_app.dialogs.recordings import review_folder
from pairfit_app.protocols.fields import Fields

BACKGROUNDS = {
    "Babble (synthetic)": "babble",
    "Traffic (synthetic)": "traffic",
    "Restaurant (synthetic)": "restaurant",
    "Music (synthetic)": "music",
    "Speech-shaped noise": SPEECH_SHAPED,
    "None": None,
}
QUESTIONS = {
    "Which do you prefer?": "preference",
    "Which is clearer?": "clarity",
    "Which is more comfortable?": "comfort",
}


class SceneFields(Fields):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.program = choice("Program", dict.fromkeys(PROGRAMS))
        self.program.setEditable(True)
        self.program.setCompleter(None)  # type: ignore[arg-type]
        self.program.textActivated.connect(lambda name: self._show_scene(PROGRAMS.get(name)))
        self.speech = SourcePicker(
            "Speech",
            {"Synthetic sentences": SENTENCES, "None": None},
            "A folder of recordings…",
            review=partial(review_folder, self, backend),
        )
        self.noise = SourcePicker("Background", BACKGROUNDS, "A recording…", SOUND_FILES)
        self.snr = number("Signal-to-noise ratio", *SNR_RANGE_DB, Scene.snr_db, "dB")
        self.question = choice("Question for the client", QUESTIONS)
        self.pause = number("Pause after an answer", *PAUSE_RANGE_S, Plan.pause_s, "s", 1)
        self.pause.setSingleStep(0.1)
        self.levels = LevelRange()
        scene = {
            "&Program": self.program,
            "Speech": self.speech,
            "&Background": self.noise,
            "S&NR": self.snr,
            "&Question": self.question,
            "Pa&use after an answer": self.pause,
        }
        self._lockable = card("What the client hears", form(scene))
        self.lay_out(column(self._lockable, card("Speech level", self.levels), None))
        for source in (self.speech, self.noise):
            source.picked.connect(self._offer_snr)

    def show_plan(self, plan: Plan) -> None:
        self._lockable.setEnabled(not (plan.protocol and plan.protocol.locked))
        self.program.setCurrentText(plan.program)
        self._show_scene(plan.scene)
        self.question.setCurrentIndex(self.question.findData(plan.question))
        show_exactly(self.pause, plan.pause_s, 1)
        self.levels.set_range(plan.search.level_range_db_spl)

    def suit(self, method: Method) -> None:
        """Take that method's own levels, unless others have been typed."""
        if self.levels.range_db_spl in {each.levels_db_spl for each in METHODS.values()}:
            self.levels.set_range(method.levels_db_spl)

    def applied_to(self, plan: Plan) -> Plan:
        return replace(
            plan,
            program=self.program.currentText().strip(),
            scene=Scene(self.speech.value, self.noise.value, self.snr.value()),
            search=replace(plan.search, levels_db_spl=self.levels.range_db_spl),
            question=self.question.currentData(),
            pause_s=self.pause.value(),
        )

    def _show_scene(self, scene: Scene | None) -> None:
        if scene:
            self.speech.select(scene.speech)
            self.noise.select(scene.noise)
            show_exactly(self.snr, scene.snr_db)
            self._offer_snr()

    def _offer_snr(self) -> None:
        self.snr.setEnabled(bool(self.speech.value and self.noise.value))
