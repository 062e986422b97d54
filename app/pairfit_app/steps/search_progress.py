"""Step 3, while pairs play: the time left, and the leading setting against the baseline."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from pairfit.records.advice.standing import Standing, standing
from pairfit.records.advice.target_tables import EarView, both_ears
from pairfit.records.record import SessionRecord
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit.sound.bands import BAND_NAMES, BANDS
from pairfit.units import Ear
from pairfit_app.backend import Backend
from pairfit_app.charts.both_ears import BothEars
from pairfit_app.charts.session_charts import PolicyChart
from pairfit_app.charts.wins_gauge import WinsGauge
from pairfit_app.controls.basics import Table, button, card, column, highlight, label, named, row
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.levels import LevelRange
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.controls.transport import Transport

BAND_STATES = {"open": "Unsettled", "settled": "Settled", "indifferent": "Does not matter"}
BARS = "Each bar is a setting. The filled squares are the bands whose compression ratio it raises."


class SearchProgress(Panel):
    finished = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._drawn: object = None
        self.finish = button("", self._finish)
        self.transport = Transport(backend, self.finish)
        self.headline, self.change, self.odds = label("", "title"), label("", "lede"), label()
        self.gauge = WinsGauge()
        self.ears = Lazy(BothEars)
        self.method = Lazy(lambda: MethodPane(backend))
        self.tabs = named(QTabWidget(), "The search")
        self.tabs.addTab(scrolling(self.ears), "Leading setting")
        self.tabs.addTab(scrolling(Lazy(lambda: LevelsPane(backend))), "Speech levels")
        self.tabs.addTab(scrolling(self.method), "Method's details")
        leader = Beside(
            column(self.headline, self.change, None), column(self.gauge, self.odds), (3, 2)
        )
        layout = column(card("", self.transport), card("", leader), self.tabs)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def show_record(self, record: SessionRecord) -> None:
        if self._drawn != (drawn := (record.id, record.belief, record.plan, record.outcomes)):
            self._drawn = drawn
            self.backend.do(lambda _: work_out(record), self._draw)

    def show_view(self, view: View) -> None:
        is_over = view.search_progress.is_done and not view.presentation.is_running
        self.finish.setText("&Continue to check" if is_over else "Finish and &check")
        highlight(self.finish, is_over)

    def _draw(self, found: tuple[Standing, dict[Ear, EarView]]) -> None:
        leader, ears = found
        self.headline.setText(leader.headline)
        self.change.setText(leader.change)
        self.odds.setVisible(bool(leader.odds))
        self.odds.setText(leader.odds)
        self.gauge.show_wins(leader.wins)
        self.gauge.setVisible(leader.wins is not None)
        self.ears.widget.show_ears(ears, "Leading setting")

    def _finish(self) -> None:
        self.backend.stop()
        self.finished.emit()


def work_out(record: SessionRecord) -> tuple[Standing, dict[Ear, EarView]]:
    """Too slow for the window's thread."""
    return standing(record), both_ears(record, record.plan.prescribed, record.personalised)


class LevelsPane(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._planned: object = None
        self.levels = LevelRange(backend)
        self._fields = card(
            "Speech levels of the pairs to come",
            label("Pause the search to change them.", "muted"),
            self.levels,
            row(button("&Apply levels", self._apply), None),
        )
        self.setLayout(column(self._fields, None))

    def show_record(self, record: SessionRecord) -> None:
        if self._planned != (planned := (record.id, record.plan)):
            self._planned = planned
            self.levels.set_range(record.plan.search.level_range_db_spl)

    def show_view(self, view: View) -> None:
        self._fields.setEnabled(view.presentation.phase != "asking")

    def _apply(self) -> None:
        levels_db_spl = self.levels.range_db_spl

        def apply(controller: Controller) -> None:
            plan = controller.session.record.plan
            search = replace(plan.search, levels_db_spl=levels_db_spl)
            controller.session.replan(replace(plan, search=search))

        self.backend.do(apply)


class MethodPane(Panel):
    """The one place in the steps for the method's own terms."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._drawn: object = None
        self.about, self._bars = label(), label(BARS, "muted")
        self.policy, self._bands = (
            PolicyChart(),
            Table("What is known of each band", BAND_NAMES),
        )
        self.policy.setMinimumHeight(260)
        self.setLayout(column(card("", self.about, self.policy, self._bars, self._bands, None)))

    def show_record(self, record: SessionRecord) -> None:
        search, belief = record.plan.search, record.belief
        if self._drawn == (drawn := (record.id, belief)):
            return
        self._drawn = drawn
        policy = belief.policy if belief else ()
        about = f"Paired comparisons, learned by {search.kind.description}."
        if not search.kind.is_adaptive:
            about += " Its policy over the settings is learned after each trajectory, or round."
        elif policy:
            about += " The chart gives each setting's chance of being the best."
        self.about.setText(about)
        for part in (self.policy, self._bars):
            part.setVisible(bool(policy))
        if policy:
            self.policy.show_policy(policy)
        states = belief.bands if belief else ["open"] * BANDS
        self._bands.fill({"Preference": [BAND_STATES[state] for state in states]})
        self._bands.setVisible(not search.candidates)  # A listed setting is taken or left whole.
