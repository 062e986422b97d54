"""How long the windows' thread is ever held up, at the usual size and at ten times that.

Each size has a new process, so that every screen is shown for the first time. On a busy computer,
read the stalls in CPU time, which leave out any wait for the controller's thread.
"""

import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from unittest import mock

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton, QTabWidget

from pairfit.processes import one_process
from pairfit.records.store import Store
from pairfit.search.plan import SearchPlan
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient, answer_all
from pairfit_app.dialogs.recordings import RecordingsDialog
from pairfit_app.rehearsal import RehearsalWindow
from pairfit_app.sidebar import CHECK, CLIENT, COMPARE, RESULTS, SOUND
from tests.app.driver import pause, wait
from tests.benchmarks.features.inputs import at_each_size
from tests.benchmarks.harness import table, windows

SETTLING_S = 0.4
CANCELLED = {
    "getOpenFileName": lambda *_, **__: ("", ""),
    "getSaveFileName": lambda *_, **__: ("", ""),
    "getExistingDirectory": lambda *_, **__: "",
}


class Stalls:
    """The longest wait between the ticks of a 2 ms timer, for each thing done."""

    def __init__(self):
        self.clock_s, self.cpu_s, self.took_s = defaultdict(float), defaultdict(float), {}
        self._doing, self._last = None, (0, 0)
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        last, self._last = self._last, (time.perf_counter(), time.thread_time())
        if self._doing:
            for worst, now, then in zip((self.clock_s, self.cpu_s), self._last, last, strict=True):
                worst[self._doing] = max(worst[self._doing], now - then)

    @contextmanager
    def doing(self, what, *, timed=True):
        self._tick()
        self._doing, started_s = what, time.perf_counter()
        yield
        if timed:
            self.took_s[what] = time.perf_counter() - started_s
        pause(SETTLING_S)
        self._tick()
        self._doing = None

    def rows(self):
        columns = self.clock_s, self.cpu_s, self.took_s
        return {
            what: [f"{1000 * each[what]:.0f}" if what in each else "" for each in columns]
            for what in self.clock_s
        }


def close_dialogs(app):
    for window in QApplication.topLevelWidgets():
        if isinstance(window, QDialog) and window.isVisible():
            window.reject()
    app.window.activateWindow()


def open_each(app, stalls, openers):
    """Whatever asks for more before it acts, as its three dots show."""
    for text, opener in openers:
        name = f"Open “{text.replace('&', '')}”"
        if text.endswith("…") and name not in stalls.clock_s:
            with stalls.doing(name, timed=False), mock.patch.multiple(QFileDialog, **CANCELLED):
                QTimer.singleShot(round(1000 * SETTLING_S), lambda: close_dialogs(app))
                opener()
                app.do()
            close_dialogs(app)


def show_tabs(window, stalls):
    for tabs in filter(QTabWidget.isVisible, window.findChildren(QTabWidget)):
        for at in [*range(1, tabs.count()), 0]:
            with stalls.doing(f"Tab “{tabs.tabText(at).replace('&', '')}”"):
                tabs.setCurrentIndex(at)


def explore(app, stalls):
    """The tabs and dialogs of the step that is showing."""
    show_tabs(app.window, stalls)
    buttons = filter(QPushButton.isVisible, app.window.findChildren(QPushButton))
    open_each(app, stalls, [(each.text(), each.click) for each in buttons if each.isEnabled()])


def step(app, stalls, number, name):
    with stalls.doing(f"The {name} step"):
        app.step(number)
    explore(app, stalls)


def files(app, stalls, inputs):
    with stalls.doing("Import one of 100 audiograms"):
        app.window.client.editor.import_file(inputs.patients)
        wait(app.dialog.patients.count)
    close_dialogs(app)
    with stalls.doing("Review 40 recordings"):
        dialog = RecordingsDialog(app.window, app.backend, inputs.recordings, words=False)
        dialog.open()
        wait(dialog.use.isEnabled)
    close_dialogs(app)


def fitting(app, stalls, inputs):
    with stalls.doing("Enter a client"):
        app.enter_client("New", inputs.plan.audiogram)
    explore(app, stalls)
    with stalls.doing("The Sound step"):
        app.step(SOUND)
    with stalls.doing("Connect, and check the level"):
        app.connect()
        app.check_level()
    step(app, stalls, SOUND, "Sound")
    step(app, stalls, COMPARE, "Compare")
    with stalls.doing("Unfold the search's choices"):
        setup = app.setup
    person = SimulatedClient(app.view.record.plan, inputs.seed)
    with stalls.doing("The first pair"):
        app.click(setup.start)
    with stalls.doing("An adaptive search"):
        app.answer_all(person=person)
        wait(lambda: app.view.record.is_learned)
    step(app, stalls, CHECK, "Check")
    with stalls.doing("Every check"):
        for start in filter(QPushButton.isEnabled, app.window.check.widget.starts.values()):
            app.click(start)
            app.answer_all(person=person)
    step(app, stalls, RESULTS, "Results")
    exporter, target = app.window.results.widget.exporter, (str(inputs.new(".pdf")), "")
    with (
        stalls.doing("Save the report"),
        mock.patch.object(QFileDialog, "getSaveFileName", return_value=target),
    ):
        exporter.export("pdf")
        app.click(app.dialog.save)
        wait(lambda: exporter.message.text().startswith("Saved"))


def menus(app, stalls):
    actions = [each for top in app.window.menuBar().actions() for each in top.menu().actions()]
    open_each(app, stalls, [(each.text(), each.trigger) for each in actions])
    for text in ("Help with this step", "Manual", "About pairfit"):
        with stalls.doing(f"Open “{text}”"):
            app.menu(text)
    close_dialogs(app)
    with stalls.doing("Open the rehearsal", timed=False):
        app.menu("Rehearse")
        wait(
            lambda: [each for each in app.window.findChildren(RehearsalWindow) if each.isVisible()]
        )
    app.window.findChild(RehearsalWindow).close()


def records(app, stalls):
    app.menu("Study")
    with stalls.doing("Sum up 40 sessions"):
        dialog = app.dialog
        wait(dialog.sessions.count)
        dialog.search.setText("Two")
        app.click(dialog.summarise)
        wait(lambda: dialog.tabs.count() > 1)
    show_tabs(dialog, stalls)
    close_dialogs(app)
    app.menu("Protocols…")
    with stalls.doing("Who of 20 has done what"):
        dialog = app.dialog
        wait(dialog.list.count)
        dialog.list.setCurrentRow(dialog.list.count() - 1)
        wait(dialog.table.count)
    close_dialogs(app)
    app.menu("Records…")
    with stalls.doing("Find a client among 20"):
        dialog = app.dialog
        QTest.keyClicks(dialog.search, "long")
        wait(lambda: dialog.clients.count() == 1 and dialog.sessions.count())
    with stalls.doing("Open an MLIRL session of 217 answers"):
        app.click(dialog.open_session)
        wait(lambda: app.view.record.client == "Long")


def add_long_session(inputs):
    plan = replace(inputs.plan, search=SearchPlan(trajectories=7 * inputs.size))
    with Store(inputs.records) as store:
        session = Session.start(store, "Long", plan, seed=inputs.seed)
        answer_all(session, SimulatedClient(plan, inputs.seed))
        session.learn()


def visit(inputs):
    with windows(inputs.records) as app:
        stalls = Stalls()
        with stalls.doing("The first two seconds", timed=False):
            pause(2)
        files(app, stalls, inputs)
        fitting(app, stalls, inputs)
        menus(app, stalls)
        records(app, stalls)
        for number in (CLIENT, COMPARE, RESULTS):
            with stalls.doing("Its steps", timed=False):
                app.step(number)
        pids = None, app.backend.worker.pid
        return stalls.rows(), [round(psutil.Process(pid).memory_info().rss / 2**20) for pid in pids]


def main():
    with at_each_size() as (sizes, _):
        visits = []
        for inputs in sizes:
            add_long_session(inputs)
            _ = inputs.patients, inputs.recordings  # Made now, so that the window's process is new.
            with one_process() as pool:
                visits.append(pool.submit(visit, inputs).result())
    (usual, usual_mb), (large, large_mb) = visits
    rows = [
        [what, *(f"{a} → {b}" if a else "" for a, b in zip(usual[what], large[what], strict=True))]
        for what in usual
        if what in large
    ]
    header = ["While", "Longest stall, ms", "The same, of CPU", "Whole action, ms"]
    table("The usual size → ten times it", header, rows)
    memory = [[f"{a} → {b}" for a, b in zip(usual_mb, large_mb, strict=True)]]
    table("Memory at the end, in MB", ["Windows", "Worker"], memory)


if __name__ == "__main__":
    main()
