"""Step 3: set the search up, then watch it."""

from PySide6.QtCore import Signal

from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import column
from pairfit_app.controls.lazy import Lazy
from pairfit_app.controls.panel import Panel
from pairfit_app.steps.search_progress import SearchProgress
from pairfit_app.steps.search_setup import SearchSetup


class CompareStep(Panel):
    began = Signal()
    listen = Signal()
    needs_sound = Signal()
    finished = Signal(int)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.setup, self.progress = Lazy(self._setup), Lazy(self._progress)
        self.setLayout(column(self.setup, self.progress))
        self.setup.hide()
        self.progress.hide()

    def show_view(self, view: View) -> None:
        state = view.presentation
        searching = state.is_running and state.check is None
        under_way = searching or view.search_progress.answers > 0
        (self.setup if under_way else self.progress).hide()
        (self.progress if under_way else self.setup).show()

    def _setup(self) -> SearchSetup:
        setup = SearchSetup(self.backend)
        setup.began.connect(self.began)
        setup.adjust.clicked.connect(self.listen)
        setup.needs_sound.connect(self.needs_sound)
        return setup

    def _progress(self) -> SearchProgress:
        progress = SearchProgress(self.backend)
        progress.transport.began.connect(self.began)
        progress.finished.connect(self.finished)
        return progress
