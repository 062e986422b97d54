"""A study moves to another computer in a backup."""

import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pytest

from pairfit.home import home
from pairfit.protocols import Library, read_protocol
from pairfit.records.safekeeping import recordings
from pairfit.records.safekeeping.transfer import back_up, restore
from pairfit.records.store import Store
from pairfit.session.procedure import Session
from tests.protocols.support import OWN_SOUND, PLAN, answer, with_recordings, written

LOST = "recordings could not be restored"


def kept_files():
    folder = home() / "recordings"
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def move(tmp_path, monkeypatch):
    """Backs a store up, and goes to a computer that holds nothing."""
    monkeypatch.setattr(recordings, "PIECE_BYTES", 10_000)

    def move(store):
        back_up(store, tmp_path / "backup.sqlite")
        monkeypatch.setenv("PAIRFIT_HOME", str(tmp_path / "new"))
        return tmp_path / "backup.sqlite"

    return move


@pytest.fixture
def store(tmp_path):
    with Store() as store:
        Library(store).add(read_protocol(written(with_recordings(tmp_path / "own"), OWN_SOUND)))
        yield store


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_session_goes_on_with_the_same_sound(store, move, is_removed):
    old = answer(Session.start(store, "C1", Library(store).enrol("Own", "C1", PLAN)))
    files, sounds = kept_files(), old.render(old.next_question(), 16000)
    if is_removed:
        Library(store).remove("Own")
    backup, new = move(store), Store()
    assert LOST not in str(restore(new, backup))
    assert kept_files() == files
    session = Session(new, new.load(old.record.id))
    assert np.array_equal(session.render(session.next_question(), 16000), sounds)


def test_recordings_that_nothing_plays_stay_out(store, move):
    Library(store).remove("Own")
    assert b"fLaC" not in move(store).read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE recordings",
        "DELETE FROM recordings",
        "UPDATE recordings SET piece = zeroblob(10) WHERE length(piece) < 10000",
        "UPDATE recordings SET piece = 'text'",
        "UPDATE recordings SET name = :name, piece = x'', checksum = :checksum",
    ],
)
def test_recordings_that_are_not_whole_are_named_and_the_rest_is_restored(store, move, damage):
    backup, new, outside = move(store), Store(), b"../../stray.wav"
    with closing(sqlite3.connect(backup)) as db, db:
        db.execute(damage, {"name": outside, "checksum": zlib.crc32(outside)})
    assert LOST in str(restore(new, backup))
    assert not kept_files()
    assert Library(new).find("Own")
