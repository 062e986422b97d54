from dataclasses import replace
from datetime import date, datetime

import pytest

from pairfit.errors import InputError
from pairfit.loudness.reports import Discomfort
from pairfit.records import corrections
from pairfit.records.record import now
from pairfit.records.safekeeping.backups import check_and_back_up
from pairfit.records.safekeeping.transfer import back_up, mend, restore
from pairfit.records.store import Client, Store
from pairfit.session.procedure import Session
from tests.records.sessions import MEASURED, empty, plan_of
from tests.session.rig import PLAN, Rig, answer_pairs

TESTED_ON = date(2020, 2, 3)


@pytest.fixture
def misfiled(store):
    """Beside a session that is rightly the client's, and held by an automatic backup."""
    answer_pairs(Session.start(store, "wrong", plan_of(2)), 1)
    store.add_audiogram("wrong", TESTED_ON, PLAN.audiogram)
    session = Session.start(store, "wrong", PLAN)
    answer_pairs(session, 2)
    session.report_too_loud(session.next_question(), 0)
    check_and_back_up(store.path)
    return session.record


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        ("Müller", "MÜLLER"),
        ("Müller", "mu\u0308ller"),
        ("Иванов", "ИВАНОВ"),
        ("Παππάς", "ΠΑΠΠΆΣ"),
        ("Weiß", "WEISS"),
        ("WEISS", "Weiß"),
        ("Y\u0131lmaz Ali", "YILMAZ AL\u0130"),
    ],
)
def test_a_code_is_one_client_in_any_case(store, code, typed):
    first = Session.start(store, code, PLAN)
    first.report_too_loud(first.next_question(), 0)
    store.save_client(Client(typed, "Ann"))
    assert Session.start(store, typed, PLAN).record.too_loud == first.record.too_loud
    assert store.clients() == store.clients(typed) == [Client(code, "Ann")]
    assert (len(store.sessions(typed)), len(store.audiograms(typed))) == (2, 1)
    store.delete_client(typed)
    assert not store.clients()


def test_an_accent_still_counts(store):
    for code in "Müller", "Muller":
        store.save_client(Client(code))
    assert len(store.clients()) == 2


def test_two_such_clients_that_are_already_stored_stay_apart(store, tmp_path):
    twins = [Client("MÜLLERÉ", "Bert"), Client("Mülleré", "Ann")]
    for twin in twins:
        store._rows("INSERT INTO clients VALUES (?, ?, '')", twin.code, twin.name)
        store.save(empty(twin.code))
    check_and_back_up(store.path)
    back_up(store, tmp_path / "own")
    restore(elsewhere := Store(), tmp_path / "own")
    mend(store)
    for each in store, elsewhere:
        assert [each.client(twin.code) for twin in twins] == twins
        assert [len(each.sessions(twin.code)) for twin in twins] == [1, 1]
    with pytest.raises(InputError, match="could be MÜLLERÉ or Mülleré"):
        store.client("MÜLLERé")
    store.delete_client("MÜLLERÉ")
    mend(store)
    assert store.clients() == twins[1:]


def test_records_sort_by_true_time(store):
    times = {"Tokyo": "18:00+09:00", "Lisbon": "10:00+00:00", "Lima": "06:00-05:00"}
    for code, time in times.items():
        store.save(replace(empty(code), started_at=datetime.fromisoformat(f"2026-01-05T{time}")))
    newest_first = ["Lima", "Lisbon", "Tokyo"]
    assert [each.client for each in store.sessions()] == newest_first
    assert [each.code for each in store.clients()] == newest_first


@pytest.mark.parametrize(
    "move",
    [
        lambda store, record: corrections.move_session(store, record.id, "right"),
        lambda store, _: corrections.move_audiogram(store, "wrong", PLAN.audiogram, "right"),
    ],
)
def test_a_move_takes_the_session_and_its_audiogram_for_good(store, misfiled, move):
    move(store, misfiled)
    for _ in range(2):  # The second time is after a recovery.
        assert store.load(misfiled.id) == replace(misfiled, client="right")
        assert store.audiograms("right") == [(TESTED_ON, PLAN.audiogram)]
        assert [audiogram for _, audiogram in store.audiograms("wrong")] == [plan_of(2).audiogram]
        assert len(store.sessions("wrong")) == len(store.sessions("right")) == 1
        mend(store)
    for code in "wrong", "right":
        assert Session.start(store, code, PLAN).record.too_loud == misfiled.too_loud != ()


def test_a_moved_session_brings_no_ceiling_that_was_measured_on_another(store, misfiled):
    session = Session(store, misfiled)
    for ear in "left", "right":
        session.add_discomfort(Discomfort(ear, 110, MEASURED, now()))
    assert not session.record.too_loud
    corrections.move_session(store, misfiled.id, "right")
    record = Session.start(store, "right", PLAN).record
    assert (record.plan.ceiling_db_spl, record.too_loud) == (PLAN.ceiling_db_spl, misfiled.too_loud)


def test_a_deletion_is_for_good_but_leaves_the_press(store, misfiled):
    corrections.delete_session(store, misfiled.id)
    assert len(store.audiograms("wrong")) == 2
    corrections.delete_audiogram(store, "wrong", plan_of(2).audiogram)
    mend(store)
    assert (store.sessions(), store.audiograms("wrong")) == ([], [(TESTED_ON, PLAN.audiogram)])
    assert Session.start(store, "wrong", PLAN).record.too_loud == misfiled.too_loud


def test_a_retest_without_discomfort_levels_keeps_each_ears_last_ones(store):
    def ceilings(audiogram, year):
        store.add_audiogram("C1", date(year, 1, 1), audiogram)
        plan = replace(PLAN, audiogram=audiogram)
        return Session.start(store, "C1", plan).record.plan.ceiling_db_spl

    def measured(**levels_db_hl):
        curves = {ear: {500: level, 4000: level + 20} for ear, level in levels_db_hl.items()}
        return replace(PLAN.audiogram, discomfort=curves)

    # 0 dB HL at 500 Hz is 4.4 dB SPL (ISO 389-7).
    assert ceilings(measured(left=70, right=80), 2020) == pytest.approx((74.4, 84.4))
    assert ceilings(PLAN.audiogram, 2021) == pytest.approx((74.4, 84.4))
    assert ceilings(measured(left=85), 2022) == pytest.approx((89.4, 84.4))
    retest = replace(PLAN.audiogram, left={1000: 30})
    assert ceilings(retest, 2023) == pytest.approx((89.4, 84.4))
    last = store.sessions()[0].id
    corrections.delete_audiogram(store, "C1", measured(left=70, right=80))
    assert store.load(last).plan.ceiling_db_spl == pytest.approx((89.4, PLAN.ceiling_db_spl[1]))


def test_a_deleted_audiogram_no_longer_sets_the_ceiling(store):
    session = Session.start(store, "C1", PLAN)
    wrong = replace(PLAN.audiogram, discomfort={"left": {1000: 70}})
    store.add_audiogram("C1", date(2999, 1, 1), wrong)
    store.save(capped := store.load(session.record.id))
    assert capped.plan.ceiling_db_spl != PLAN.ceiling_db_spl
    corrections.delete_audiogram(store, "C1", wrong)
    assert store.load(capped.id).plan.ceiling_db_spl == PLAN.ceiling_db_spl


def test_a_move_to_the_same_client_changes_nothing(store, misfiled):
    with pytest.raises(InputError, match="filed under wrong already"):
        corrections.move_audiogram(store, "wrong", PLAN.audiogram, "WRONG")
    assert store.load(misfiled.id) == misfiled


def test_the_open_session_follows_its_move_and_closes_when_deleted(store, misfiled):
    controller = Rig(store).controller
    controller.reopen(misfiled.id)
    controller.change_records(lambda clinic: clinic.move_session(misfiled.id, "right"))
    assert controller.record.client == "right"
    controller.change_records(lambda clinic: clinic.delete_session(misfiled.id))
    assert controller.record is None


@pytest.mark.parametrize("typed", ["nunez", "NÚÑEZ", "soren", "LUKASZ", "mu-", "mü-"])
def test_a_search_ignores_accents_and_case(store, typed):
    store.save_client(client := Client("MÜ-1", "Søren Łukasz Núñez"))
    store.save_client(Client("other", "Nunn"))
    assert store.clients(typed) == [client]
    assert store.client("MU-1") is None
