"""Twenty sessions in one process, a worker that is killed, and 200 kills of the application."""

import gc
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtWidgets import QApplication

from pairfit.hearing.examples import EXAMPLES
from pairfit.records.settings import OPEN_SESSION
from pairfit.records.store import Store
from pairfit.search.pairs import ANSWERS
from pairfit.session.procedure import Session
from pairfit_app.sidebar import CHECK, COMPARE, RESULTS
from tests.app.driver import Driver, pause, wait
from tests.benchmarks.harness import table, windows
from tests.session.rig import HeldWorker, plan

METHODS = [("mlirl", "paper"), ("adaptive", "paper"), ("adaptive", "wide")]


def day(sessions=20):
    rows = []
    with windows() as app:
        app.connect()
        for number in range(1, sessions + 1):
            app.window.open(lambda controller, n=number: controller.admit_example(EXAMPLES[n % 10]))
            app.do()
            app.check_level()
            app.click(app.setup.search.methods[METHODS[number % 3]])
            app.click(app.setup.start)
            app.answer_all(number, most=35)
            if number == 3:
                psutil.Process(app.backend.worker.pid).kill()
            app.answer_all(number)
            wait(lambda: app.view.record.is_learned)
            app.step(CHECK)
            for start in app.window.check.widget.starts.values():
                if start.isEnabled():
                    app.click(start)
                    app.answer_all(number)
            app.step(RESULTS)
            for tab in range(4):
                app.window.results.widget.tabs.setCurrentIndex(tab)
                pause(0.02)
            wait(lambda: app.view.record.forecast)
            gc.collect()
            if number in {1, 5, 10, 15, sessions}:
                sizes = [
                    psutil.Process(pid).memory_info().rss for pid in (None, app.backend.worker.pid)
                ]
                rows.append([number, *(round(size / 2**20) for size in sizes)])
    table("Memory, in MB", ["After session", "Windows", "Worker (killed in session 3)"], rows)
    left = [
        child
        for child in psutil.Process().children()
        if "resource_tracker" not in child.cmdline()[-1]
    ]
    print(f"\nProcesses left after closing: {len(left)}.")


class Predictable:
    def respond(self, question):
        return ANSWERS[round(1e6 * question.stimulus.noise_start) % 3]


def answer_until_killed(path, acknowledged):
    _qt = QApplication(["pairfit", "-platform", "offscreen"])
    app = Driver(Store(path), HeldWorker())
    app.connect()
    app.check_level()
    app.step(COMPARE)
    while True:
        acknowledged.value = len(app.view.record.trials)
        if app.view.presentation.phase != "asking":
            app.do(lambda controller: controller.presenter.begin())
            app.window.show_listener()
        app.answer(Predictable())


def kills(count=200):
    context, rng = multiprocessing.get_context("forkserver"), np.random.default_rng(0)
    context.set_forkserver_preload(
        ["tests.app.driver", "tests.benchmarks.harness", "tests.session.rig"]
    )
    lost = stored = 0
    with tempfile.TemporaryDirectory() as folder:
        path, endless = Path(folder, "records"), plan(trajectories=100)
        with Store(path) as store:
            session_id = Session.start(store, "C1", endless, seed=0).record.id
            store.remember(OPEN_SESSION, session_id)
        for kill in range(count):
            acknowledged = context.RawValue("i", -1)
            process = context.Process(target=answer_until_killed, args=(path, acknowledged))
            process.start()
            while kill % 10 and acknowledged.value <= stored:  # Every tenth lands in the start-up.
                assert process.is_alive()
                time.sleep(0.005)
            time.sleep(rng.uniform(0, 0.1 if kill % 10 else 0.5))
            assert process.is_alive()
            process.kill()
            process.join()
            with Store(path) as store:
                stored = store.sessions()[0].pairs
            lost += stored < acknowledged.value
        with Store(path) as store:
            record = store.load(session_id)
    unbroken = Session.start(Store(), "C1", endless, seed=0)
    for _ in record.trials:
        unbroken.answer(question := unbroken.next_question(), Predictable().respond(question))
    same = unbroken.record.history == record.history
    print(f"\n{count} kills over {len(record.trials)} answers: {lost} lost an acknowledged answer.")
    print(f"The pairs and answers are those of an unbroken session: {same}.")


def main(parts=()):
    for part in parts or ("day", "kills"):
        globals()[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
