"""The Too loud rule, as a script meets it."""

import csv
import sqlite3
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from pairfit import Audiogram, Fitting, InputError, prescribe
from pairfit.errors import StoreError
from pairfit.loudness.reports import Discomfort, Press
from pairfit.records.advice.sentences import advice, cautions, check_result
from pairfit.records.advice.target_tables import target_tables
from pairfit.records.exports import export, read_json
from pairfit.records.open_aids import openmha_config
from pairfit.records.record import Plan, now
from pairfit.records.safekeeping.transfer import back_up, import_session, restore
from pairfit.records.store import Store
from pairfit.search.methods import METHODS
from pairfit.search.plan import SearchPlan
from pairfit.session import checks, procedure
from pairfit.session.procedure import Session
from pairfit.sound.scene import Scene
from tests.loudness.meter import band_levels_db, loudest_second_db
from tests.loudness.test_device import metered
from tests.session.rig import PLAN, learned_session

RATE = 16000
UNEQUAL = Audiogram(left={500: 15, 1000: 20, 4000: 30}, right={500: 50, 1000: 55, 4000: 65})


def pressed(session, index=0, check=None):
    """The sound that the listener reports."""
    question = session.next_question(check)
    sound = session.render(question, RATE)[index]
    session.report_too_loud(question, index)
    return sound


def assert_under(reported, session, count, check=None, response="first"):
    for _ in range(count):
        question = session.next_question(check)
        for sound in session.render(question, RATE):
            assert (loudest_second_db(sound, RATE) < loudest_second_db(reported, RATE) - 1.5).all()
            assert (band_levels_db(sound, RATE) < band_levels_db(reported, RATE)).any(axis=1).all()
        session.answer(question, response)


@pytest.mark.parametrize(("method", "space"), [key for key in METHODS if key[1] != "list"])
def test_no_pair_is_as_loud_in_either_ear_and_pairs_still_differ(method, space):
    search = SearchPlan(method, space, levels_db_spl=(78, 80))
    plan = Plan(UNEQUAL, Fitting([[2, 3, 5, 8, 8], [12, 14, 16, 18, 18]], 1.3), "t", search=search)
    session = Session.start(Store(), "C1", plan, seed=3)
    reported = pressed(session)
    session.replan(
        replace(plan, search=replace(session.record.plan.search, levels_db_spl=(65, 80)))
    )
    assert_under(reported, session, 12)
    assert not any(trial.question.sounds_alike for trial in session.record.trials)


def test_a_press_holds_in_every_check():
    session = learned_session()
    preference = session.add_check(checks.preference_check(session.record))
    words = session.add_check(checks.word_check(session.record, "words in babble", level_db_spl=70))
    digits = session.add_check(checks.digit_check(PLAN.prescribed))
    for _ in range(4):
        session.answer(session.next_question(digits), "000")
    personalised = session.record.personalised
    reported = pressed(session, check=digits)
    assert session.record.personalised == personalised
    for check, response in ((digits, "000"), (preference, "same"), (words, "right")):
        assert_under(reported, session, 4, check, response)
    levels = [trial.question.stimulus.level_db_spl for trial in session.record.trials_of(words)]
    assert levels == sorted(levels, reverse=True)
    while not session.is_done(words):
        session.answer(session.next_question(words), "right")
    assert f"{levels[0]:g} dB SPL" in check_result(session.record, "words in babble")


def test_a_press_holds_in_programs_opened_before_and_after_it_but_not_for_other_clients():
    store = Store()
    first = Session.start(store, "C1", PLAN, seed=0)
    before = first.next_question()
    reported = pressed(Session.start(store, "c1", replace(PLAN, program="Second"), seed=1))
    noisy = Session.start(store, "C1", replace(PLAN, scene=Scene(snr_db=-10)), seed=2)
    for session in (first, noisy):
        assert_under(reported, session, 3)
    assert Session.start(store, "C2", first.record.plan, seed=0).next_question() == before


def test_a_question_from_before_the_press_is_not_rendered():
    session = Session.start(Store(), "C1", PLAN, seed=0)
    question = session.next_question()
    session.report_too_loud(question, 1)
    with pytest.raises(InputError, match="found too loud"):
        session.render(question, RATE)
    with pytest.raises(InputError, match="no sound at index 2"):
        session.report_too_loud(question, 2)


def test_the_next_visit_starts_without_it(monkeypatch):
    store = Store()
    yesterday = Session.start(store, "C1", PLAN)
    with monkeypatch.context() as patch:
        patch.setattr(procedure, "now", lambda: now() - timedelta(days=1))
        pressed(yesterday)
    today = Session.start(store, "C1", PLAN)
    assert today.record.too_loud == ()
    assert len(store.load(yesterday.record.id).too_loud) == 1

    # But the output limit still needs measuring, also where the record is taken elsewhere.
    elsewhere = Store()
    import_session(elsewhere, today.record)
    for record in (today.record, elsewhere.load(today.record.id)):
        assert "needs measuring" in advice(record)
        assert record.output_limit_db_spl == yesterday.record.output_limit_db_spl
    for ear in ("left", "right"):
        today.add_discomfort(Discomfort(ear, 90, metered(), now()))
    for session in (today, yesterday):
        assert store.load(session.record.id).output_limit_db_spl == (90, 90)


def test_it_takes_effect_on_a_full_disk_and_is_stored_once_there_is_room(tmp_path):
    with Store(tmp_path / "records") as store:
        session = Session.start(store, "C1", PLAN, seed=0)
        other = Session.start(store, "C1", PLAN, seed=1)
        store._db.execute("PRAGMA query_only = ON")
        reported = pressed(session)
        for each in (session, other):
            (sound, _) = each.render(question := each.next_question(), RATE)
            assert (loudest_second_db(sound, RATE) < loudest_second_db(reported, RATE)).all()
        with pytest.raises(StoreError):
            other.answer(question, "first")
        store._db.execute("PRAGMA query_only = OFF")
    with Store(tmp_path / "records") as store:
        assert store.load(other.record.id).too_loud == session.record.too_loud != ()


def test_no_restore_or_import_removes_it_and_both_bring_it(tmp_path):
    store, elsewhere = Store(), Store()
    session = Session.start(store, "C1", PLAN, seed=0)
    further = Session(elsewhere, session.record)
    further.answer(further.next_question(), "first")
    back_up(elsewhere, tmp_path / "backup")
    pressed(session)
    presses = session.record.too_loud
    restore(store, tmp_path / "backup")
    assert store.load(session.record.id).too_loud == presses
    import_session(elsewhere, session.record)
    assert elsewhere.load(session.record.id).too_loud == presses
    further.withdraw_too_loud()
    further.answer(further.next_question(), "first")
    import_session(store, further.record)
    assert store.load(session.record.id).too_loud == presses


def test_only_the_last_press_is_withdrawn_and_that_is_recorded(tmp_path):
    store = Store()
    session, other = (Session.start(store, "C1", PLAN, seed=0) for _ in range(2))
    pressed(session)
    question = session.next_question()
    pressed(session)
    other.next_question()
    session.withdraw_too_loud()
    other.update(notes="a copy that still holds both")
    assert other.next_question() == session.next_question() == question
    record = store.load(session.record.id)
    assert [press.ending for press in (*record.too_loud, *record.ended_presses)] == [
        None,
        "withdrawn",
    ]
    assert "withdrawn as a mistake" in " ".join(cautions(record))
    export(record, "json", tmp_path / "s.json")
    assert read_json(tmp_path / "s.json") == record
    pressed(session)  # The very sound that was withdrawn.
    assert len(session.record.too_loud) == 2


def test_one_press_is_no_output_limit_but_open_aids_stay_under_it(tmp_path):
    session = Session.start(Store(), "C1", Plan(UNEQUAL, prescribe(UNEQUAL, "fig6"), "t"))
    reported = pressed(
        session, check=session.add_check(checks.digit_check(session.record.recommended))
    )
    text = advice(session.record)
    assert "output limit needs measuring" in text
    assert "dB SPL" not in text
    limit_db_spl = session.record.output_limit_db_spl
    assert limit_db_spl == pytest.approx(loudest_second_db(reported, RATE) - 2, abs=0.3)
    export(session.record, "openmha", tmp_path / "aid.cfg")
    written = (tmp_path / "aid.cfg").read_text("utf-8")
    assert openmha_config(session.record.recommended, limit_db_spl) in written


def test_a_press_neither_gives_a_worn_aid_its_greatest_output_nor_flattens_its_targets(tmp_path):
    session = Session.start(Store(), "C1", Plan(UNEQUAL, prescribe(UNEQUAL), "t"))
    before = target_tables(session.record).targets
    pressed(session, check=session.add_check(checks.digit_check(session.record.recommended)))
    after = target_tables(session.record).targets
    assert after["insertion"] == before["insertion"]
    for kind in ("output", "coupler"):
        rows = [row[2:] for row in after[kind].rows if row[1].startswith("Greatest")]
        assert [any(row) for row in rows] == [False, False]
    export(session.record, "results", tmp_path / "results.csv")
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        assert {row["greatest_output_db_spl"] for row in csv.DictReader(file)} == {""}


def test_a_press_of_format_version_1_is_judged_as_a_sentence_in_babble():
    session = Session.start(Store(), "C1", PLAN, seed=0)
    question = session.next_question()
    reported = session.render(question, RATE)[0]
    press = Press(question.fittings[0], question.stimulus.level_db_spl)
    session = Session(session.store, replace(session.record, too_loud=(press,)))
    later = Session.start(session.store, "C1", PLAN)
    for each in (session, later):
        for sound in each.render(each.next_question(), RATE):
            assert (loudest_second_db(sound, RATE) < loudest_second_db(reported, RATE)).all()


def test_discomfort_entered_later_lowers_the_ceiling_of_earlier_sessions():
    store = Store()
    session = Session.start(store, "C1", PLAN)
    measured = replace(PLAN.audiogram, discomfort={"right": {1000: 72}})
    store.add_audiogram("C1", date.today(), measured)
    record = store.load(session.record.id)
    # 72 dB HL at 1 kHz holds at 3 kHz too, where 0 dB HL is -5.8 dB SPL.
    assert record.output_limit_db_spl == pytest.approx((PLAN.ceiling_db_spl[0], 66.2))
    sounds = session.render(session.next_question(), RATE)
    assert np.abs(sounds[0][:, 1]).max() <= np.sqrt(2) * 10 ** ((66.2 - 94) / 20)


def test_a_backup_of_format_version_1_is_read_without_being_changed(tmp_path):
    with Store(path := tmp_path / "old") as store:
        Session.start(store, "C1", PLAN)
    with sqlite3.connect(path) as db:
        db.executescript("DROP TABLE client_settings; PRAGMA user_version = 1")
    db.close()
    before = path.read_bytes()
    assert restore(Store(), path).added == 1
    assert path.read_bytes() == before
