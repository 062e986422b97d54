"""The aid, hand adjustment, the balance and the return visit, in the real windows."""

from concurrent.futures import Future

import pytest
from PySide6.QtTest import QTest

from pairfit import Aid, Audiogram
from pairfit.playback.calibration import Calibration
from pairfit.playback.silent import SILENT_DEVICE
from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from pairfit_app.dialogs import live
from pairfit_app.sidebar import CHECK, CLIENT, COMPARE, RESULTS, SOUND
from tests.app.driver import Driver, wait
from tests.session.test_ear_by_ear import searched

UNEQUAL = Audiogram({250: 50, 1000: 55, 4000: 65}, {250: 40, 1000: 45, 4000: 55})


class IdleWorker(Worker):
    """These tests need no forecast, which would cost a process."""

    def submit(self, job, *arguments):
        return Future()


@pytest.fixture
def app(qapp):
    driver = Driver(Store(), IdleWorker())
    yield driver
    driver.close()


def test_a_new_client_has_the_usual_aid_and_an_example_has_no_limits(app):
    client = app.window.client
    assert wait(client.code.text)
    assert (client.aid.ears.currentText(), app.view.record.plan.aid) == ("Both, no limits", None)
    client.editor.changed.emit()
    assert client.aid.aid == Aid(("left", "right"), "vented", 4)
    client.edited = False
    app.enter_client("C1", UNEQUAL)
    assert client.aid.aid == Aid(("left", "right"), "vented", 4)


def test_the_aid_is_stored_and_widening_it_gives_the_prescription_back(app):
    client = app.enter_client("C1", UNEQUAL)
    app.choose(client.aid.ears, "Right only")
    app.choose(client.aid.coupling, "Open")
    client.aid.gain.setValue(20)
    client.aid.output.setValue(104)
    app.click(client.go_on)
    plan = app.view.record.plan
    assert plan.aid == Aid(("right",), "open", 4, 20, 95)
    assert plan.prescribed.soft_gains_db.max(axis=1).tolist() == [0, 20]
    app.step(CLIENT)
    assert client.aid.aid == plan.aid
    app.choose(client.aid.ears, "Both ears")
    app.click(client.go_on)
    assert app.view.record.plan.prescribed.soft_gains_db.max(axis=1).tolist() == [20, 20]


def test_a_client_who_is_comfortable_at_minus_6_db_goes_on(app):
    app.click(app.enter_client("C1", UNEQUAL).go_on)
    before = app.view.record.plan.prescribed
    app.connect()
    measured = Calibration.measured(SILENT_DEVICE, -30, [[85], [85]], "free field")
    app.do(lambda controller: controller.calibrate(measured))
    app.click(app.raise_level(to_db=-6).lower_baseline)
    app.check_level()
    plan = app.view.record.plan
    assert (app.window.step, plan.adjusted_from) == (COMPARE, before)
    assert (plan.prescribed.gain_table() - before.gain_table())[..., 2:] == pytest.approx(-6)
    app.click(app.setup.start)
    assert wait(lambda: app.view.presentation.heard)


def test_adjusting_the_baseline_then_the_result_then_coming_back(app, monkeypatch):
    client = app.enter_client("C1", UNEQUAL)
    app.click(client.go_on)
    app.connect()
    app.check_level()
    first = app.view.record.plan.prescribed
    app.click(app.setup.adjust)
    dialog = app.dialog
    app.click(dialog.play)
    app.click(dialog.ears["left",])
    for button in (dialog.steppers["Treble"].more, dialog.steppers["Bass"].more, dialog.undo):
        app.click(button)
    assert app.do(lambda each: each.connection.playing.sounds[0].fitting) == dialog.fitting
    monkeypatch.setattr(live, "confirm", lambda *_: False)
    dialog.reject()
    app.click(dialog.save)
    baseline = app.view.record.plan.prescribed
    changes_db = baseline.soft_gains_db - first.soft_gains_db
    assert changes_db.round(6).tolist() == [[0, 0, 0, 2, 2], [0] * 5]
    assert not app.view.connection.checked  # It is louder than what was checked.

    app.step(SOUND)
    app.check_level()
    app.click(app.setup.start)
    app.answer_all(most=1)
    app.menu("Listen and adjust")
    app.click(app.dialog.steppers["Overall gain"].less)
    app.click(app.dialog.save)
    final = app.view.record.recommended
    assert final.soft_gains_db == pytest.approx(baseline.soft_gains_db - 2)

    app.menu("New client")
    QTest.keyClicks(client.code, "c1")
    app.click(client.return_visit)
    app.click(app.dialog.complaints["sharp"])
    app.click(app.dialog.start)
    assert (app.view.record.plan.prescribed, app.window.step) == (final, SOUND)
    app.check_level()
    app.click(app.setup.start)
    question = wait(lambda: app.view.presentation.question)
    assert question.stimulus.scene.noise == "restaurant"
    assert app.view.record.plan.search.complaint == "sharp"


def open_searched(app):
    record, _ = searched()
    app.open_record(record)
    app.connect()
    app.check_level()
    return record


def test_a_search_of_one_ear_at_a_time_ends_with_the_balance(app):
    record = open_searched(app)
    app.step(CHECK)
    app.window.check.widget.finished.emit()
    dialog = app.dialog
    assert not dialog.middle.isEnabled()
    for button in (dialog.play, dialog.left, dialog.middle):
        app.click(button)
    after = app.view.record
    changes_db = after.recommended.soft_gains_db - record.recommended.soft_gains_db
    assert changes_db.round(6).tolist() == [[-2] * 5, [0] * 5]
    assert (app.window.step, after.is_balance_due) == (RESULTS, False)


def test_a_return_visit_starts_from_the_records_too(app):
    record, _ = searched()
    app.do(lambda controller: controller._store.save(record))
    app.menu("Records…")
    QTest.keyClicks(app.dialog.search, record.client)
    app.do()
    app.do()
    app.click(app.dialog.return_visit)
    app.click(app.dialog.complaints["too soft"])
    app.click(app.dialog.start)
    plan = app.view.record.plan
    assert (plan.follows, plan.prescribed) == (record.id, record.recommended)
