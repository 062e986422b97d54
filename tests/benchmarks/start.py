"""How soon the window is up. Each time is the median of five runs, after one more."""

import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from pairfit.records.settings import OPEN_SESSION
from pairfit.records.store import Store
from pairfit.session.simulation import simulate_session
from tests.benchmarks.harness import as_a_user, table
from tests.session.rig import PLAN

RUNS = 5

# The real entry point, ended as soon as its window has been painted with the client in it.
OPEN_WINDOW = """
import os
from pairfit_app import cli
cli.load_application()
from PySide6.QtCore import QTimer
from pairfit_app.clinician import ClinicianWindow
paint = ClinicianWindow.paintEvent
def painted(window, event):
    paint(window, event)
    if window.backend.view.record:
        QTimer.singleShot(0, lambda: os._exit(0))
    else:
        window.backend.changed.connect(lambda _: window.update())
ClinicianWindow.paintEvent = painted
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


def seconds(home, *arguments):
    times = []
    for _ in range(RUNS + 1):
        start = time.perf_counter()
        # A pipe would stay open until the worker has ended too.
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([sys.executable, *arguments], env=as_a_user(home), check=True, **quiet)
        times.append(time.perf_counter() - start)
        time.sleep(1)  # For the worker to end.
    return f"{median(times[1:]):.2f}"


def main():
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
        fill(Path(full, "records.sqlite"), 5000)
        rows = [
            ["The end of Python alone", seconds(empty, "-c", "pass")],
            ["The end of `pairfit --help`", seconds(empty, "-m", "pairfit_app", "--help")],
            ["The window, painted with its client", seconds(empty, "-c", OPEN_WINDOW)],
            ["The same, with 5,000 sessions", seconds(full, "-c", OPEN_WINDOW)],
        ]
    table("From start to", ["", "Seconds"], rows)


if __name__ == "__main__":
    main()
