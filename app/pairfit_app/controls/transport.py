"""The bar that runs the search or a check: progress, time left, pause and undo."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QPushButton

from pairfit.records.record import SessionRecord
from pairfit.session.ear_by_ear import ear_of
from pairfit.session.presenter import Presenter
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, column, highlight, label, named, row
from pairfit_app.controls.panel import Panel
from pairfit_app.listener.spoken import SpokenAnswers

OPENING = ("instructions", "practised")
STAGES = {
    "instructions": "at the instructions",
    "practised": "practice done",
    "break": "on a break",
    "paused": "paused",
}


def minutes(seconds: float) -> str:
    return f"about {round(seconds / 60)} min" if seconds >= 60 else "under a minute"


def _ends_by_itself(record: SessionRecord, check: int | None) -> bool:
    """Its length then depends on the answers."""
    return (
        record.plan.search.kind.is_adaptive if check is None else record.checks[check].stops_early
    )


class Transport(Panel):
    began = Signal()

    def __init__(self, backend: Backend, *others: QPushButton) -> None:
        super().__init__(backend)
        self.check: int | None = None
        self.time_left, self.status = label("", "title", wrap=False), label("", "muted", wrap=False)
        self._bar = named(QProgressBar(textVisible=False), "Progress")
        for part in (self.status, self._bar):
            part.setMinimumWidth(24)  # On a small screen, these give way to the buttons.
        self.run = button("", self._run)
        self.undo = button("&Undo last answer", self._undo)
        layout = row(self.time_left, self.status, self._bar, self.undo, self.run, *others)
        layout.setStretch(2, 1)
        self.spoken = SpokenAnswers(backend)
        self.spoken.hide()
        self.setLayout(column(layout, self.spoken))

    def show_view(self, view: View) -> None:
        state, searching = view.presentation, self.check is None
        answers, expected = progress = view.search_progress if searching else view.progress
        self._bar.setRange(0, max(expected, 1))
        self._bar.setValue(answers)
        mine = state.check == self.check
        running, done = mine and state.phase == "asking", progress.is_done
        left = f"{minutes(view.seconds_left).capitalize()} left" if mine else "Not finished"
        if done:
            left = "" if running else "Finished"
        self.time_left.setText(left)
        unit = " pairs" if searching else ""
        is_estimate = (
            view.record and (searching or mine) and _ends_by_itself(view.record, self.check)
        )
        about = "about " if is_estimate else ""
        count = f"{answers}{unit} done" if done else f"{answers} of {about}{expected}{unit}"
        stage = "practising" if state.is_practice_pair else STAGES.get(state.phase)
        if searching and running and state.question and view.record and view.record.plan.ear_by_ear:
            stage = stage or f"{ear_of(state.question.pair)} ear"
        self.status.setText(f"{count}, {stage}" if mine and stage and not done else count)
        if running:
            self.run.setText("&Pause")
        elif mine and state.phase in OPENING:
            self.run.setText("Sta&rt now")
        else:
            self.run.setText("More &pairs" if done and searching else "&Resume")
        self.spoken.setVisible(mine and state.is_running)
        self.run.setVisible(running or searching or not done)
        highlight(self.run, not (done or (mine and state.is_running)))
        trials = view.record.trials if view.record else ()
        self.undo.setEnabled(bool(trials) and trials[-1].question.check == self.check)

    def _run(self) -> None:
        check, state = self.check, self.backend.view.presentation
        if state.phase == "asking" and state.check == check:
            self.backend.stop()
        else:
            skips = state.phase in OPENING and state.check == check
            step = Presenter.begin if skips else Presenter.start
            self.backend.do(
                lambda controller: step(controller.presenter, check), lambda _: self.began.emit()
            )

    def _undo(self) -> None:
        check = self.check
        self.backend.do(lambda controller: controller.presenter.undo(check))
