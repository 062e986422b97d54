"""Misfiled records, damage and a full disk, in the real windows."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import date

import pytest
from PySide6.QtTest import QTest

from pairfit.hearing.examples import EXAMPLES, FIRST_EXAMPLE
from pairfit.hearing.found import Found
from pairfit.records.database import default_path
from pairfit.records.record import now
from pairfit.records.safekeeping.backups import backups_of, check_and_back_up
from pairfit.records.safekeeping.pages import PAGE_BYTES
from pairfit.records.store import Store
from pairfit.session.return_visit import return_plan
from pairfit_app import application, caretaker
from pairfit_app.controls import notes
from pairfit_app.dialogs import records
from pairfit_app.sidebar import CLIENT
from tests.app.driver import wait
from tests.records.damage import fill, zeroed
from tests.records.sessions import checked, preferring, searched

IMPORTED = Found("Meier, Anna", date(2021, 3, 4), EXAMPLES[4].audiogram)


@pytest.fixture
def app(app):
    """With a client open whose audiogram is stored."""
    app.click(app.enter_client("first", EXAMPLES[0].audiogram).go_on)
    app.do(lambda controller: controller.delete_client(FIRST_EXAMPLE.code))
    app.step(CLIENT)
    return app


def test_another_patients_audiogram_is_not_filed_under_the_open_client(app, store):
    form, first = app.window.client, app.view.record
    form.editor.offer(IMPORTED)
    assert app.dialog.windowTitle() == "Whose audiogram is this?"
    assert form.editor.audiogram() == first.plan.audiogram
    app.click(app.dialog.other)
    assert (form.code.text(), app.view.record) == ("", None)
    QTest.keyClicks(form.code, "new")
    app.click(form.go_on)
    assert app.do(lambda _: store.audiograms("new")) == [(IMPORTED.date, IMPORTED.audiogram)]
    assert len(app.do(lambda _: store.audiograms(first.client))) == 1


def test_the_open_clients_audiogram_joins_their_record(app, store):
    form, code = app.window.client, app.view.record.client
    form.editor.offer(IMPORTED)
    app.click(app.dialog.same)
    app.click(form.go_on)
    assert (IMPORTED.date, IMPORTED.audiogram) in app.do(lambda _: store.audiograms(code))


def test_nothing_is_asked_for_a_new_client(app):
    form = app.window.client
    form.new_client()
    app.do()
    QTest.keyClicks(form.code, "new")
    form.editor.offer(IMPORTED)
    app.do()
    assert form.editor.audiogram() == IMPORTED.audiogram


def test_a_session_is_moved_and_its_audiogram_deleted(app, store, monkeypatch):
    questions = []
    monkeypatch.setattr(records, "confirm", lambda _, text, __: not questions.append(text))
    app.menu("Records")
    dialog = app.dialog
    wait(dialog.correct_session.isEnabled)
    dialog.correct_session.menu().actions()[0].trigger()
    QTest.keyClicks(app.dialog.code, "right")
    app.click(app.dialog.go)
    wait(lambda: app.window.client.code.text() == app.view.record.client == "right")
    wait(lambda: dialog.clients.count() == 2)
    dialog.clients.setCurrentRow(0)
    wait(dialog.correct_audiogram.isEnabled)
    dialog.correct_audiogram.menu().actions()[1].trigger()
    wait(lambda: app.view.record is None)
    assert "with the sessions fitted to it (1)" in questions[0]
    assert app.do(lambda _: store.sessions() + store.audiograms("right")) == []


def test_a_note_is_saved_once_there_is_room_although_its_box_has_closed(app, store, monkeypatch):
    monkeypatch.setattr(notes, "RETRY_AFTER_MS", 20)
    code, text = app.view.record.client, "whistles " * 3000
    app.menu("Records")
    box = app.dialog.notes
    wait(box.isEnabled)
    app.do(lambda _: store._db.execute("PRAGMA max_page_count = 1"))
    box.insertPlainText(text)
    app.dialog.reject()
    assert "will be saved" in wait(app.window.message.text)
    app.do(lambda controller: controller.clinic.notes)
    store._db.execute("PRAGMA max_page_count = 100000")
    with Store(store.path) as other:
        wait(lambda: other.client(code).notes == text, 10)


@pytest.mark.parametrize("page", [1, 4, None], ids=["header", "an unread page", "gone"])
def test_the_application_finds_damage_and_brings_the_records_back(qapp, worker, monkeypatch, page):
    path, questions = default_path(), []
    stored = fill(path, 2)
    check_and_back_up(path)
    if page:
        path.write_bytes(zeroed(path.read_bytes(), (page - 1) * PAGE_BYTES))
    else:
        path.unlink()
    for module in application, caretaker:
        monkeypatch.setattr(module, "confirm", lambda _, text, __: not questions.append(text))
    monkeypatch.setattr(caretaker, "FIRST_CHECK_MS", 0)
    with ExitStack() as stack:
        window = application.open_clinic(stack, worker)
        wait(lambda: "automatic backups: 2." in window.banner.text())
        window.close()
    assert len(questions) == 1
    assert len(backups_of(path)) > 1
    with Store(path) as store:
        assert [store.load(record.id) for record in stored] == stored


def test_sessions_are_listed_with_their_advice_and_two_are_compared(app, store):
    first = checked(whole=False)
    back = replace(searched(), id="back", started_at=now(), plan=return_plan(first, "sharp"))
    app.do(lambda _: [store.save(each) for each in (first, preferring(back.plan.prescribed, back))])
    app.menu("Records")
    dialog = app.dialog
    dialog.search.setText(first.client)
    wait(lambda: dialog.sessions.count() == 2 and all(row[-1] for row in dialog.sessions.rows))
    assert [row[1:] for row in dialog.sessions.rows] == [
        ("Speech in babble", "Sharp", "8 so far", "Keep the baseline"),
        ("Speech in babble", "", "8", "Change to the personalised setting: confirmed blind"),
    ]
    app.click(dialog.compare)
    assert app.dialog.windowTitle() == "Two sessions compared"


def test_only_the_sessions_in_sight_are_read(app, store):
    record = searched()
    app.do(lambda _: [store.save(replace(record, id=str(number))) for number in range(60)])
    app.menu("Records")
    app.dialog.search.setText(record.client)
    sessions = app.dialog.sessions
    wait(lambda: sessions.count() == 60 and sessions.rows[0][-1])
    app.do()
    assert not sessions.rows[-1][-1]
    sessions.scrollToBottom()
    assert wait(lambda: sessions.rows[-1][-1]) == sessions.rows[0][-1]
