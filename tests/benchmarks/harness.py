"""What the benchmarks share."""

import os
import tempfile
import time
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

SHARED = Path(__file__).parents[3] / "shared"


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def as_a_user(home):
    """The environment of a command. A user's Python keeps its bytecode."""
    return os.environ | {"PAIRFIT_HOME": str(home), "PYTHONDONTWRITEBYTECODE": ""}


@contextmanager
def windows(path=None, **how):
    """A driver of the real windows, with a worker, and new records unless given some."""
    from PySide6.QtWidgets import QApplication

    from pairfit.records.store import Store
    from pairfit.session.background.worker import Worker
    from pairfit_app.application import keep_responsive
    from pairfit_app.controls.theme import apply_theme
    from tests.app.driver import Driver

    if not QApplication.instance():
        apply_theme(QApplication([]))
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback((worker := Worker()).close)
        app = Driver(stack.enter_context(Store(path or folder / "records")), worker, **how)
        stack.callback(app.close)
        app.folder = folder
        keep_responsive()
        yield app
