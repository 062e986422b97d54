import sqlite3
import threading
from contextlib import closing, suppress
from dataclasses import replace
from datetime import date

import pytest

from pairfit.errors import StoreError
from pairfit.playback.calibration import Calibration
from pairfit.records import settings
from pairfit.records.database import DamagedStoreError
from pairfit.records.safekeeping import backups
from pairfit.records.safekeeping.pages import PAGE_BYTES, read_rows
from pairfit.records.safekeeping.remains import CUT_SHORT
from pairfit.records.safekeeping.transfer import (
    back_up,
    has_vanished,
    import_session,
    mend,
    recover,
    restore,
)
from pairfit.records.store import Client, Store
from pairfit.session.procedure import Session
from tests.records.damage import damages, fill, sessions_on_pages, touched, zeroed
from tests.records.sessions import checked, searched
from tests.session.rig import AIDS, PLAN, Rig, answer_pairs


@pytest.fixture
def path(tmp_path):
    return tmp_path / "records.sqlite"


def stored(path):
    with Store(path) as store:
        return {each.id: store.load(each.id) for each in store.sessions()}


def everything_in(folder):
    return b"".join(file.read_bytes() for file in folder.iterdir())


def spoil(store, table, column, where, *values):
    store._rows(f"UPDATE {table} SET {column} = '{{' WHERE {where}", *values)


def test_the_pages_give_the_rows_that_sqlite_wrote(path):
    edges = (PAGE_BYTES - 35, 2 * PAGE_BYTES - 39, 3 * PAGE_BYTES)
    rows = [("é" + "x" * size, -(size**4), None) for at in edges for size in range(at - 20, at)]
    rows += [("", number, "a") for number in (0, 1, 2, 300, 70000, 2**31, 2**62)]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE t (a, b, c)")
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    with path.open("rb") as file:
        assert sorted(read_rows(file)) == list(enumerate(rows, start=1))


def test_every_damage_is_found_and_every_untouched_session_returns(path):
    records = fill(path, 3)
    try:
        on_pages = sessions_on_pages(path)
    except sqlite3.OperationalError:
        pytest.skip("needs an SQLite with dbstat")
    data = path.read_bytes()
    for name, damaged in damages(data):
        path.write_bytes(damaged)
        with pytest.raises(DamagedStoreError):
            backups.check_and_back_up(path)
        recover(path)
        assert backups.damaged_files_of(path)[-1].read_bytes() == damaged
        found, hit = stored(path), touched(data, damaged, on_pages)
        for record in records:
            back = found.get(record.id)
            if back != record:
                assert record.id in hit, name
                assert not back or back.notes == CUT_SHORT, name
                assert not back or back.trials == record.trials[: len(back.trials)], name


def test_after_any_damage_all_returns_that_an_automatic_backup_holds(path):
    records = {record.id: record for record in fill(path, 2)}
    backups.check_and_back_up(path)
    data, backup = path.read_bytes(), backups.backups_of(path)[0].read_bytes()
    for name, damaged in [*damages(data), ("all", b"")]:
        path.write_bytes(damaged)
        assert has_vanished(path) == (name == "all")
        recover(path)
        assert stored(path) == records, name
        with Store(path) as store:
            assert store.client("C-1") == Client("C-1", "Name of C-1", "Some notes")
    assert backups.backups_of(path)[0].read_bytes() == backup


def test_a_backup_is_restored_into_a_store_with_any_damage(path, tmp_path):
    records = {record.id: record for record in fill(path, 2)}
    with Store(path) as store:
        back_up(store, tmp_path / "own")
    data = path.read_bytes()
    for name, damaged in list(damages(data))[::2]:
        path.write_bytes(data)
        with Store(path) as store:
            path.write_bytes(damaged)
            assert "The damaged file is kept" in str(restore(store, tmp_path / "own"))
        assert stored(path) == records, name


def test_a_damaged_backup_gives_what_it_holds_and_is_not_changed(path):
    records = fill(path, 2)
    path.write_bytes(damaged := zeroed(path.read_bytes(), 0))
    with Store() as store:
        assert restore(store, path).added == 2
        assert store.load(records[0].id) == records[0]
    assert path.read_bytes() == damaged


def test_a_gap_is_filled_from_a_backup_but_an_undone_answer_stays_undone(path):
    with Store(path) as store:
        session = Session.start(store, "C1", PLAN)
        answer_pairs(session, 6)
        backups.check_and_back_up(path)
        session.undo()
        session.undo()
        session.answer(session.next_question(), "same")
        spoil(store, "trials", "trial", "number = 1")
        mend(store)
        assert store.load(session.record.id) == session.record


def test_the_loss_of_a_checks_last_answers_is_told(path):
    with Store(path) as store:
        store.save(checked(whole=False))
    data = path.read_bytes()
    last_answer = checked(whole=False).trials[-1].answered_at.isoformat()[:25].encode()
    path.write_bytes(zeroed(data, data.rindex(last_answer) // PAGE_BYTES * PAGE_BYTES))
    recover(path)
    (record,) = stored(path).values()
    assert (len(record.history), record.preference, record.notes) == (8, None, CUT_SHORT)


def test_a_result_does_not_outlive_the_answers_behind_it(path):
    with Store(path) as store:
        store.save(record := checked())
        spoil(store, "trials", "trial", "number = 5")
        assert "lost their later answers, as their notes say: 1" in mend(store)
        back = store.load(record.id)
        assert (back.trials, back.belief, back.notes) == (record.trials[:5], None, CUT_SHORT)
        assert import_session(store, record)
        assert store.load(record.id) == record


@pytest.mark.parametrize(
    ("table", "column"), [("sessions", "record"), ("client_settings", "value")]
)
def test_a_press_outlives_the_loss_of_either_of_its_copies(path, table, column):
    with Store(path) as store:
        session = Session.start(store, "C1", PLAN)
        backups.check_and_back_up(path)
        session.report_too_loud(session.next_question(), 0)
        spoil(store, table, column, "1")
        mend(store)
        assert Session.start(store, "C1", PLAN).record.too_loud == session.record.too_loud != ()


def test_recovery_keeps_the_calibration_and_never_brings_back_an_old_one(path):
    with Store(path) as store:
        store.save_calibration(AIDS, Calibration.assumed(AIDS))
        backups.check_and_back_up(path)
        store.save_calibration(AIDS, None)
        store.save_calibration(AIDS, own := Calibration.assumed(AIDS), "C1")
        store._rows("INSERT INTO settings VALUES ('device', '{}')")
        mend(store)
        assert (store.calibration(AIDS), store.calibration(AIDS, "C1")) == (None, own)
        assert store.recall(settings.DEVICE) is None


def test_a_recovery_that_cannot_be_written_moves_nothing(path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    fill(path, 1)
    before = path.read_bytes()
    monkeypatch.setattr(Store, "copy_to", full)
    with pytest.raises(StoreError, match="No space"):
        recover(path)
    assert (path.read_bytes(), backups.damaged_files_of(path)) == (before, [])


def test_a_damaged_file_of_version_1_is_not_upgraded(path, request):
    data = request.path.with_name("records-1.sqlite").read_bytes()
    path.write_bytes(damaged := zeroed(data, 2 * PAGE_BYTES))
    with pytest.raises(DamagedStoreError):
        Store(path)
    assert path.read_bytes() == damaged
    recover(path)
    assert sorted(len(record.trials) for record in stored(path).values()) == [3, 210]


def test_backups_rotate(path):
    fill(path, 1)
    for day in range(10, 22):
        for hour in (10, 11):
            path.with_name(f"records-backup-202001{day}-{hour}0000-000000.sqlite").touch()
    backups.check_and_back_up(path)
    newest, *older = backups.backups_of(path)
    assert stored(newest) == stored(path)
    kept = ["21-11", "21-10", "20-11", "19-11", "18-11", "17-11", "16-11"]
    assert [backup.name[21:26] for backup in older] == kept


def test_a_deleted_client_leaves_no_trace_in_any_copy(path):
    kept = fill(path, 1)[0]
    with Store(path) as store:
        store.save(replace(searched(2), client="GONE-1234", notes="vertigo"))
        store.save_client(Client("GONE-1234", "Wilhelmina", "tinnitus " * 2000))
        device = replace(AIDS, name="Mina's aids")
        store.save_calibration(device, Calibration.assumed(device), "GONE-1234")
        mend(store)
        for _ in range(2):
            backups.check_and_back_up(path)
        good, bad = backups.backups_of(path)
        bad.write_bytes(zeroed(bad.read_bytes(), 0))
        path.with_name("records.sqlite.draft").write_bytes(path.read_bytes())
        store.delete_client("gone-1234")
    data = everything_in(path.parent)
    words = (b"GONE-1234", b"Wilhelmina", b"tinnitus", b"vertigo", b"Mina", searched(2).id.encode())
    assert not [word for word in words if word in data]
    assert stored(good) == stored(bad) == {kept.id: kept}


def test_a_backup_under_way_does_not_keep_a_client_who_is_deleted(path):
    fill(path, 2)
    copying = threading.Thread(target=lambda: [backups.check_and_back_up(path) for _ in range(4)])
    with Store(path) as store:
        copying.start()
        store.delete_client("C-2")
        copying.join()
    assert b"Name of C-2" not in everything_in(path.parent)


@pytest.mark.parametrize(("table", "column"), [("sessions", "record"), ("trials", "trial")])
def test_a_damaged_session_does_not_bar_its_clients_others(path, table, column):
    with Store(path) as store:
        bad = Session.start(store, "C1", replace(PLAN, program="Music"))
        answer_pairs(bad, 1)
        spoil(store, table, column, "1")
        controller = Rig(store).controller
        controller.admit(Client("C1"), PLAN, date.today())
        assert controller.session.programs() == [controller.record]
        assert controller.session.earlier_tastes() == ()
        assert controller.view().is_damaged
        controller.recover_records()
        assert not controller.view().is_damaged


def test_the_open_session_is_recovered_from_memory(path):
    with Store(path) as store:
        controller = Rig(store).controller
        controller.admit(Client("C1"), PLAN, date.today())
        answer_pairs(controller.session, 4)
        record = controller.record
        spoil(store, "trials", "trial", "number = 2")
        controller.recover_records()
        assert controller.record == store.load(record.id) == record


def test_notes_typed_while_the_disk_is_full_are_saved_once_there_is_room(path):
    with Store(path) as store:
        controller = Rig(store).controller
        controller.admit(Client("C1"), PLAN, date.today())
        session_id, long = controller.record.id, "whistles " * 3000
        store._db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(StoreError, match="will be saved"):
            controller.save_notes(session_id, long)
        with suppress(StoreError):
            controller.clinic.save_client_notes(Client("C1"), long)
        assert controller.clinic.history("C1").client.notes == long != store.client("C1").notes
        controller.open(None)
        store._db.execute("PRAGMA max_page_count = 100000")
        controller.catch_up()
        assert store.load(session_id).notes == store.client("C1").notes == long


@pytest.mark.parametrize(
    ("here", "there", "joined"),
    [
        ("", "new", "new"),
        ("Likes", "Likes more bass", "Likes more bass"),
        ("Likes more bass", "Likes", "Likes more bass"),
        ("one\nours", "one\ntheirs", "one\nours\ntheirs"),
        ("ours", "", "ours"),
    ],
)
def test_an_export_brings_its_notes_and_removes_none(here, there, joined):
    with Store() as store:
        store.save(replace(searched(), notes=here))
        export = replace(searched(), notes=there)
        assert [import_session(store, export) for _ in range(2)] == [joined != here, False]
        assert store.load(export.id).notes == joined
