"""The one route between the windows' thread and the controller's."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal

from pairfit.errors import PairfitError
from pairfit.playback.device import Device
from pairfit.playback.player import Connect
from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from pairfit.session.controller import Controller
from pairfit.session.view import View
from pairfit_app.collector import Collector
from pairfit_app.log import explain

T = TypeVar("T")
Otherwise = Callable[[str], object] | None


def in_thread(job: Callable[[], T]) -> Future[T]:
    """For slow work that must not hold up the controller's thread either."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(job)
    thread.shutdown(wait=False)
    return future


class Backend(QObject):
    """Widgets read `view` and queue jobs, so that no disk, device or search holds them up.

    `then` gets a job's result, and `otherwise` its error message, on the windows' thread. An error
    with no `otherwise` goes to `failed`.
    """

    changed = Signal(object)
    failed = Signal(str)
    _delivered = Signal(object)

    def __init__(
        self,
        store: Store,
        connect: Connect,
        worker: Worker,
        find_devices: Callable[[], list[Device]],
        *,
        simulated: bool = False,
    ) -> None:
        super().__init__()
        self.find_devices = find_devices
        self.worker = worker
        self._thread = ThreadPoolExecutor(1, "pairfit-controller")
        self._closed = False
        self._collector = Collector(self)
        self._delivered.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self._controller = Controller(
            store, connect, worker, lambda call: self.do(lambda _: call()), simulated
        )
        self.view: View = self._controller.view()

    def do(
        self,
        job: Callable[[Controller], T],
        then: Callable[[T], object] | None = None,
        otherwise: Otherwise = None,
    ) -> None:
        with suppress(RuntimeError):  # The backend has closed, and late events have nowhere to go.
            self._thread.submit(self._work, job, then, otherwise)

    def when_done(
        self, future: Future[T], then: Callable[[T], object], otherwise: Otherwise = None
    ) -> None:
        """For a job of the worker, or of another thread."""

        def finish(done: Future[T]) -> None:
            if not done.cancelled():
                self.do(lambda _: done.result(), then, otherwise)

        future.add_done_callback(finish)

    def wait(self, most_s: float) -> None:
        """For the jobs so far, and their outcomes. Only before a window is up: it blocks."""
        wait([self._thread.submit(lambda: None)], most_s)
        QCoreApplication.sendPostedEvents(self)

    def stop(self) -> None:
        self._controller.stop()

    def too_loud(self) -> None:
        self._controller.too_loud()

    def close(self) -> None:
        """Answers that are queued are stored first."""
        self._closed = True
        self._controller.connection.hold()
        self.do(lambda controller: controller.connection.close())
        self.do(lambda controller: controller.clinic.notes.try_again(at_once=True))
        self._thread.shutdown()
        self._collector.close()

    def _work(self, job: Callable[[Controller], Any], then: Any, otherwise: Otherwise) -> None:
        outcome = None
        try:
            result = job(self._controller)
            outcome = then and partial(then, result)
        except Exception as error:
            outcome = self._failure(error, otherwise)
        if self._closed:
            return
        try:
            self._controller.catch_up()
            self._delivered.emit(partial(self._show, self._controller.view()))
        except Exception as error:
            outcome = self._failure(error, None)
        if outcome:
            self._delivered.emit(outcome)

    def _failure(self, error: Exception, otherwise: Otherwise) -> Callable[[], object]:
        if not isinstance(error, PairfitError):
            self._controller.pause()
        return partial(otherwise or self.failed.emit, explain(error))

    def _run(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _show(self, view: View) -> None:
        self.view = view
        self.changed.emit(view)
