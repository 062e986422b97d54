"""What is next, once the search is over: a check, a condition or the results."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from pairfit.records.record import SessionRecord
from pairfit.records.study.roster import checks_due
from pairfit.records.trials import TASK_NAMES, Task
from pairfit.session.checks import nothing_to_compare, preference_check
from pairfit.session.checks.planned import planned_check
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, highlight, label, row
from pairfit_app.controls.panel import Panel


class ProtocolChecks(Panel):
    began = Signal()
    next_condition = Signal()

    def __init__(self, backend: Backend, finish: Callable[[], object]) -> None:
        super().__init__(backend)
        self._task: Task | None = None
        self._judged: object = None
        self._has_more = False
        self._text = label("", "muted")
        self.go_on = button("", self._go_on)
        self.results = button("&Continue to results", finish)
        layout = row(self._text, self.results, self.go_on)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_view(self, view: View) -> None:
        record, is_asking = view.record, view.presentation.is_running
        self.go_on.setEnabled(bool(record and record.is_learned) and not is_asking)
        if record and not is_asking and record is not self._judged:
            self._judged = record
            self._show(record)
        # While a check runs, or waits part-way, its own bar leads.
        is_part_way = view.presentation.check is not None and view.presentation.phase != "finished"
        self.go_on.setVisible(self._has_more and not is_asking)
        highlight(self.go_on, not is_part_way)
        highlight(self.results, not (self._has_more or is_part_way))

    def _show(self, record: SessionRecord) -> None:
        protocol, due = record.plan.protocol, checks_due(record)
        if not protocol:
            is_untested = record.preference is None and not nothing_to_compare(record)
            due = ["preference"] if is_untested else []
        self._task = due[0] if due else None
        later = [name for name in protocol.order if name not in protocol.begun] if protocol else []
        title = f"{protocol}. " if protocol else ""
        if due:
            names = ", then ".join(TASK_NAMES[task].lower() for task in due)
            self._text.setText(f"{title}Still to do: {names}.")
            verb = "Start" if record.latest_check(due[0]) is None else "Resume"
            self.go_on.setText(f"{verb} {TASK_NAMES[due[0]].lower()}")
        else:
            following = f" The next condition is {later[0]}." if later else ""
            self._text.setText(f"{title}No check is left to do.{following}" if protocol else "")
            self.go_on.setText("Next condition")
        self._has_more = bool(due or later)

    def _go_on(self) -> None:
        if (task := self._task) is None:
            self.next_condition.emit()
            return

        def begin(controller: Controller) -> None:
            record = controller.session.record
            if (check := record.latest_check(task)) is None:
                planned = partial(planned_check, task=task)
                controller.start_check(planned if record.plan.protocol else preference_check)
            else:
                controller.presenter.start(check)

        self.backend.do(begin, lambda _: self.began.emit())
