"""Sum up any chosen sessions as the published study did."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QLabel,
    QLineEdit,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from pairfit.charts.chart import role_name
from pairfit.records.database import unaccented
from pairfit.records.study.summary import THRESHOLDS, Study
from pairfit.records.study_files import FILES
from pairfit.search.methods import METHODS
from pairfit.session.background.studies import study_of
from pairfit.session.controller import Controller
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import Part, button, column, confirm, holder, label, named, row
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.panel import Dialog
from pairfit_app.controls.pickers import ask_folder
from pairfit_app.controls.rows import Rows

FIGURE_WIDTH = 860
HEADER = ("Client", "Date", "Program", "Pairs", "Method", "Protocol")
METHOD_TITLES = {method.name: method.title for method in METHODS.values()}
TITLES = {"Advice": "Search and checks", "Recommended": "Setting to use"}
"""On the other screens, the advice is the setting to use, which may be adjusted by hand."""


class StudyDialog(Dialog):
    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Study summary")
        self._path: Path | None = None
        self._rows: dict[str, tuple[str, ...]] = {}
        self._listed: list[str] = []
        self.search = QLineEdit(placeholderText="Only clients, programs, protocols or dates with…")
        self.search.setAccessibleName("Filter")
        self.sessions = Rows("Sessions")
        self.search.textChanged.connect(self._list)
        self.tabs = named(QTabWidget(), "Summary")
        self.tabs.addTab(_under_a_tab(self.search, self.sessions), "Sessions")
        self.summarise = button("&Sum up the selected", self._summarise, "primary")
        self.save = button("Save &figures and CSV…", self._save)
        buttons = row(self.save, None, button("Close", self.reject), self.summarise)
        self.lay_out(self.tabs, buttons=buttons)
        self.resize(960, 600)
        self.do(_sessions, self._load)

    def _load(self, found: tuple[Path | None, dict[str, tuple[str, ...]]]) -> None:
        self._path, self._rows = found
        self._list()

    def _list(self) -> None:
        wanted = unaccented(self.search.text().strip())
        self._listed = [
            each
            for each, cells in self._rows.items()
            if not wanted or wanted in unaccented(" ".join(cells))
        ]
        self.sessions.fill(HEADER, [self._rows[each] for each in self._listed])
        self.sessions.selectAll()

    def _summarise(self, folder: Path | None = None, replace: bool = False) -> None:
        ids = [self._listed[at] for at in self.sessions.selected]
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
        tests = {"Preference": [study.preference], "Word scores": list(study.words.values())}
        for (name, panels), png in zip(tests.items(), figures, strict=False):
            if any(each.clients for each in panels):
                pages[name] = partial(_picture, name, png, self.devicePixelRatioF())
        for name, build in pages.items():
            self.tabs.addTab(Lazy(build), name)
        self.tabs.setCurrentIndex(1)


def _sessions(controller: Controller) -> tuple[Path | None, dict[str, tuple[str, ...]]]:
    """Where the records are, and a row for each session with answers, by its id."""
    answered = (each for each in controller.clinic.sessions() if each.pairs)
    protocols = controller.clinic.library.by_session()
    return controller.clinic.path, {
        each.id: (
            *(each.client, f"{each.started_at:%Y-%m-%d %H:%M}", each.program, str(each.pairs)),
            *(METHOD_TITLES.get(each.method, each.method), protocols.get(each.id, "")),
        )
        for each in answered
    }


def _table(study: Study) -> QWidget:
    """The files keep the published names, in which the baseline is the prescribed setting."""
    header = [TITLES.get(name, name.replace("Prescribed", "Baseline")) for name in study.header]
    rows = [(*cells, role_name(recommended)) for *cells, recommended in study.rows]
    numbers = study.header.index(THRESHOLDS)

    def advice_first(cells: Sequence[str]) -> list[str]:
        """Ahead of the numbers, which run out of sight."""
        return [*cells[:numbers], *cells[-len(TITLES) :], *cells[numbers : -len(TITLES)]]

    table = Rows("Settings")
    table.fill(advice_first(header), list(map(advice_first, rows)))
    return _under_a_tab(table)


def _picture(name: str, png: bytes, scale: float) -> QWidget:
    pixmap = QPixmap()
    pixmap.loadFromData(png)
    pixmap.setDevicePixelRatio(scale)
    return _page(name, named(QLabel(pixmap=pixmap, alignment=Qt.AlignmentFlag.AlignCenter), name))


def _page(name: str, content: QWidget) -> QWidget:
    scroller = named(QScrollArea(widgetResizable=True), name)
    scroller.setWidget(_under_a_tab(content, None))
    return scroller


def _under_a_tab(*parts: Part) -> QWidget:
    layout = column(*parts)
    layout.setContentsMargins(0, 12, 0, 0)
    return holder(layout)
