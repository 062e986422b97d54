"""Drive the real windows, and measure recordings of two virtual sound cards. Needs PulseAudio."""

import sys
import time
from dataclasses import replace
from datetime import date
from itertools import pairwise

import numpy as np
import soundfile
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from scipy.signal import welch

from pairfit import Audiogram, prescribe
from pairfit.playback.calibration import Calibration
from pairfit.playback.messages import BLOCK_FRAMES
from pairfit.playback.player import DevicePlayer, find_devices
from pairfit.records.record import Plan
from pairfit.records.store import Client
from pairfit.search.plan import SearchPlan
from pairfit.session import checks
from pairfit.session.background.learner import predict
from pairfit.session.simulation import SimulatedClient
from pairfit.sound.bands import BAND_CENTRES_HZ, BAND_NAMES
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.scene import SPEECH_SHAPED, Scene
from pairfit_app.safeguard import Safeguard
from pairfit_app.sidebar import COMPARE, SOUND
from tests.app.driver import pause, wait
from tests.benchmarks.harness import SHARED, table, windows
from tests.loudness.meter import loudest_second_db
from tests.playback import sinks
from tests.playback.sinks import RATE, Recorder

FULL_SCALE_DB_SPL = np.array([112.0, 106.0])
"""How loud the virtual aids are taken to be, left and right."""
SILENT = 1e-9
UNEQUAL = Audiogram(left={500: 20, 1000: 25, 4000: 40}, right={500: 45, 1000: 50, 4000: 65})


def db_spl(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float), 0) + 1e-30) + FULL_SCALE_DB_SPL


def band_db(samples):
    hz, power = welch(samples[:, 0], RATE, nperseg=2048)
    halves = [(hz > centre / 2**0.25) & (hz < centre * 2**0.25) for centre in BAND_CENTRES_HZ]
    return 10 * np.log10([power[inside].sum() for inside in halves])


def sounding(samples):
    return np.flatnonzero(np.abs(samples).max(axis=1) > SILENT)


def listen(aids, seconds):
    pause(0.8)
    start = aids.frames
    wait(lambda: aids.frames > start + seconds * RATE)
    return aids.samples(start)


def calibrate(app):
    """Read the virtual card as a meter would, then check the levels that are reported."""
    app.connect("aids")
    with Recorder() as aids:
        app.click(app.window.sound.widget.calibration.meter)
        dialog = app.dialog
        app.choose(dialog.reference, "Sound level meter (free field)")
        for index, ear in enumerate(("left", "right")):
            app.click(dialog.plays[ear, None])
            QTest.keyClicks(dialog.readings[ear, None], f"{db_spl(listen(aids, 3))[index]:.1f}")
        app.click(dialog.save)
        wait(lambda: app.view.connection.stored)
        app.do()
        app.check_level()
        rows, noise = [], Scene(None, SPEECH_SHAPED)
        for name, fitting in (
            ("No gain", UNAIDED),
            ("Prescribed", app.view.record.plan.prescribed),
        ):
            for level in (50, 65):
                app.do(
                    lambda controller, f=fitting, at=level: controller.sound_tests.listen(
                        noise, at, f
                    )
                )
                heard = listen(aids, 3)
                hz = np.fft.rfftfreq(len(heard), 1 / RATE)
                banded = np.fft.irfft(np.fft.rfft(heard, axis=0) * (hz < 6000)[:, None], axis=0)
                said = fitting.output_db_spl(level)
                errors = ", ".join(f"{error:+.2f}" for error in db_spl(banded) - said)
                rows.append([name, level, f"{said[0]:.1f}", errors])
        app.backend.stop()
    table("Levels", ["Setting", "Input", "Reported, dB SPL", "Recorded less reported, L, R"], rows)


def trajectory(app, pairs=31):
    setup = app.setup
    if SHARED.is_dir():
        setup.scene.speech.select(str(SHARED / "data/speech/tsp"))
        setup.scene.noise.select(str(SHARED / "data/noise/babble_room.flac"))
    person = SimulatedClient(app.view.record.plan, 1)
    said, found, late_ms = [], [], []
    with Recorder() as aids:
        app.click(setup.start)
        app.backend.stop()  # The practice pair is no part of the first.
        pause(0.5)
        start = aids.frames
        app.do(lambda controller: controller.presenter.begin())
        for at in range(pairs):
            state = wait(lambda: app.view.presentation.heard and app.view.presentation)
            pause(0.1)
            heard, question = aids.samples(start), state.question
            frames = sounding(heard)
            start = aids.frames
            app.answer(person)
            if state.dropouts:
                continue
            if at:
                late_ms.append(1000 * (frames[0] / RATE - app.view.record.plan.pause_s))
            gap = np.diff(frames).argmax()
            first, second = heard[frames[0] : frames[gap]], heard[frames[gap + 1] : frames[-1]]
            assert abs(len(first) - len(second)) < 100
            found.append(band_db(first) - band_db(second))
            gains = [
                each.gain_table(question.stimulus.level_db_spl)[0, 0] for each in question.fittings
            ]
            said.append(gains[0] - gains[1])
    rows = []
    for name, meant, measured in zip(
        BAND_NAMES, np.transpose(said), np.transpose(found), strict=True
    ):
        differs = meant != 0
        meant, signed = np.abs(meant[differs]), (measured * np.sign(meant))[differs]
        others = np.abs(measured[~differs])
        figures = meant.mean(), signed.mean(), np.abs(signed - meant).max(), others.max()
        right_way = f"{(signed > 0).sum()} of {len(meant)}"
        rows.append([name, right_way, *(f"{figure:.1f}" for figure in figures)])
    header = ["Band", "Differ the right way", "Fittings say, dB", "Recorded, dB", "Worst miss"]
    header += ["Worst where they say 0"]
    table("The two halves of each pair", header, rows)
    print(
        f"\nThe next pair starts {min(late_ms):.0f} to {max(late_ms):.0f} ms after its set pause."
    )


def resume(app):
    app.step(COMPARE)
    app.click(app.window.compare.widget.progress.widget.transport.run)
    wait(lambda: app.view.presentation.sounding is not None)


def stops(app, trials=20):
    rng, tails_ms = np.random.default_rng(0), []
    guard = Safeguard(app.window)
    with Recorder() as aids:
        for trial in range(trials):
            resume(app)
            pause(rng.uniform(0.3, 1))
            handle = (app.window, app.window.listener)[trial % 2].windowHandle()
            handle.installEventFilter(guard)
            start = aids.frames
            if trial % 3:
                QTest.keyClick(handle, Qt.Key.Key_Escape)
            else:
                QTest.mouseClick(app.window.sidebar.stop, Qt.MouseButton.LeftButton)
            pause(0.6)
            assert aids.samples(start - RATE // 10)[: RATE // 10].any()
            tails_ms.append(1000 * sounding(aids.samples(start)).max(initial=0) / RATE)
    sys.excepthook = sys.__excepthook__
    print(
        f"\nStop: median {np.median(tails_ms):.0f} ms, worst {max(tails_ms):.0f} ms, of {trials}."
    )


def losses(app, trials=20):
    rows, rng = [], np.random.default_rng(0)
    for busy in (False, True):
        leaks = repeats = 0
        for _ in range(trials):
            with Recorder("speakers") as speakers:
                resume(app)
                question = app.view.presentation.question
                pause(rng.uniform(0.2, 0.8))
                sinks.unplug()
                until = time.monotonic() + 0.5
                while busy and time.monotonic() < until:
                    sum(range(3_000_000))  # Holds the interpreter's lock, as a slow redraw does.
                wait(lambda: app.view.connection.status == "none")
                pause(0.3)
            leaks += bool(speakers.samples().any())
            paused = app.view.presentation.phase == "paused" and not app.view.connection.checked
            repeats += paused and question == app.do(
                lambda controller: controller.session.next_question()
            )
            sinks.plug()
            app.connect("aids")
            app.check_level()
        rows.append(["Busy" if busy else "Idle", trials, leaks, repeats])
    table(
        "The aids go",
        ["Window", "Trials", "Reached the speakers", "Paused, with the same pair next"],
        rows,
    )


def gaps(app, minutes=10):
    """A tone obeys x[n+1] + x[n-1] = 2 cos(w) x[n], and any gap breaks that."""
    frames = 1400 * BLOCK_FRAMES
    turn = 2 * np.pi * 29_777 / frames  # About 997 Hz, and whole cycles, so that it loops.
    soundfile.write(app.folder / "tone.wav", np.sin(turn * np.arange(frames)) / 2, RATE, "FLOAT")
    app.step(COMPARE)
    app.menu("Listen and adjust")
    dialog, progress = app.dialog, app.window.compare.widget.progress.widget
    dialog.source.select(str(app.folder / "tone.wav"))

    def redraw():
        progress._drawn = None
        progress.redraw()

    redraws = QTimer(interval=100)
    redraws.timeout.connect(redraw)
    redraws.start()
    breaks, job = 0, app.backend.worker.submit(int)
    with Recorder() as aids:
        app.click(dialog.play)
        pause(2)
        start = aids.frames
        while aids.frames < start + minutes * 60 * RATE:
            if job.done():
                app.backend.worker.submit(predict, app.view.record)
                job = app.backend.worker.submit(predict, app.view.record)
            pause(0.02)
    redraws.stop()
    dialog.reject()
    tone = aids.samples(start)[:, 0]
    for low, high in pairwise(range(0, len(tone), 10 * RATE)):
        x = tone[low : high + 2]
        breaks += int((np.abs(x[2:] + x[:-2] - 2 * np.cos(turn) * x[1:-1]) > 0.02 * x.max()).sum())
        assert x.max() > 1e-3
    print(f"\nBreaks in {len(tone) / RATE / 60:.1f} minutes with plots and worker busy: {breaks}.")


class Visit:
    """A new client with unequal ears, and a meter on the card."""

    def __init__(self, app, aids, code, is_calibrated=True):
        self.app, self.aids = app, aids
        plan = Plan(UNEQUAL, prescribe(UNEQUAL), "the default rule")
        app.do(lambda controller: controller.admit(Client(code), plan, date.today()))
        app.step(SOUND)
        if is_calibrated:
            true = Calibration.measured(sinks.AIDS, 0, FULL_SCALE_DB_SPL[:, None], "free field")
            app.do(lambda controller: controller.calibrate(true))
        app.check_level()

    def search(self, scene=None):
        plan = replace(self.app.view.record.plan, search=SearchPlan("adaptive", "wide"))
        self.app.do(lambda each: each.start_search(replace(plan, scene=scene or Scene())))
        self.app.do(lambda controller: controller.presenter.begin())  # With no instructions.

    def press(self):
        """Too loud, just after the second sound of the pair that is playing."""
        wait(lambda: self.app.view.presentation.sounding == 1)
        start = self.aids.frames - RATE // 4
        wait(lambda: self.app.view.presentation.heard)
        self.app.click(self.app.window.listener.too_loud)
        self.reported = self.aids.samples(start)
        self.start = self.aids.frames

    def hear(self, questions):
        self.app.answer_all(most=questions)
        self.app.backend.stop()

    def row(self, what):
        """All that has played since the press, or since the last row."""
        pause(0.3)
        played, self.start = self.aids.samples(self.start), self.aids.frames
        reported_db, played_db = (
            loudest_second_db(each, RATE, FULL_SCALE_DB_SPL) for each in (self.reported, played)
        )
        figures = (", ".join(f"{db:.1f}" for db in each) for each in (reported_db, played_db))
        row = [what, *figures, f"{(reported_db - played_db).min():.1f}"]
        return row if played.any() else [*row[:2], "Refused", ""]


def after_a_new_level_check(app, aids):
    visit = Visit(app, aids, "Uncalibrated", is_calibrated=False)
    visit.search()
    visit.press()
    app.connect("aids")
    app.check_level()
    app.step(SOUND)
    for _ in range(8):
        app.do(lambda controller: controller.level_check.play(1))
        wait(lambda: app.view.connection.sentence_heard or not app.view.sound_test)
    app.check_level()
    visit.search()
    visit.hear(2)
    yield visit.row("Uncalibrated: a new level check, up to eight steps higher, and two pairs")


def after_a_press(app, aids):
    visit = Visit(app, aids, "Calibrated")
    first = app.view.record.id
    visit.search()
    visit.hear(1)
    app.do(lambda controller: controller.new_program())
    visit.search()
    visit.press()
    visit.search()
    visit.hear(8)
    yield visit.row("Eight more pairs of the search")
    app.do(lambda controller: controller.reopen(first))
    app.do(lambda controller: controller.presenter.begin())
    visit.hear(3)
    yield visit.row("Three pairs, back in an earlier program")
    baseline = app.view.record.plan.prescribed
    app.do(lambda controller: controller.start_check(lambda _: checks.digit_check(baseline, 80)))
    visit.hear(3)
    yield visit.row("Three triplets of the digit test, in noise set to 80 dB SPL")
    app.do(lambda controller: controller.new_program())
    visit.search(Scene(snr_db=-10))
    visit.hear(2)
    yield visit.row("Two pairs of a program at -10 dB SNR")
    burst = np.pad(np.random.default_rng(0).normal(0, 0.1, RATE), (RATE, 28 * RATE))
    soundfile.write(file := app.folder / "burst.wav", burst, RATE)
    app.do(lambda controller: controller.sound_tests.listen(file, 65, baseline))
    listen(aids, 2)
    app.backend.stop()
    yield visit.row("Listening live at 65 dB SPL to a file that is mostly silence")


def too_loud():
    with windows(player=DevicePlayer, devices=find_devices) as app, Recorder() as aids:
        app.window.listener.show()
        app.connect("aids")
        rows = [*after_a_new_level_check(app, aids), *after_a_press(app, aids)]
    table("After Too loud", ["Then", "Reported, L, R", "Played, L, R", "Least margin, dB"], rows)


PARTS = {"stops": stops, "losses": losses, "gaps": gaps}


def measure(parts):
    with windows(player=DevicePlayer, devices=find_devices) as app:
        app.step(SOUND)
        calibrate(app)
        if "trajectory" in parts:
            trajectory(app)
        else:
            app.click(app.setup.start)
            app.answer_all(most=1)
            app.backend.stop()
        for name in PARTS.keys() & parts:
            PARTS[name](app)


def main(parts=()):
    parts = set(parts or ["too_loud", "trajectory", *PARTS])
    with sinks.sound_server():
        if "too_loud" in parts:
            too_loud()
        if parts - {"too_loud"}:
            measure(parts)


if __name__ == "__main__":
    main(sys.argv[1:])
