"""Step 4: test the result, blind."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from pairfit.outcomes.preference import PAIRS
from pairfit.records.advice.sentences import check_result
from pairfit.records.checks import RUNS
from pairfit.records.checks.words import word_level_db_spl
from pairfit.records.record import SessionRecord
from pairfit.records.trials import TASK_NAMES, WORD_TASKS, Check, Task
from pairfit.session import checks
from pairfit.session.checks.own_digits import with_digits
from pairfit.session.checks.planned import planned_check
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.scene import WORDS
from pairfit_app.backend import Backend
from pairfit_app.charts.plots import ChartView
from pairfit_app.charts.session_charts import track_chart
from pairfit_app.controls.basics import (
    Message,
    button,
    card,
    choice,
    column,
    form,
    holder,
    label,
    number,
    row,
)
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.pickers import SourcePicker
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.controls.transport import Transport
from pairfit_app.dialogs.recordings import review_folder
from pairfit_app.dialogs.typed_threshold import TypedThresholdDialog
from pairfit_app.listener.digit_material import DigitMaterial, remember_material
from pairfit_app.protocols.checks import ProtocolChecks

UNTESTED = "These tests play the personalised setting, not the one that you adjusted by hand."


def _with_key(widget: QPushButton, key: str) -> QPushButton:
    shortcut = QShortcut(QKeySequence(key), widget, widget.click)
    shortcut.setAutoRepeat(False)
    # The listener's window may hold the focus, and has no use for these keys.
    shortcut.setContext(Qt.ShortcutContext.ApplicationShortcut)
    return widget


class CheckStep(Panel):
    began = Signal()
    finished = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.transport = Transport(backend)
        self.transport.began.connect(self._began)
        self.protocol = ProtocolChecks(backend, self.finished.emit)
        self.protocol.began.connect(self._began)
        self._running = label("", "heading")
        self.word = label("", "figure", wrap=False)
        self.right = self._mark_button("Correct (Y)", "right", "Y")
        self.wrong = self._mark_button("Wrong (N)", "wrong", "N")
        self.reveal = _with_key(button("Show the word (Space)", self._reveal), "Space")
        self._revealed: object = None
        the_word = label("The word is", "muted", wrap=False), self.word, self.reveal
        self._marking = card("", row(*the_word, None, self.right, self.wrong))
        self._bar = card("", self._running, self.transport)
        self._results = {task: label() for task in TASK_NAMES}
        self._untested = Message()
        self._possible: dict[Task, bool] = {}
        self.resumes = {task: button("Resume", partial(self._resume, task)) for task in TASK_NAMES}
        self.starts = {task: button("", partial(self._start, task)) for task in TASK_NAMES}

        shipped = {"Synthetic words (not normed)": WORDS}
        review = partial(review_folder, self, backend, words=True)
        self.words = SourcePicker(
            "Word recordings", shipped, "A folder of recordings…", review=review
        )
        self.word_level = number("Level of the words", *checks.LEVEL_RANGE_DB_SPL, 65, "dB SPL")
        self._compared: object = None
        self._fixed: set[Task] = set()
        self.through = choice(
            "Setting that the digits play through",
            dict.fromkeys(("The baseline", "The personalised setting", "No gain")),
        )
        self.noise_level = number("Level of the noise", *checks.LEVEL_RANGE_DB_SPL, 65, "dB SPL")
        self.digits = DigitMaterial(backend)
        self._track = ChartView()
        self._track.setMinimumHeight(120)

        sides = column(self._preference_card(), Beside(self._words_card(), self._digits_card()))
        sides.setStretch(1, 1)
        layout = column(self._bar, self._marking, self._untested, scrolling(sides), self.protocol)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    def _preference_card(self) -> QFrame:
        about = (
            "Is the personalised setting really preferred? "
            f"Up to {PAIRS} blind pairs, on new sentences."
        )
        return card("Preference check", label(about, "muted"), self._outcome("preference"))

    def _words_card(self) -> QFrame:
        about = (
            f"Is one setting clearer? The client repeats {checks.LIST_WORDS} words, "
            "half through each."
        )
        self._word_fields = holder(form({"Words": self.words, "Speech level": self.word_level}))
        return card(
            "Word recognition",
            label(about, "muted"),
            self._word_fields,
            *map(self._outcome, WORD_TASKS),
            None,
        )

    def _digits_card(self) -> QFrame:
        self.digits.form.addRow("Play through", self.through)
        self.digits.form.addRow("Noise level", self.noise_level)
        typed = button(
            "Type in another test's threshold…",
            lambda: TypedThresholdDialog(self, self.backend).open(),
        )
        return card(
            "Digits in noise",
            label("How much noise can the client bear, and still understand?", "muted"),
            self.digits,
            self._track,
            self._outcome("digits"),
            row(typed, None),
            None,
        )

    def _outcome(self, task: Task) -> QHBoxLayout:
        layout = row(self._results[task])
        layout.setStretch(0, 1)
        for each in (self.resumes[task], self.starts[task]):
            layout.addWidget(each, alignment=Qt.AlignmentFlag.AlignTop)
        return layout

    def _mark_button(self, text: str, response: str, key: str) -> QPushButton:
        def mark() -> None:
            ticket = self.backend.view.presentation.ticket
            self.backend.do(lambda controller: controller.presenter.answer(ticket, response))

        return _with_key(button(text, mark), key)

    def _reveal(self) -> None:
        view = self.backend.view
        self._revealed = view.presentation.question
        self.show_view(view)

    def show_record(self, record: SessionRecord) -> None:
        skipped = checks.nothing_to_compare(record)
        self._untested.say(UNTESTED if record.by_hand and not skipped else "")
        if not skipped and self._compared != (compared := (record.id, record.personalised)):
            self._compared = compared
            self.word_level.setValue(word_level_db_spl(record))
        self._follow_protocol(record)
        for task, name in TASK_NAMES.items():
            reason = skipped if RUNS[task].compares else None
            text = reason or check_result(record, task) or "Not done."
            self._results[task].setText(f"{name}: {text}" if task in WORD_TASKS else text)
            check = record.latest_check(task)
            verb = "Start" if check is None else "Start again"
            self.resumes[task].setVisible(check is not None and not record.is_finished(check))
            self.resumes[task].setAccessibleName(f"Resume {name.lower()}")
            self.starts[task].setText(verb)
            self.starts[task].setAccessibleName(f"{verb} {name.lower()}")
            self._possible[task] = not reason
        test = record.digit_runs[-1].test if record.digit_runs else None
        self._track.setVisible(test is not None)
        if test:
            srt_db = test.srt_db if test.done else None
            self._track.show_chart(track_chart(test.track_db, srt_db))

    def show_view(self, view: View) -> None:
        state = view.presentation
        self.transport.check = state.check
        task = None
        if view.record and state.check is not None and view.record.is_current(state.check):
            task = view.record.checks[state.check].task
            level_db_spl = view.record.checks[state.check].level_db_spl
            at = "" if task == "preference" else f" at {level_db_spl:g} dB SPL"
            self._running.setText(TASK_NAMES[task] + at)
            self.transport.show_view(view)
        self._bar.setVisible(task is not None)
        self._marking.setVisible(task in WORD_TASKS and state.phase != "finished")
        is_in_sight = view.listener.booth.may_see_clinicians_screen(len(QGuiApplication.screens()))
        is_hidden = is_in_sight and self._revealed != state.question
        word = state.question.target if state.question and task in WORD_TASKS else ""
        self.word.setText("" if is_hidden else word)
        self.reveal.setVisible(is_hidden)
        for each, possible in self._possible.items():
            is_free = state.phase != "asking" and not (each == task and state.is_running)
            for widget in (self.starts[each], self.resumes[each]):
                widget.setEnabled(possible and is_free)
        for widget in (self.reveal, self.right, self.wrong):
            widget.setEnabled(state.heard and task in WORD_TASKS)

    def _follow_protocol(self, record: SessionRecord) -> None:
        """A study's checks are set up by its protocol, so their fields are put away."""
        protocol = record.plan.protocol
        planned = protocol.condition.checks if protocol and protocol.is_study else ()
        self._fixed = {check.task for check in planned}
        self._word_fields.setVisible(not self._fixed & set(WORD_TASKS))
        self.digits.setVisible("digits" not in self._fixed)

    def _start(self, task: Task) -> None:
        make, material = self._maker(task), (self.digits.speech, self.digits.normal_srt_db)
        is_chosen_here = task == "digits" and task not in self._fixed

        def start(controller: Controller) -> None:
            if is_chosen_here:
                remember_material(controller, *material)
            controller.start_check(make)

        self.backend.do(start, lambda _: self._began())

    def _resume(self, task: Task) -> None:
        if (record := self.backend.view.record) and (
            check := record.latest_check(task)
        ) is not None:
            self.backend.do(
                lambda controller: controller.presenter.start(check), lambda _: self._began()
            )

    def _maker(self, task: Task) -> Callable[[SessionRecord], Check]:
        if task in self._fixed:
            return partial(planned_check, task=task)
        if task == "preference":
            return checks.preference_check
        if task in WORD_TASKS:
            speech, level = self.words.value or WORDS, self.word_level.value()
            return lambda record: checks.word_check(record, task, speech, level)
        through, level = self.through.currentIndex(), self.noise_level.value()
        speech, normal = self.digits.speech, self.digits.normal_srt_db

        def digit_test(record: SessionRecord) -> Check:
            fitting = (record.plan.prescribed, record.personalised, UNAIDED)[through]
            return with_digits(checks.digit_check(fitting, level, normal), speech)

        return digit_test

    def _began(self) -> None:
        self.setFocus()  # Or the next button would take it from the one that is now disabled.
        self.began.emit()
        if self._marking.isVisible():  # The clinician does the answering.
            self.window().raise_()
            self.window().activateWindow()
            self._marking.setFocus()
