import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pairfit.errors import InputError, StoreError
from pairfit.outcomes.digits import DigitThreshold
from pairfit.playback.calibration import Calibration
from pairfit.records.database import DamagedStoreError
from pairfit.records.safekeeping.transfer import (
    back_up,
    import_session,
    only_copy,
    recover,
    restore,
)
from pairfit.records.store import Client, Store
from pairfit.session.procedure import Session
from tests.session.rig import AIDS, PLAN, answer_pairs


def started(store, client="C1", pairs=3):
    session = Session.start(store, client, PLAN, seed=0)
    answer_pairs(session, pairs)
    return session


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=30))
def test_any_code_is_text_to_store_and_to_search(code):
    with Store() as store:
        store.save_client(Client(" other"))
        store.save_client(client := Client(code, "Zoë O'Neil"))
        assert client in store.clients(code)
        assert store.clients("ZOË o'") == [client]


@pytest.mark.parametrize("flag", [1, np.True_])
def test_a_flag_given_as_a_number_is_stored_so_that_it_can_be_read(store, flag):
    session = Session.start(store, "C1", PLAN, simulated=flag)
    assert store.load(session.record.id).simulated is True


def test_wildcards_in_a_search_are_plain_characters(store):
    for code in ("a_b", "axb", "50%"):
        store.save_client(Client(code))
    assert [[client.code for client in store.clients(text)] for text in "_%"] == [["a_b"], ["50%"]]


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps the user's folder private")
def test_the_files_are_private(store, tmp_path):
    back_up(store, tmp_path / "backup")
    assert {path.stat().st_mode & 0o077 for path in (store.path, tmp_path / "backup")} == {0}


def test_a_deleted_client_leaves_no_trace_in_the_file(store):
    kept = started(store, "kept").record
    started(store, "GONE-1234", 40)
    store.save_client(Client("GONE-1234", "Wilhelmina", "tinnitus " * 2000))
    store.delete_client("gone-1234")
    data = b"".join(path.read_bytes() for path in store.path.parent.iterdir())
    assert not any(word in data for word in (b"GONE-1234", b"Wilhelmina", b"tinnitus"))
    assert store.load(kept.id) == kept


def test_a_full_disk_is_named_and_loses_nothing(store):
    session = started(store)
    store._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="disk is full"):
        answer_pairs(session, 50)
    assert store.load(session.record.id) == session.record
    assert session.search.history == session.record.history
    store._db.execute("PRAGMA max_page_count = 100000")
    answer_pairs(session, 1)
    assert store.load(session.record.id) == session.record


def test_a_second_copy_is_told_so(tmp_path):
    with (
        only_copy(tmp_path / "a"),
        pytest.raises(StoreError, match="already open"),
        only_copy(tmp_path / "a"),
    ):
        pass


def test_a_damaged_store_is_left_alone_and_what_can_be_read_is_recovered(store):
    good, bad = started(store, "good").record, started(store, "bad").record
    store._db.execute("UPDATE trials SET trial = '{' WHERE session = ?", (bad.id,))
    store._db.commit()
    with pytest.raises(DamagedStoreError):
        store.load(bad.id)
    store.close()
    before = store.path.read_bytes()
    assert "recovered from it: 1" in recover(store.path)
    assert next(store.path.parent.glob("damaged-*")).read_bytes() == before
    with Store(store.path) as recovered:
        assert recovered.load(good.id) == good


def test_a_file_that_is_not_a_store_or_is_newer_is_refused_unchanged(tmp_path):
    (path := tmp_path / "records").write_bytes(b"not a database" * 100)
    with pytest.raises(DamagedStoreError, match="left as it is"):
        Store(path)
    assert path.read_bytes() == b"not a database" * 100
    Store(path := tmp_path / "newer").close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer pairfit"):
        Store(path)


def test_restoring_adds_what_is_missing_and_keeps_what_came_later(store, tmp_path):
    session, lost = started(store), started(store, "C2").record
    store.save_client(Client("C2", "Ann", "left aid whistles"))
    store.add_audiogram("C2", date(2020, 1, 2), old := replace(PLAN.audiogram, left={1000: 5}))
    store.save_calibration(AIDS, Calibration.assumed(AIDS))
    back_up(store, tmp_path / "backup")
    store.save_calibration(AIDS, None)
    answer_pairs(session, 2)
    store.delete_client("C2")
    assert restore(store, tmp_path / "backup").added == 1
    assert (store.load(lost.id), store.load(session.record.id)) == (lost, session.record)
    assert store.calibration(AIDS) is None
    assert store.client("C2") == Client("C2", "Ann", "left aid whistles")
    assert (date(2020, 1, 2), old) in store.audiograms("C2")
    with pytest.raises(InputError, match="already exists"):
        back_up(store, tmp_path / "backup")
    with pytest.raises(InputError, match="the records themselves"):
        back_up(store, store.path, replace=True)


def test_a_session_that_went_on_elsewhere_extends_or_joins_this_one(store):
    here = started(store)
    there = Session(Store(), here.record)
    there.answer(there.next_question(), "first")
    assert import_session(store, there.record)
    assert store.load(here.record.id) == there.record
    parted = replace(
        there.record,
        trials=(*here.record.trials, replace(there.record.trials[-1], response="same")),
    )
    assert [import_session(store, parted), import_session(store, parted)] == [True, False]
    assert len(store.sessions()) == 2


def test_a_copy_that_went_further_takes_nothing_away_that_was_entered_here(store):
    here = started(store)
    there = Session(Store(), here.record)
    answer_pairs(there, 1)
    typed = DigitThreshold(-5, "the clinic's digits", -10)
    here.update(typed_threshold=typed)
    assert import_session(store, there.record)
    assert store.load(here.record.id) == replace(there.record, typed_threshold=typed)

    final = PLAN.prescribed.adjusted(gain_changes_db=-2)
    Session(store, store.load(here.record.id)).set_final(final)
    answer_pairs(there, 1)
    assert [import_session(store, there.record) for _ in range(2)] == [True, False]
    assert {store.load(each.id).by_hand for each in store.sessions()} == {final, None}


ANSWERER = """
import sys
from pairfit.records.store import Store
from pairfit.session.procedure import Session
store = Store(sys.argv[1])
session = Session(store, store.load(sys.argv[2]))
while True:
    session.answer(session.next_question(), "first")
    print(len(session.record.trials), flush=True)
"""


def test_a_kill_loses_no_acknowledged_answer(store):
    session_id = started(store, pairs=0).record.id
    for lines in (1, 7, 20):
        command = [sys.executable, "-c", ANSWERER, store.path, session_id]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            seen = [process.stdout.readline() for _ in range(lines)]
            process.kill()
            acknowledged = int([*seen, *process.stdout][-1])
        assert len(store.load(session_id).trials) - acknowledged in {0, 1}
