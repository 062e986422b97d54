"""Measure each ear's discomfort level, which sets its ceiling."""

from functools import partial

from PySide6.QtWidgets import QWidget

from pairfit.records.plan import Plan
from pairfit.session.device.discomfort import STEP_DB, doubt_of
from pairfit.session.view import View
from pairfit.units import RIGHT_FIRST, Ear
from pairfit_app.backend import Backend
from pairfit_app.calibration.dialog import StopSound
from pairfit_app.controls.basics import Message, Table, button, label, row
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.theme import colours


class DiscomfortDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Measure discomfort")
        self.starts = {
            ear: button(f"Start the &{ear} ear", partial(self._start, ear), ear)
            for ear in RIGHT_FIRST
        }
        self.again = button(
            "Play &again", lambda: self.do(lambda controller: controller.discomfort.again())
        )
        self.bearable = button(
            "", lambda: self.do(lambda controller: controller.discomfort.bearable())
        )
        self.too_loud = button(
            "&Too loud", lambda: self.do(lambda controller: controller.discomfort.too_loud())
        )
        self._level, self._state = label("", "figure"), label("", "muted")
        self.doubt = Message()
        self._results = Table("Ceilings", ["Ceiling", "Discomfort level"])
        self.lay_out(
            label(
                "A gliding tone plays in one ear. After each, ask whether it was too loud to "
                "listen to. It rises only when you click, may pass the present ceiling, and "
                "never passes 110 dB SPL. The last bearable level becomes that ear's ceiling."
            ),
            row(*self.starts.values(), None),
            self._level,
            row(self.again, self.bearable, None, self.too_loud),
            self._results,
            self._state,
            self.doubt,
            buttons=row(StopSound(backend), None, button("Close", self.accept)),
        )
        self.setMinimumWidth(560)
        backend.changed.connect(self._show)
        self.finished.connect(backend.stop)
        self.finished.connect(lambda: backend.do(lambda controller: controller.discomfort.cancel()))
        self._show(backend.view)

    def _start(self, ear: Ear) -> None:
        self.message.say("")
        self.do(lambda controller: controller.discomfort.start(ear))

    def _show(self, view: View) -> None:
        step, record = view.discomfort, view.record
        is_measured = record and {each.ear for each in record.plan.discomfort} >= set(
            record.plan.aided_ears
        )
        at_rest = "Each ear is measured" if is_measured else "Choose an ear"
        self._level.setText(
            f"{step.ear.title()} ear, {step.level_db_spl:g} dB SPL" if step else at_rest
        )
        self._level.setStyleSheet(f"color: {getattr(colours(), step.ear if step else 'muted')}")
        is_last = step is not None and step.is_last
        self.bearable.setText("&Bearable: finish" if is_last else f"&Bearable: up {STEP_DB} dB")
        # It stays enabled while a step plays, so that it keeps the keyboard's focus.
        for widget in (self.again, self.bearable, self.too_loud):
            widget.setEnabled(step is not None)
        if record is None:
            return
        plan = record.plan
        ceiling_db_spl, rows = plan.ceiling_on(view.connection.calibration), {}
        for ear, at in RIGHT_FIRST.items():
            self.starts[ear].setVisible(ear in plan.aided_ears)
            if ear in plan.aided_ears:
                rows[ear.title()] = [f"{ceiling_db_spl[at]:.0f} dB SPL", _source(plan, ear)]
        self._results.fill(rows)
        holds = "The press of Too loud holds until each aided ear is measured."
        self._state.setText(holds if record.too_loud else "")
        self.doubt.say(None if step else doubt_of(plan), "warning")


def _source(plan: Plan, ear: Ear) -> str:
    if days := [each.at.date() for each in plan.discomfort if each.ear == ear]:
        return f"Measured {days[-1]}"
    if plan.is_capped_by_another_audiogram(ear):
        return "From another audiogram"
    return "From the audiogram" if plan.audiogram.discomfort[ear] else "Estimated"
