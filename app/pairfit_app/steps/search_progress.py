"""Step 3, while pairs play: the time left, and the leading setting against the baseline."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from pairfit.errors import InputError
from pairfit.playback.calibration import Calibration
from pairfit.records.advice.standing import Standing, leading, standing
from pairfit.records.advice.target_tables import EarView, both_ears
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.study.roster import needs_no_check
from pairfit.session.controller import Controller
from pairfit.session.planning.headroom import headroom_warning
from pairfit.session.view import View
from pairfit.sound.bands import BAND_NAMES, BANDS
from pairfit.units import Ear
from pairfit_app.backend import Backend
from pairfit_app.charts.both_ears import BothEars
from pairfit_app.charts.session_charts import PolicyChart
from pairfit_app.charts.wins_gauge import WinsGauge
from pairfit_app.controls.basics import Table, button, card, column, highlight, label, named, row
from pairfit_app.controls.cautions import CautionBar, Remedy
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.levels import LevelRange
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.controls.transport import Transport
from pairfit_app.sidebar import CHECK, RESULTS

BAND_STATES = {"open": "Not known yet", "settled": "Known", "indifferent": "Does not matter"}
BARS = "Each bar is a setting. The filled squares are the bands whose compression ratio it raises."


class SearchProgress(Panel):
    finished = Signal(int)
    """With the step that comes next."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._drawn: object = None
        self._needs_no_check: object = None
        """What was drawn when no check was needed. That says nothing of a later result."""
        self.finish = button("", self._finish)
        self.transport = Transport(backend, self.finish)
        self.headline, self.change, self.odds = label("", "title"), label("", "lede"), label()
        self.gauge = WinsGauge()
        self.ears = Lazy(BothEars)
        self.levels = Lazy(lambda: LevelsPane(backend))
        self.method = Lazy(lambda: MethodPane(backend))
        self.tabs = named(QTabWidget(), "The search")
        self.tabs.addTab(scrolling(self.ears), "Leading setting")
        self.tabs.addTab(scrolling(self.levels), "Speech levels")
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
            self.backend.do(lambda _: _work_out(record), lambda found: self._draw(drawn, *found))

    def show_view(self, view: View) -> None:
        step = "results" if self._skips_check(view) else "check"
        self.finish.setText(f"&Continue to {step}" if _is_over(view) else "Finish and &check")
        highlight(self.finish, _is_over(view))

    def _skips_check(self, view: View) -> bool:
        is_current = view.record and view.record.is_learned and self._needs_no_check == self._drawn
        return bool(is_current) and _is_over(view)

    def _draw(
        self, drawn: object, leader: Standing, ears: dict[Ear, EarView], needs_no_check: bool
    ) -> None:
        self._needs_no_check = drawn if needs_no_check else None
        self.show_view(self.backend.view)
        self.headline.setText(leader.headline)
        self.change.setText(leader.change)
        self.odds.setVisible(bool(leader.odds))
        self.odds.setText(leader.odds)
        self.gauge.show_wins(leader.wins)
        self.gauge.setVisible(leader.wins is not None)
        self.ears.widget.show_ears(ears, "Leading setting")

    def _finish(self) -> None:
        self.backend.stop()
        self.finished.emit(RESULTS if self._skips_check(self.backend.view) else CHECK)


def _is_over(view: View) -> bool:
    return view.search_progress.is_done and not view.presentation.is_running


def _work_out(record: SessionRecord) -> tuple[Standing, dict[Ear, EarView], bool]:
    """Too slow for the window's thread."""
    ears = both_ears(record, record.plan.prescribed, leading(record))
    return standing(record), ears, needs_no_check(record)


class LevelsPane(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._planned: object = None
        self._judged: object = None
        self.levels, self.caution = LevelRange(), CautionBar()
        for box in (self.levels.low, self.levels.high):
            box.valueChanged.connect(lambda: self.show_view(backend.view))
        self.apply = button("&Apply levels", lambda: self._apply(self.levels.range_db_spl))
        self._fields = card(
            "Speech levels of the pairs to come",
            label("Pause the pairs to change them.", "muted"),
            self.levels,
            self.caution,
            row(self.apply, None),
        )
        self.setLayout(column(self._fields, None))

    def show_record(self, record: SessionRecord) -> None:
        if self._planned != (planned := (record.id, record.plan)):
            self._planned = planned
            self.levels.set_range(record.plan.search.level_range_db_spl)

    def show_view(self, view: View) -> None:
        self._fields.setEnabled(view.presentation.phase != "asking")
        typed_db_spl, calibration = self.levels.range_db_spl, view.connection.calibration
        if view.record and self._judged != (asked := (view.record.plan, typed_db_spl, calibration)):
            self._judged = asked
            self._judge(*asked)

    def _judge(
        self, plan: Plan, levels_db_spl: tuple[float, float], calibration: Calibration | None
    ) -> None:
        try:
            found = headroom_warning(_at_levels(plan, levels_db_spl), calibration)
        except InputError:  # Half typed.
            return
        remedy: Remedy | None = None
        if found and (fits_db_spl := found.levels_db_spl):
            remedy = f"Play at {fits_db_spl[1]:g} dB SPL", partial(self._apply, fits_db_spl)
        self.caution.say(found.message if found else None, remedy)

    def _apply(self, levels_db_spl: tuple[float, float]) -> None:
        self.levels.set_range(levels_db_spl)

        def apply(controller: Controller) -> None:
            controller.session.replan(_at_levels(controller.session.record.plan, levels_db_spl))

        self.backend.do(apply)


def _at_levels(plan: Plan, levels_db_spl: tuple[float, float]) -> Plan:
    return replace(plan, search=replace(plan.search, levels_db_spl=levels_db_spl))


class MethodPane(Panel):
    """The one place in the steps for the method's own terms."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._drawn: object = None
        self.about, self._bars = label(), label(BARS, "muted")
        self.policy = PolicyChart()
        self._bands = Table("What is known of each band", BAND_NAMES)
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
