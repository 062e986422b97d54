"""Protocols in the real windows."""

from concurrent.futures import Future

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QRadioButton

from pairfit import InputError
from pairfit.hearing.examples import EXAMPLES
from pairfit.protocols import Condition, Protocol, departures
from pairfit.protocols.protocol import TRIAL_PLAN
from pairfit.records.store import Client, Store
from pairfit.session.background.studies import stored_roster
from pairfit.session.background.worker import Worker
from pairfit.session.procedure import learn
from pairfit_app.sidebar import CHECK, COMPARE
from tests.app.driver import Driver, wait
from tests.protocols.support import OWN_SOUND, with_recordings, written

STUDY = """
name = "<b>A & B</b>"
locked = true
trajectories = 1
pairs_per_trajectory = 6
levels_db_spl = [62.5, 68]
checks = [{task = "digits", level_db_spl = 55}]
conditions = [{name = "Soft", snr_db = 2.5, pause_s = 0.35}, {name = "Clear", question = "clarity"}]
"""


class InlineWorker(Worker):
    """It learns at once, and makes no forecast, which would cost a process."""

    def submit(self, job, *arguments):
        future = Future()
        if job in (learn, stored_roster):
            future.set_result(job(*arguments))
        else:
            future.set_exception(InputError("No forecast."))
        return future


@pytest.fixture
def app(qapp, monkeypatch, tmp_path):
    for module in ("manager", "saving"):
        monkeypatch.setattr(f"pairfit_app.protocols.{module}.confirm", lambda *_: True)
    with Store(tmp_path / "records.sqlite") as store:
        driver = Driver(store, InlineWorker())
        yield driver
        driver.close()


def folded(app):
    app.step(COMPARE)
    setup = app.window.compare.widget.setup.widget
    wait(lambda: any(each.isVisible() for each in setup.protocol.options.values()))
    return setup


def choose(app, name):
    options = folded(app).protocol
    wait(lambda: name in options.options)
    options.options[name].click()
    app.do()
    app.do()


def add(app, path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    app.menu("Protocols")
    dialog = app.dialog
    app.click(dialog.add)
    wait(lambda: dialog.message.text() != "Reading…")
    app.do()
    return dialog


def admit(app, example):
    app.do(lambda controller: controller.admit_example(example))
    app.window.show_session()


def test_a_clinician_sees_two_protocols_and_their_choice_holds_for_the_next_client(app):
    setup = folded(app)
    shown = [each for each in setup.findChildren(QRadioButton) if each.isVisible()]
    assert [(each.text(), each.isChecked()) for each in shown] == [
        ("Published study", True),
        ("Quick fitting", False),
    ]
    assert not setup.scene.snr.isVisible()
    choose(app, "Quick fitting")
    admit(app, EXAMPLES[4])
    plan = app.view.record.plan
    assert (plan.protocol.name, plan.search.space) == ("Quick fitting", "wide")
    assert wait(lambda: folded(app).protocol.options["Quick fitting"].isChecked())


def test_a_changed_field_is_shown_as_a_departure_until_the_protocol_is_chosen_again(app):
    setup = app.setup
    setup.scene.snr.setValue(9)
    assert wait(lambda: "SNR, dB: 9, not 5." in setup.departures.text())
    choose(app, "Published study")
    assert wait(lambda: "SNR" not in setup.departures.text())
    assert setup.scene.snr.value() == 5


def test_two_conditions_are_saved_from_the_window_with_their_checks_in_order(app):
    for name, snr_db in (("Easy", 10), ("Hard", 0)):
        app.setup.scene.snr.setValue(snr_db)
        app.click(app.setup.save)
        dialog = app.dialog
        dialog.name.setEditText("Noise")
        dialog.condition.setText(name)
        if name == "Easy":
            dialog.checks.item(2).setCheckState(Qt.CheckState.Unchecked)
            dialog.checks.setCurrentRow(1)
            app.click(dialog.earlier)
        dialog.locked.setChecked(name == "Hard")
        app.click(dialog.save)
        app.do()
    saved = app.do(lambda controller: controller.clinic.library.usual)
    assert [(each.name, each.snr_db) for each in saved.conditions] == [("Easy", 10), ("Hard", 0)]
    assert [each.task for each in saved.conditions[1].checks] == ["words in quiet", "preference"]
    assert (saved.locked, app.view.record.plan.program) == (True, "Easy")
    assert (app.setup.scene.snr.isEnabled(), app.setup.scene.levels.high.isEnabled()) == (
        False,
        True,
    )


def test_a_participant_goes_through_a_locked_study_from_its_file(app, tmp_path, monkeypatch):
    add(app, written(tmp_path, STUDY), monkeypatch).accept()
    choose(app, "<b>A & B</b>")
    app.connect()
    app.check_level()
    records = []
    for _ in range(2):
        app.click(folded(app).start)
        app.answer_all()
        wait(lambda: app.view.record.is_learned, 20)
        app.step(CHECK)
        bar = app.window.check.widget.protocol
        app.click(bar.go_on)
        app.answer_all()
        records.append(app.view.record)
        if len(records) == 1:
            assert wait(lambda bar=bar: bar.go_on.text() == "Next condition")
            app.click(bar.go_on)
    assert not bar.go_on.isVisible()
    assert [(r.plan.scene.snr_db, r.plan.question) for r in records] == [
        (2.5, "preference"),
        (5, "clarity"),
    ]
    assert [(r.checks[0].level_db_spl, departures(r)) for r in records] == [(55, [])] * 2

    app.do(lambda controller: controller.new_program())
    assert app.view.record.plan.protocol is None
    admit(app, EXAMPLES[4])
    assert app.view.record.plan.program == "Clear"
    app.menu("Protocols")
    table = app.dialog.table
    wait(table.count)
    assert [table.rows[0][at][:7] for at in (1, 2)] == ["1. Done", "2. Done"]


def test_a_faulty_file_is_explained_and_own_recordings_are_saved_again(app, tmp_path, monkeypatch):
    path = written(tmp_path / "in", OWN_SOUND)
    dialog = add(app, path, monkeypatch)
    assert "speech: There is no folder 'talker'" in dialog.message.text()
    with_recordings(tmp_path / "in")
    app.click(dialog.add)
    wait(lambda: dialog.list.count() == 3)
    copy = tmp_path / "copy.toml"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(copy), ""))
    app.click(dialog.copy)
    assert (tmp_path / "copy recordings" / "talker" / "s0.flac").exists()
    dialog.accept()
    choose(app, "Own")
    assert (app.setup.scene.speech.currentText(), app.setup.scene.noise.currentText()) == (
        "talker",
        "café.wav",
    )


def test_a_rehearsal_has_an_empty_roster():
    assert stored_roster(None, "Quick fitting").participants == ()


def test_a_session_that_waited_takes_the_order_that_is_now_due(app):
    def enter(controller):
        library = controller.clinic.library
        library.make_usual(library.add(Protocol("P", [Condition("A"), Condition("B")])).name)
        controller.admit(Client("waits"), TRIAL_PLAN, None)
        waiting = controller.record
        controller.admit_example(EXAMPLES[4])
        controller.session.answer(controller.session.next_question(), "same")
        controller.reopen(waiting.id)
        return waiting.plan.program, controller.record.plan.program

    assert app.do(enter) == ("A", "B")
