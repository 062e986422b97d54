"""Step 1's choice of baseline, and the setting that it gives."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QInputDialog, QWidget

from pairfit.errors import InputError
from pairfit.hearing.aid import Aid
from pairfit.hearing.audiogram import Audiogram
from pairfit.prescribing.approximation import Approximation, describe_threshold
from pairfit.prescribing.cautions import Caution, find_cautions
from pairfit.prescribing.choice import Choice
from pairfit.prescribing.measures import MEASURES
from pairfit.prescribing.prescription import RULES
from pairfit.prescribing.targets import TargetTable, load_target_table
from pairfit.records.advice.targets import Targets
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.settings import RULE, TARGET_TABLE
from pairfit.session.controller import Controller
from pairfit.sound.fitting import (
    ATTACK_RANGE_MS,
    RELEASE_RANGE_MS,
    THRESHOLD_RANGE_DB_SPL,
    UNAIDED,
    Fitting,
)
from pairfit.sound.speech_gain import speech_gains_db
from pairfit_app.audiogram.layout_memory import LayoutMemory
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, captioned, choice, column, label, number, row
from pairfit_app.controls.fitting_tables import BaselineTable
from pairfit_app.controls.lazy import take_turn
from pairfit_app.controls.pickers import TABLE_FILES, ask_file
from pairfit_app.dialogs.targets import TargetsDialog

AUTOMATIC = THRESHOLD_RANGE_DB_SPL[0] - 1
"""In the threshold's box: the threshold that comes with the prescription."""


class PrescriptionPicker(QWidget):
    changed = Signal()
    cautioned = Signal(list)
    """Each `Caution` that now holds."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._layouts = LayoutMemory(backend)
        self._audiogram: Audiogram | None = None
        self._aid: Aid | None = None
        self._choice = Choice()
        self._usual = self.source
        self.rule = choice("Baseline", {})
        self.rule.textActivated.connect(self._rule_chosen)
        highest = THRESHOLD_RANGE_DB_SPL[1]
        self.threshold = number("Compression threshold", AUTOMATIC, highest, AUTOMATIC, "dB SPL")
        self.threshold.setSpecialValueText("Automatic")
        self.attack = number("Attack time", *ATTACK_RANGE_MS, 10, "ms")
        self.release = number("Release time", *RELEASE_RANGE_MS, 100, "ms")
        self._boxes = {"Kneepoint": self.threshold, "Attack": self.attack, "Release": self.release}
        for box in self._boxes.values():
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._changed)
        self.table = BaselineTable()
        self._summary = label("", "muted")
        self.type_targets = button("Client's aid or tar&gets…", self._type_targets)
        own = row(self.type_targets, button("Load o&wn table…", self._load_table))
        self.setLayout(column(self.rule, own, self.table, captioned(self._boxes), self._summary))
        self._choose()

        def settings(controller: Controller) -> tuple[TargetTable | None, str | None]:
            return controller.clinic.recall(TARGET_TABLE), controller.clinic.recall(RULE)

        backend.do(settings, self._recall)
        take_turn(self, lambda: speech_gains_db(UNAIDED))  # Loads what the first baseline needs.

    @property
    def source(self) -> str:
        return self._choice.source

    def fit(self, audiogram: Audiogram) -> Approximation:
        threshold = None if self.threshold.value() == AUTOMATIC else self.threshold.value()
        return self._choice.fit(
            audiogram, threshold, attack_ms=self.attack.value(), release_ms=self.release.value()
        )

    def set_given(self, plan: Plan) -> None:
        """Show a stored prescription exactly as it was given."""
        fit = Approximation(plan.unlimited or plan.prescribed, 0, plan.free_threshold)
        self._set_dynamics(fit.fitting, self._choice.threshold_set_in(plan.source, fit))
        self._choose(source=plan.source, given=(plan.source, fit), edited=False)

    def clear(self) -> None:
        self._audiogram = None
        self._set_dynamics(Fitting(0, 1))
        self._choose(source=self._usual, given=None)

    def set_audiogram(self, audiogram: Audiogram | None, edited: bool = False) -> None:
        self._audiogram = audiogram
        if edited:
            self._choice = self._choice.after_edit(self._usual)
        self._choose()

    def set_aid(self, aid: Aid | None) -> None:
        self._aid = aid
        self._show()

    def use_pf1(self) -> None:
        """For this client only."""
        self._choose(source=RULES["pf1"])
        self.changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _set_dynamics(self, fitting: Fitting, threshold: float | None = None) -> None:
        values = threshold or AUTOMATIC, fitting.attack_ms, fitting.release_ms
        for box, value in zip(self._boxes.values(), values, strict=True):
            with QSignalBlocker(box):
                box.setValue(value)

    def _choose(self, **changes: Any) -> None:
        chosen = self._choice = replace(self._choice, **changes)
        self.rule.clear()
        self.rule.addItems(list(dict.fromkeys([*chosen.rules, *(chosen.given or ())[:1]])))
        self.rule.setCurrentText(chosen.source)
        self._show()

    def _show(self) -> None:
        if self._audiogram is None:
            self._show_none("Enter the audiogram of both ears to see the baseline.")
            return
        try:
            fit = self.fit(self._audiogram)
            plan = Plan(self._audiogram, fit.fitting, self.source, aid=self._aid)
        except InputError as error:  # No caution: most audiograms fail while half typed.
            self._show_none(str(error))
            return
        # The open session also knows of measured discomfort, which limits loud gains.
        record = self._backend.view.record
        if not (record and record.plan.basis == plan.basis):
            record = SessionRecord("anyone", plan)
        targets = Targets(record, plan.prescribed)
        self.table.show_setting(plan.prescribed, plan.aided_ears, targets.in_bands_db)
        self._summary.setText(_summary(plan, fit))
        self.cautioned.emit(self._cautions(plan))

    def _show_none(self, why: str) -> None:
        self.table.show_setting(None)
        self._summary.setText(why)
        self.cautioned.emit([])

    def _cautions(self, plan: Plan) -> list[Caution]:
        cautions = list(find_cautions(plan.audiogram, plan.prescribed, plan.aided_ears))
        if self.source not in self._choice.rules:  # There are targets already.
            cautions = [each for each in cautions if each.remedy != "targets"]
        if self._choice.is_outdated:
            cautions.insert(0, Caution("The baseline was made for another audiogram.", "targets"))
        return cautions

    def _changed(self) -> None:
        self._show()
        self.changed.emit()

    def _rule_chosen(self, source: str) -> None:
        if source in self._choice.rules:
            self._usual = source
            self._backend.do(lambda controller: controller.clinic.remember(RULE, source))
        self._choose(source=source)
        self.changed.emit()

    def _recall(self, settings: tuple[TargetTable | None, str | None]) -> None:
        table, usual = settings
        if usual in Choice(table=table).rules:
            self._usual = usual
        self._choose(table=table, source=self.source if self._choice.given else self._usual)

    def _type_targets(self) -> None:
        dialog = TargetsDialog(self, self._layouts)
        dialog.accepted.connect(lambda: self._use_targets(dialog))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _use_targets(self, dialog: TargetsDialog) -> None:
        if dialog.fit:
            self._choose(source=dialog.source, given=(dialog.source, dialog.fit), edited=False)
            self.changed.emit()

    def _load_table(self) -> None:
        path = ask_file(self, "Your clinic's target table", TABLE_FILES)
        if not path:
            return
        kinds = {measure.title: name for name, measure in MEASURES.items()}
        kind, chosen = QInputDialog.getItem(
            self, "pairfit", "What does the table hold?", ["", *kinds], 0, False
        )
        if not chosen:
            return

        def load(controller: Controller) -> TargetTable:
            table = load_target_table(path, kinds.get(kind))  # type: ignore[arg-type]
            controller.clinic.remember(TARGET_TABLE, table)
            return table

        self._backend.do(load, self._use_table)

    def _use_table(self, table: TargetTable) -> None:
        self._choice = Choice(table.source, table)
        self._rule_chosen(table.source)


def _summary(plan: Plan, fit: Approximation) -> str:
    held = " Held to the aid's limits." if plan.unlimited else ""
    return f"Gains are for average speech. {describe_threshold(fit)}{held}"
