"""How soon the window is up, and how long its thread is ever held up."""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from pairfit.records.settings import OPEN_SESSION
from pairfit.records.store import Store
from pairfit.session.simulation import simulate_session
from pairfit_app.sidebar import CHECK, RESULTS
from tests.app.driver import pause, wait
from tests.benchmarks.harness import table, windows
from tests.session.rig import PLAN

# The real entry point, ended as soon as its window has been painted with the client in it.
OPEN_WINDOW = """
import os
from PySide6.QtCore import QTimer
from pairfit_app import cli, clinician
paint = clinician.ClinicianWindow.paintEvent
def painted(window, event):
    paint(window, event)
    if window.desk.view.record:
        QTimer.singleShot(0, lambda: os._exit(0))
    else:
        window.update()
clinician.ClinicianWindow.paintEvent = painted
cli.main()
"""


def fill(path, sessions):
    """Whole sessions with every check, two to a client."""
    record, _ = simulate_session("C0", PLAN, seed=1)
    with Store(path) as store:
        store.save(record)
        store.remember(OPEN_SESSION, record.id)
    with closing(sqlite3.connect(path)) as db, db:
        for number in range(1, sessions):
            code, new = f"C{number // 2}", f"{number:032x}"
            db.execute("INSERT OR IGNORE INTO clients VALUES (?, ?, '')", (code, f"Name {code}"))
            db.execute(
                "INSERT INTO sessions SELECT ?1, ?2, started_at, program, method, pairs,"
                " json_set(record, '$.id', ?1, '$.client', ?2) FROM sessions WHERE id = ?3",
                (new, code, record.id),
            )
            copy = "INSERT INTO trials SELECT ?, number, trial FROM trials WHERE session = ?"
            db.execute(copy, (new, record.id))


def seconds(home, *arguments, runs=5):
    environment = os.environ | {"PAIRFIT_HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments], env=environment, capture_output=True, check=True
        )
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times[1:]):.2f}"


class Stalls:
    """The longest wait between the ticks of a 2 ms timer, for each thing done."""

    def __init__(self):
        self.worst_ms, self.took_ms = defaultdict(float), {}
        self._doing, self._last = None, time.perf_counter()
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.worst_ms[self._doing] = max(self.worst_ms[self._doing], 1000 * (now - self._last))
        self._last = now

    @contextmanager
    def doing(self, what):
        self._doing, self._last = what, time.perf_counter()
        start = self._last
        yield
        self.took_ms[what] = 1000 * (time.perf_counter() - start)
        pause(0.1)
        self._doing = None


def session(app, stalls, method):
    with stalls.doing("Sound step"):
        app.connect()
        app.check_level()
    with stalls.doing("Set-up"):
        setup = app.setup
        app.click(setup.search.methods[method])
    with stalls.doing("First pair"):
        app.click(setup.start)
    with stalls.doing(f"Search, {', '.join(method)}"):
        app.answer_all()
        wait(lambda: app.view.record.is_learned)
    with stalls.doing("Check step"):
        app.step(CHECK)
    with stalls.doing("The checks"):
        for start in app.window.check.widget.starts.values():
            app.click(start)
            app.answer_all()
    with stalls.doing("Results"):
        app.step(RESULTS)
    results = app.window.results.widget
    for tab in (1, 2, 3, 0):
        with stalls.doing(f"Results: {results.tabs.tabText(tab)}"):
            results.tabs.setCurrentIndex(tab)
    target = (str(app.folder / "report.pdf"), "")
    with (
        stalls.doing("PDF report"),
        mock.patch.object(QFileDialog, "getSaveFileName", return_value=target),
    ):
        results.exporter.export("pdf")
        app.click(app.dialog.save)
        wait(lambda: results.exporter.message.text().startswith("Saved"))


def records(app, stalls):
    with stalls.doing("Open the records"):
        app.menu("Records…")
        dialog = app.dialog
        wait(dialog.sessions.count)
    with stalls.doing("Search them"):
        QTest.keyClicks(dialog.search, "name c2499")
        wait(lambda: dialog.clients.count() == 1 and dialog.sessions.count())
        app.do()
    with stalls.doing("Open a session"):
        app.click(dialog.open_session)
    with stalls.doing("List them for a study"):
        app.menu("Study")
        wait(app.dialog.sessions.count)


def main():
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
        fill(path := Path(full, "records.sqlite"), 5000)
        cli = ("-m", "pairfit_app")
        rows = [
            ["Python alone", seconds(empty, "-c", "pass")],
            ["`pairfit --help`", seconds(empty, *cli, "--help")],
            ["The window", seconds(empty, "-c", OPEN_WINDOW)],
            ["The window, with 5,000 sessions", seconds(full, "-c", OPEN_WINDOW)],
            ["`pairfit simulate`", seconds(empty, *cli, "simulate", runs=1)],
        ]
        table("From start to result", ["", "Seconds"], rows)
        with windows() as app:
            stalls = Stalls()
            with stalls.doing("The first two seconds"):
                pause(2)
            session(app, stalls, ("mlirl", "paper"))
            app.do(lambda controller: controller.new_program())
            session(app, stalls, ("adaptive", "wide"))
        with windows(path) as app:
            pause(2)
            records(app, stalls)
    rows = [
        [what, f"{stalls.worst_ms[what]:.0f}", f"{took:.0f}"]
        for what, took in stalls.took_ms.items()
    ]
    table("The window's thread", ["While", "Longest stall, ms", "Whole action, ms"], rows)


if __name__ == "__main__":
    main()
