"""The targets to set the client's aid to, and how near it came."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QTabWidget, QWidget

from pairfit.errors import InputError
from pairfit.prescribing.achieved import Achieved
from pairfit.prescribing.measures import MeasureName
from pairfit.records import settings
from pairfit.records.advice.target_tables import BASIS, HEADER, LIMITED, NOTES, Grid, miss_grid
from pairfit.records.advice.targets import miss_of
from pairfit.records.exports.handover import ASSUMED_AID, AssumedAid, Handover, handover_of
from pairfit.records.record import SessionRecord
from pairfit.session.controller import Controller
from pairfit.sound.fitting import RATIO_RANGE
from pairfit.tables.cells import Rows
from pairfit.units import RIGHT_FIRST
from pairfit.wording import uncapitalised
from pairfit_app.backend import Backend
from pairfit_app.charts.symbols import colour_of
from pairfit_app.controls.basics import (
    Message,
    Table,
    button,
    checked,
    column,
    confirm,
    highlight,
    holder,
    label,
    number,
    row,
)
from pairfit_app.controls.lazy import Lazy, take_turn
from pairfit_app.controls.panel import FRAME, Dialog
from pairfit_app.controls.reflow import scrolling
from pairfit_app.controls.response_entry import ResponseEntry, blank_levels

TAB_NAMES: dict[MeasureName, str] = {
    "output": "Real-&ear output",
    "coupler": "&2 cc coupler",
    "insertion": "&Insertion gain",
}
CHANGE_USE = "If the aid is set to that baseline, type these into its fitting software."


class GridView(QWidget):
    """A table of the sheet under its title. It takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__()
        self._title, self._table = label("", "heading"), Lazy(lambda: Table("", HEADER[2:]))
        self.setLayout(column(self._title, self._table))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    @property
    def table(self) -> Table:
        return self._table.widget

    def show_grid(
        self, grid: Grid | None, changes: Grid | None = None, bold: Sequence[tuple[int, int]] = ()
    ) -> None:
        self.setHidden(grid is None)
        if grid:
            rows = grid.rows_with(changes) if changes else grid.rows
            is_changed = rows != grid.rows
            self._title.setText(grid.title + is_changed * ", with the change in brackets")
            self.table.setAccessibleName(grid.title)
            named = {f"{ear}, {uncapitalised(text)}": cells for ear, text, *cells in rows}
            self.table.fill(named, bold)
            for at, (ear, _, values) in enumerate(grid.lines):
                for cell in filter(None, map(partial(self.table.item, at), range(len(values)))):
                    cell.setForeground(QColor(colour_of(ear)))


def _filled_in(blank: Rows, saved: Rows) -> Rows:
    """Rows that were not measured stay, to be typed later."""
    return list({texts[0]: texts for texts in (*blank, *saved)}.values())


class AchievedPage(QWidget):
    """`achieved` is what the form holds: nothing while it is empty or cannot be read."""

    def __init__(self, record: SessionRecord) -> None:
        super().__init__()
        self._record, self.achieved = record, record.achieved
        ears = tuple(ear.title() for ear in RIGHT_FIRST if ear in record.plan.aided_ears)
        blank = blank_levels(ears)
        saved = {"As saved": _filled_in(blank, record.achieved.rows)} if record.achieved else {}
        self.entry = ResponseEntry({**saved, "Speech levels": blank})
        self.entry.set_kind(record.achieved.measure if record.achieved else "output")
        self.miss, self.message = GridView(), Message()
        self.setLayout(column(self.entry, self.message, self.miss, None))
        self.entry.changed.connect(self._update)
        self.entry.opened.connect(
            lambda file: self.message.say(" ".join([self.message.text(), *file.notes]))
        )
        self.entry.failed.connect(lambda text: self.message.say(text, "error"))
        self._update()

    @property
    def is_readable(self) -> bool:
        return self.entry.is_empty or self.achieved is not None

    def _update(self) -> None:
        entry, self.achieved = self.entry, None
        if entry.is_empty or entry.kind is None:
            self.message.say("Enter what you measured on the aid with speech, and what kind it is.")
        else:
            try:
                ears = self._record.plan.aided_ears
                self.achieved = Achieved.from_rows(entry.rows, entry.kind, ears, entry.roles)
            except InputError as error:
                self.message.say(str(error), "warning")
        miss = miss_of(self._record, self.achieved) if self.achieved else None
        if miss:
            self.message.say(miss.sentence, "warning" if miss.outside else "info")
            self.miss.show_grid(miss_grid(miss), bold=miss.outside)
        else:
            self.miss.show_grid(None)


class HandoverDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend, record: SessionRecord) -> None:
        super().__init__(parent, backend, "Targets for the client's aid")
        self._record = record
        self.open_fit = checked(QCheckBox("Open or vented &fitting"))
        self.max_ratio = number(
            "The aid's highest compression ratio", *RATIO_RANGE, ASSUMED_AID.max_ratio, decimals=1
        )
        self._flags = Message()
        self._sheet: Handover | None = None
        self.heading = label("", "muted")
        self.tabs, self._measured = QTabWidget(), Lazy(self._achieved_page)
        self.changes = GridView()
        self._add_tab("C&hange", self.changes, label(CHANGE_USE, "muted"), None)
        self.targets = {kind: GridView() for kind in TAB_NAMES}
        for kind, view in self.targets.items():
            note = f"{BASIS} {LIMITED} {NOTES.get(kind, '')}".strip()
            self._add_tab(TAB_NAMES[kind], view, label(note, "muted"), None)
        self._add_tab("&Achieved", self._measured)
        self.save = button("&Save what was achieved", self._save)
        self.copy = button("&Copy to clipboard", self._copy, "primary")
        assumed = holder(
            row(
                self.open_fit,
                None,
                label("The aid's highest compression ratio", wrap=False),
                self.max_ratio,
            )
        )
        self.lay_out(
            self.heading,
            self.tabs,
            assumed,
            self._flags,
            buttons=row(None, button("Close", self.reject), self.copy, self.save),
        )
        assumed.setVisible(record.plan.aid is None)
        self.resize(QSize(960, 640).boundedTo(self.screen().availableSize() - FRAME))
        self.tabs.currentChanged.connect(self._show_save)
        self.save.hide()
        # Once the dialog is drawn, which would otherwise keep waiting for the controller's thread.
        take_turn(self, lambda: self.do(_assumed_aid, self._load))

    @property
    def measured(self) -> AchievedPage:
        return self._measured.widget

    def reject(self) -> None:
        self.measured.entry.grid.finish_typing()
        if not self._is_unsaved or confirm(self, "Discard what you have entered?", "Discard"):
            super().reject()

    @property
    def _is_unsaved(self) -> bool:
        return self.measured.achieved != self._record.achieved or not self.measured.is_readable

    def _achieved_page(self) -> AchievedPage:
        page = AchievedPage(self._record)
        page.entry.changed.connect(self._show_save)
        return page

    def _add_tab(self, name: str, *parts: QWidget | None) -> None:
        body = column(*parts)
        body.setContentsMargins(0, 8, 0, 0)
        self.tabs.addTab(holder(column(scrolling(body))), name)

    def _show_save(self) -> None:
        self.save.setVisible(self._is_unsaved or self.tabs.currentIndex() == self.tabs.count() - 1)
        self.save.setEnabled(self._is_unsaved and self.measured.is_readable)
        highlight(self.save, self._is_unsaved)
        highlight(self.copy, self.save.isHidden())

    def _save(self) -> None:
        self.measured.entry.grid.finish_typing()
        if not self.measured.is_readable:
            return
        achieved = self.measured.achieved

        def save(controller: Controller) -> SessionRecord:
            controller.session.update(achieved=achieved)
            return controller.session.record

        self.do(save, self._saved)

    def _saved(self, record: SessionRecord) -> None:
        self._record = record
        self._show_save()
        self._work_out()
        self.message.say("Saved. The report and the exports carry it.")

    def _load(self, aid: AssumedAid) -> None:
        self.open_fit.setChecked(aid.open_fit)
        self.max_ratio.setValue(aid.max_ratio)
        self.open_fit.toggled.connect(self._work_out)
        self.max_ratio.valueChanged.connect(self._work_out)
        self._work_out()

    def _work_out(self) -> None:
        record, aid = self._record, AssumedAid(self.open_fit.isChecked(), self.max_ratio.value())
        self.do(lambda controller: controller.clinic.remember(settings.AID, aid))
        self.do(lambda _: handover_of(record, aid), self._show)

    def _show(self, sheet: Handover) -> None:
        self._sheet = sheet
        self.heading.setText(f"{'. '.join(sheet.heading)}.\n{' '.join(sheet.advice)}")
        take_turn(self, partial(self.changes.show_grid, sheet.changes))
        for kind, view in self.targets.items():
            take_turn(self, partial(view.show_grid, sheet.targets[kind], sheet.changes))
        self._flags.say("\n".join(sheet.flags), "warning")

    def _copy(self) -> None:
        if self._sheet:
            QGuiApplication.clipboard().setText(self._sheet.text)
            self.message.say("Copied.")


def _assumed_aid(controller: Controller) -> AssumedAid:
    return controller.clinic.recall(settings.AID) or ASSUMED_AID
