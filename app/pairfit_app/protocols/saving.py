"""Save the set-up as a protocol, or as one more condition of one."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from pairfit.errors import MAX_NAME_LENGTH
from pairfit.protocols import Condition, PlannedCheck, Protocol
from pairfit.protocols.protocol import BUILT_IN, LONGEST_DESCRIPTION
from pairfit.records.protocol import CHECK_LEVEL_RANGE_DB_SPL
from pairfit.records.trials import TASK_NAMES, WORD_TASKS, Task
from pairfit.session.controller import Controller
from pairfit.sound.scene import WORDS
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import (
    button,
    choice,
    column,
    confirm,
    form,
    named,
    number,
    row,
    text_field,
)
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.pickers import SourcePicker
from pairfit_app.dialogs.recordings import review_folder

TASK = Qt.ItemDataRole.UserRole
CHECKS_HEIGHT = 104


class SaveProtocolDialog(Dialog):
    """Once it is saved, the open session follows the protocol."""

    def __init__(self, parent: QWidget, backend: Backend, condition: Condition) -> None:
        super().__init__(parent, backend, "Save as a protocol")
        self._condition = condition
        self.name = choice("Name of the protocol", {})
        self.name.setEditable(True)
        self.name.setCompleter(None)  # type: ignore[arg-type]
        self.description = text_field("Description", LONGEST_DESCRIPTION)
        self.condition = text_field("Name of the condition", MAX_NAME_LENGTH)
        self.condition.setPlaceholderText("For several: save each under one protocol's name")
        self.checks = named(QListWidget(), "Checks, in order")
        self.checks.setFixedHeight(CHECKS_HEIGHT)
        self.checks.setSpacing(2)
        planned = [check.task for check in condition.checks]
        for task in dict.fromkeys([*planned, *TASK_NAMES]):
            item = QListWidgetItem(TASK_NAMES[task], self.checks)
            item.setData(TASK, task)
            item.setCheckState(
                Qt.CheckState.Checked if task in planned else Qt.CheckState.Unchecked
            )
        self.earlier = button("&Earlier", partial(self._move, -1))
        self.later = button("&Later", partial(self._move, 1))
        self.stops_early = QCheckBox("The preference check stops once it has decided")
        self.stops_early.setChecked(condition.stops_early)

        words = next((c for c in condition.checks if c.task in WORD_TASKS), PlannedCheck("digits"))
        review = partial(review_folder, self, backend, words=True)
        shipped = {"Synthetic words (not normed)": WORDS}
        self.words = SourcePicker("Words", shipped, "A folder of recordings…", review=review)
        self.words.select(words.speech or WORDS)
        low, high = CHECK_LEVEL_RANGE_DB_SPL
        self.word_level = number("Word level", low - 1, high, words.level_db_spl or 0, "dB SPL")
        self.word_level.setSpecialValueText("Where the settings differ")
        self.locked = QCheckBox("Loc&k it for good")
        self.save = button("&Save", self._save, "primary")
        fields = form(
            {
                "&Protocol": self.name,
                "&Description": self.description,
                "&Condition": self.condition,
                "Checks": row(self.checks, column(self.earlier, self.later, None)),
                "": self.stops_early,
                "Words": self.words,
                "Word level": self.word_level,
            }
        )
        buttons = row(self.locked, None, button("Cancel", self.reject), self.save)
        self.lay_out(fields, None, buttons=buttons)
        self.resize(640, 400)
        self.do(lambda controller: controller.clinic.library.protocols, self._offer)

    def _offer(self, protocols: list[Protocol]) -> None:
        typed = self.name.currentText()
        self.name.addItems([p.name for p in protocols if not p.locked and p not in BUILT_IN])
        self.name.setCurrentIndex(-1)
        self.name.setEditText(typed)

    def _move(self, places: int) -> None:
        at = self.checks.currentRow()
        if at >= 0 and at + places in range(self.checks.count()):
            self.checks.insertItem(at + places, self.checks.takeItem(at))
            self.checks.setCurrentRow(at + places)

    def _check(self, task: Task) -> PlannedCheck:
        if task == "preference":
            return PlannedCheck(task, stops_early=self.stops_early.isChecked())
        if task == "digits":
            return self._condition.check_of(task) or PlannedCheck(task)
        is_fixed = self.word_level.value() > self.word_level.minimum()
        speech = None if self.words.value == WORDS else self.words.value
        return PlannedCheck(task, None, self.word_level.value() if is_fixed else None, speech)

    def _save(self) -> None:
        items = map(self.checks.item, range(self.checks.count()))
        tasks = [item.data(TASK) for item in items if item.checkState() == Qt.CheckState.Checked]
        name, own_name = self.name.currentText().strip(), self.condition.text().strip()
        condition = replace(
            self._condition,
            name=own_name,
            program="" if own_name else self._condition.program,
            checks=tuple(map(self._check, tasks)),
        )
        about, locked = self.description.text().strip(), self.locked.isChecked()

        def draft(controller: Controller) -> tuple[Protocol, bool]:
            library = controller.clinic.library
            protocol = Protocol(name, (condition,), about, locked)
            joined = library.joined(protocol)
            return joined, library.would_replace(joined)

        def save(protocol: Protocol, replaces: bool) -> None:
            def add(controller: Controller) -> None:
                controller.clinic.library.add(protocol, replace=True)
                controller.choose_protocol(protocol.name)

            holds = f" It will hold: {', '.join(protocol.names)}." if protocol.names else ""
            if not replaces or confirm(self, f"Change the protocol “{name}”?{holds}", "Change"):
                self.do(add, lambda _: self.accept())

        self.do(draft, lambda found: save(*found))
