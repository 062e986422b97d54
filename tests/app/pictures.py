"""Make the manual's pictures, by fitting a simulated client in the real windows.

python -m tests.app.pictures [--dark] [FOLDER]
"""

import argparse
import os
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtWidgets import QApplication, QFileDialog

from pairfit import Audiogram
from pairfit.playback.device import Device
from pairfit.records.record import now
from pairfit.records.store import Store
from pairfit.search.simulated import SimulatedListener
from pairfit.session.background.worker import Worker
from pairfit.session.planning.duration import typical_s
from pairfit.session.simulation import SimulatedClient
from pairfit_app.controls.theme import apply_theme
from pairfit_app.sidebar import CHECK, COMPARE, RESULTS, SOUND
from tests.app.driver import Driver, pause, wait

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SIZE = (1280, 700)
SETTLE_S = 0.5
"""Steps and charts are built in several turns of the event loop."""
SEED = 3
PAIRS_SO_FAR = 18
AIDS = Device("Hearing aids", "Pictures")
LOSS = Audiogram(
    left={250: 20, 500: 25, 1000: 35, 2000: 45, 4000: 55, 6000: 60},
    right={250: 25, 500: 30, 1000: 40, 2000: 50, 4000: 65, 6000: 65},
)


def wants_less_treble(plan):
    person = SimulatedClient(plan, SEED)
    person.listener = SimulatedListener(plan.prescribed, "wide", SEED, noise=1)
    person.listener.ideal = plan.prescribed.adjusted(gain_changes_db=(0, 0, 0, -7, -7))
    return person


class Tour:
    """A first fitting and a return visit, as the guide tells them."""

    def __init__(self, worker, folder):
        self.app = Driver(Store(), worker, devices=lambda: [AIDS])
        self.window, self.folder = self.app.window, folder
        self.window.resize(*SIZE)

    def run(self):
        with (
            closing(self.app),
            patch("pairfit.session.procedure.randbits", return_value=SEED),
            patch("pairfit.session.procedure.now", self.clock),
        ):
            self.client()
            self.sound()
            person = wants_less_treble(self.app.view.record.plan)
            self.compare(person)
            self.check(person)
            self.results()
            self.papers()
            self.discomfort()
            self.return_visit()

    def clock(self):
        """The time left follows the listener's pace, and this one would answer at once."""
        record = self.app.view.record
        return now() + timedelta(seconds=typical_s(record) if record else 0)

    def take(self, name, widget=None):
        self.app.do()
        pause(SETTLE_S)
        assert (widget or self.window).grab().save(str(self.folder / f"{name}.png"))

    def lead_on(self, to_step):
        self.app.click(self.app.highlighted())
        wait(lambda: self.window.step == to_step)

    def client(self):
        client = self.app.enter_client("C-17", LOSS)
        client.name.setText("Simulated client")
        client.model.setText("Example aid")
        client.editor.date.setText("2026-11-30")
        self.take("client")
        self.lead_on(SOUND)

    def sound(self):
        app = self.app
        app.connect(AIDS.name)
        app.click(self.window.sound.widget.calibration.meter)
        dialog = app.dialog
        app.choose(dialog.reference, "2 cc")
        for ear, reading_db_spl in (("right", "71"), ("left", "70")):
            app.click(dialog.plays[ear, None])
            dialog.readings[ear, None].setText(reading_db_spl)
        self.take("calibration", dialog)
        app.click(dialog.save)
        wait(lambda: app.view.connection.stored)
        app.raise_level(to_db=-6)
        self.take("sound")
        app.check_level()

    def compare(self, person):
        app = self.app
        wait(lambda: self.window.step == COMPARE)
        app.highlighted()
        app.click(self.window.compare.widget.setup.widget.protocol.options["Quick fitting"])
        start = app.highlighted()
        self.take("protocol")
        app.click(start)
        app.answer_all(most=PAIRS_SO_FAR, person=person)
        wait(lambda: app.view.presentation.heard and app.view.record.is_learned)
        self.take("listener", self.window.listener)
        self.take("compare")
        app.answer_all(person=person)
        wait(lambda: app.view.record.is_learned)
        self.lead_on(CHECK)

    def check(self, person):
        app = self.app
        self.take("check")
        while self.window.step == CHECK:
            app.click(app.highlighted())
            app.answer_all(person=person)

    def results(self):
        wait(lambda: self.window.step == RESULTS and self.app.view.record.forecast)
        self.take("results")
        self.app.click(self.window.results.widget.sheet)
        self.take("targets", dialog := self.app.dialog)
        dialog.reject()

    def papers(self):
        exporter = self.window.results.widget.exporter
        with TemporaryDirectory() as scratch:
            for format_id, name in (("pdf", "report"), ("handout", "handout")):
                path = Path(scratch, f"{name}.pdf")
                with patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), "")):
                    exporter.export(format_id)
                    if format_id == "pdf":
                        self.name_the_clinic()
                    wait(path.exists)
                first_page = ["pdftoppm", "-png", "-singlefile", "-r", "70"]
                subprocess.run([*first_page, path, self.folder / name], check=True)

    def name_the_clinic(self):
        dialog = self.app.dialog
        self.app.do()
        dialog.clinic.setText("Your clinic")
        dialog.contact.setText("Your phone number")
        dialog.clinician.setText("Your name")
        self.app.click(dialog.save)

    def discomfort(self):
        app = self.app
        app.menu("Measure discomfort")
        dialog = app.dialog
        app.click(dialog.starts["right"])
        for _ in range(6):
            app.click(dialog.bearable)
        self.take("discomfort", dialog)
        dialog.reject()

    def return_visit(self):
        self.window.return_visit(self.app.view.record.id)
        dialog = self.app.dialog
        self.app.click(dialog.complaints["sharp"])
        self.take("return-visit", dialog)
        dialog.reject()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=IMAGES)
    parser.add_argument("--dark", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as home:
        os.environ["PAIRFIT_HOME"] = home
        apply_theme(QApplication([]), arguments.dark)
        with closing(Worker()) as worker:
            Tour(worker, arguments.folder).run()


if __name__ == "__main__":
    main()
