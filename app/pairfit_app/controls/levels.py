"""The range of speech levels, with a warning where the limiter would flatten it."""

from dataclasses import replace

from pairfit.errors import InputError
from pairfit.search.plan import LEVEL_RANGE_DB_SPL
from pairfit.session.planning.headroom import headroom_warning
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Message, button, column, label, number, row
from pairfit_app.controls.panel import Panel


class LevelRange(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._judged: object = None
        self._offered = (0.0, 0.0)
        self.low = number("Lowest speech level", *LEVEL_RANGE_DB_SPL, 65, "dB SPL")
        self.high = number("Highest speech level", *LEVEL_RANGE_DB_SPL, 80, "dB SPL")
        self.warning = Message()
        self.offer = button("", lambda: self.set_range(self._offered))
        self.offer.hide()
        for box in (self.low, self.high):
            box.valueChanged.connect(lambda: self.show_view(backend.view))
        fields = row(label("From", wrap=False), self.low, label("to", wrap=False), self.high, None)
        fields.addWidget(self.offer)
        self.setLayout(column(fields, self.warning))

    @property
    def range_db_spl(self) -> tuple[float, float]:
        return self.low.value(), self.high.value()

    def set_range(self, levels_db_spl: tuple[float, float]) -> None:
        self.low.setValue(levels_db_spl[0])
        self.high.setValue(levels_db_spl[1])

    def show_view(self, view: View) -> None:
        question = view.record and view.record.plan, view.connection.calibration, self.range_db_spl
        if not view.record or question == self._judged:
            return
        plan = view.record.plan
        try:
            search = replace(plan.search, levels_db_spl=self.range_db_spl)
            found = headroom_warning(replace(plan, search=search), view.connection.calibration)
        except InputError:
            return  # Half typed.
        self._judged = question
        self.warning.say(found.message if found else "", "warning")
        self.offer.setVisible(bool(found and found.levels_db_spl))
        if found and found.levels_db_spl:
            self._offered = found.levels_db_spl
            self.offer.setText(f"Play at {self._offered[1]:g} dB SPL")
