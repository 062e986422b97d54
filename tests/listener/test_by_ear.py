"""A whole session with no screen. The listener has a recording of the aids, and a remote."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from pairfit.playback.player import DevicePlayer
from pairfit.records.booth import Booth
from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from pairfit.session.listener.setup import ListenerSetup
from pairfit_app.safeguard import Safeguard
from pairfit_app.sidebar import CHECK
from tests.app.driver import Driver, pause, wait
from tests.listener.ear import heard_as
from tests.playback import sinks
from tests.playback.sinks import AIDS, RATE, Recorder

pytestmark = [
    pytest.mark.long,
    pytest.mark.timeout(1500),
    pytest.mark.skipif(not sinks.installed("PulseAudio"), reason="needs PulseAudio"),
]

REMOTE = {"PgUp": "first", "PgDown": "second", "F5": "go on", "B": "too loud"}
KEYS = {"first": Qt.Key.Key_PageUp, "second": Qt.Key.Key_PageDown, "go on": Qt.Key.Key_F5}


class BlindListener:
    """Likes the softer sound. It knows nothing but the recording."""

    def __init__(self, recorder, press):
        self.heard, self.answers = [], []
        self._recorder, self._press, self._at = recorder, press, recorder.frames
        self._powers = {}

    def listen(self):
        """To the next sound, if it is over. Gives its name."""
        samples = self._recorder.samples(self._at)
        sounding = np.flatnonzero(samples.any(axis=1))
        ends = np.flatnonzero(np.diff(sounding, append=len(samples)) > 0.03 * RATE)
        if not len(ends):
            return None
        sound = samples[sounding[0] : sounding[ends[0]] + 1]
        self._at += sounding[ends[0]] + 1
        name = heard_as(sound, RATE) if len(sound) > 0.3 * RATE else "speech"
        if name == "speech" and self.heard:
            self._powers[self.heard[-1]] = np.square(sound, dtype=float).sum()
        elif name == "answer now":
            self.answers.append(min(("first", "second"), key=self._powers.get))
            self._press(self.answers[-1])
        elif name == "break":
            self._press("go on")
        self.heard.append(name)
        return name


def test_a_search_and_its_check_are_answered_by_ear(qapp, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    worker = Worker()
    with sinks.sound_server(), Recorder() as recorder:
        app = Driver(Store(), worker, DevicePlayer, lambda: [AIDS])
        try:
            record, listener = run(qapp, app, recorder)
        finally:
            app.close()
            worker.close()
    _practice, *answers = listener.answers
    assert [trial.response for trial in record.trials] == answers
    assert listener.heard.count("taken") == len(listener.answers)
    assert record.preference.winner == "personalised"
    assert record.personalised.gain_table().mean() < record.plan.prescribed.gain_table().mean()
    times_s = np.diff([trial.answered_at.timestamp() for trial in record.trials])
    print(f"{len(record.history)} pairs, {record.preference} {np.median(times_s):.1f} s a pair.")


def run(qapp, app, recorder):
    Safeguard(app.window)
    qapp.focusWindowChanged.emit(handle := app.window.windowHandle())
    app.passes_the_opening = False
    app.do(lambda controller: controller.set_up_listener(ListenerSetup(Booth("none", REMOTE))))
    app.connect("aids")
    app.check_level()
    app.setup.search.methods["adaptive", "wide"].click()
    recorder.record(0.5)
    listener = BlindListener(recorder, lambda button: QTest.keyClick(handle, KEYS[button]))

    def answer_to_the_end(transport):
        while listener.listen() != "finished":
            assert not app.window.listener.isVisible()
            if "breaking up" in app.view.presentation.notice:  # On a busy machine.
                app.click(transport.run)
            pause(0.1)

    app.click(app.setup.start)
    answer_to_the_end(app.window.compare.widget.progress.widget.transport)
    wait(lambda: app.view.record.is_learned)
    app.step(CHECK)
    app.click(app.window.check.widget.starts["preference"])
    answer_to_the_end(app.window.check.widget.transport)
    return app.view.record, listener
