"""The rehearsal: how it starts, what it shows, and how it ends."""

from contextlib import closing

import pytest

from pairfit.playback import silent
from pairfit.protocols import Protocol
from pairfit.records.protocol import Condition
from pairfit.session.background.worker import Worker
from pairfit_app import rehearsal
from tests.app.driver import wait


def test_a_sound_that_takes_many_beats_to_start_is_waited_for(qapp, monkeypatch):
    monkeypatch.setattr(rehearsal, "BEAT_MS", 10)
    monkeypatch.setattr(silent, "SOUND_S", 0.2)
    with closing(Worker()) as worker, closing(rehearsal.rehearse(worker)) as window:
        wait(lambda: window.backend.view.connection.checked)
        assert window.backend.view.connection.step_heard


@pytest.mark.parametrize("usual", [None, "Published study", "Ours"])
def test_it_starts_with_the_clinics_protocol_or_else_quick_fitting(app, worker, usual):
    app.do(lambda controller: controller.clinic.library.add(Protocol("Ours", [Condition()])))
    if usual:
        app.do(lambda controller: controller.choose_protocol(usual))
    with closing(rehearsal.rehearse(worker, app.window)) as window:
        record = wait(lambda: window.backend.view.record)
        assert record.plan.protocol.name == (usual or "Quick fitting")


def test_the_result_stays_in_sight_and_a_button_ends_it(app, worker):
    window, ended = rehearsal.rehearse(worker, app.window), []
    window.closed.connect(lambda: ended.append(True))
    wait(lambda: window.backend.view.connection.checked and window.isVisible())
    assert "Calibrate" not in window.sidebar.uncalibrated.text()
    window.compare.widget.setup.widget.start.click()
    wait(lambda: window.backend.view.record.trials)
    assert not window.listener.isVisible()
    window.look.click()
    assert window.listener.isVisible()
    window.end.click()
    assert ended
    assert app.window.isVisible()
