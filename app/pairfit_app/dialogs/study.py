"""Sum up any chosen sessions as the published study did."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPixmap, QStandardItemModel
from PySide6.QtWidgets import (
    QLabel,
    QLineEdit,
    QListWidget,
    QScrollArea,
    QTableView,
    QTabWidget,
    QWidget,
)

from pairfit.charts.chart import role_name
from pairfit.records.study.summary import Study
from pairfit.records.study_files import FILES
from pairfit.session.background.studies import study_of
from pairfit.session.controller import Controller
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, column, confirm, holder, label, named, row
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.pickers import ask_folder
from pairfit_app.dialogs.records import describe

FIGURE_WIDTH = 860
CELL_MARGIN = 24


class StudyDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Study summary")
        self._path: Path | None = None
        self._texts: dict[str, str] = {}
        self._listed: list[str] = []
        self.search = QLineEdit(placeholderText="Only clients, programs, protocols or dates with…")
        self.search.setAccessibleName("Filter")
        self.sessions = named(QListWidget(), "Sessions")
        self.sessions.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.sessions.setUniformItemSizes(True)
        self.search.textChanged.connect(self._list)
        self.tabs = named(QTabWidget(), "Summary")
        self.tabs.addTab(holder(column(self.search, self.sessions)), "Sessions")
        self.summarise = button("&Sum up the selected", self._summarise, "primary")
        self.save = button("Save &figures and CSV…", self._save)
        buttons = row(button("Close", self.reject), None, self.save, self.summarise)
        self.lay_out(self.tabs, buttons=buttons)
        self.resize(960, 600)
        self.do(_sessions, self._load)

    def _load(self, found: tuple[Path | None, dict[str, str]]) -> None:
        self._path, self._texts = found
        self._list()

    def _list(self) -> None:
        wanted = self.search.text().strip().casefold()
        self._listed = [each for each, text in self._texts.items() if wanted in text.casefold()]
        self.sessions.clear()
        self.sessions.addItems([self._texts[each] for each in self._listed])
        self.sessions.selectAll()

    def _summarise(self, folder: Path | None = None, replace: bool = False) -> None:
        ids = [self._listed[index.row()] for index in self.sessions.selectedIndexes()]
        self.message.say("Working…")
        width_px = round(FIGURE_WIDTH * self.devicePixelRatioF())
        job = self.backend.worker.submit(study_of, self._path, ids, width_px, folder, replace)
        self.when_done(job, lambda found: self._show(*found, folder))

    def _save(self) -> None:
        if folder := ask_folder(self, "A folder for the study's files"):
            taken = any((folder / name).exists() for name in FILES)
            if not taken or confirm(self, f"Replace the study in {folder}?", "Replace"):
                self._summarise(folder, taken)

    def _show(self, study: Study, figures: list[bytes], note: str, folder: Path | None) -> None:
        self.message.say(f"Saved in {folder}. {note}".strip() if folder else note)
        while page := self.tabs.widget(1):
            self.tabs.removeTab(1)
            page.deleteLater()
        pages: dict[str, Callable[[], QWidget]] = {
            "Findings": lambda: _page("Findings", label("\n\n".join(study.sentences))),
            "Settings": partial(_table, study),
        }
        for name, png in zip(("Preference", "Word scores"), figures, strict=False):
            pages[name] = partial(_picture, name, png, self.devicePixelRatioF())
        for name, build in pages.items():
            self.tabs.addTab(Lazy(build), name)
        self.tabs.setCurrentIndex(1)


def _sessions(controller: Controller) -> tuple[Path | None, dict[str, str]]:
    """Where the records are, and a line for each session with answers, by its id."""
    answered = (each for each in controller.clinic.sessions() if each.pairs)
    protocols = controller.clinic.library.by_session()
    return controller.clinic.path, {
        each.id: f"{each.client}   {describe(each)}   {protocols.get(each.id, '')}".rstrip()
        for each in answered
    }


class _Settings(QStandardItemModel):
    """Gives each cell as it comes into sight, however large the study is.

    The files keep the published names, in which the baseline is the prescribed setting.
    """

    def __init__(self, study: Study) -> None:
        super().__init__(len(study.rows), len(study.header))
        self.header = [name.replace("Prescribed", "Baseline") for name in study.header]
        self.rows = [(*cells, role_name(recommended)) for *cells, recommended in study.rows]
        self.setHorizontalHeaderLabels(self.header)

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = 0) -> str | None:
        is_text = role == Qt.ItemDataRole.DisplayRole
        return self.rows[index.row()][index.column()] if is_text else None


def _table(study: Study) -> QWidget:
    table, model = named(QTableView(), "Settings"), _Settings(study)
    model.setParent(table)
    table.setModel(model)
    table.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    table.setTabKeyNavigation(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    for at, texts in enumerate(zip(model.header, *model.rows, strict=True)):
        width = table.fontMetrics().horizontalAdvance(max(texts, key=len))
        table.setColumnWidth(at, width + CELL_MARGIN)
    return table


def _picture(name: str, png: bytes, scale: float) -> QWidget:
    pixmap = QPixmap()
    pixmap.loadFromData(png)
    pixmap.setDevicePixelRatio(scale)
    return _page(name, named(QLabel(pixmap=pixmap, alignment=Qt.AlignmentFlag.AlignCenter), name))


def _page(name: str, content: QWidget) -> QWidget:
    scroller = named(QScrollArea(widgetResizable=True), name)
    scroller.setWidget(holder(column(content, None)))
    return scroller
