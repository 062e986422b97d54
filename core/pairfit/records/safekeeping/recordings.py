"""Protocols' recordings inside a backup, so that a study can go on at another computer.

They lie in one further table, which the records themselves and their automatic backups lack.
"""

import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from pairfit.records.database import DamagedStoreError, Database, explained, read_only
from pairfit.saving import make_folder
from pairfit.sound.kept import PREFIX, digests_in, kept_folder

PIECE_BYTES = 1 << 22
"""A file is cut into pieces, since it may be too large for memory or for one row."""

_TABLE = """CREATE TABLE IF NOT EXISTS recordings (
    digest TEXT NOT NULL, name BLOB NOT NULL, checksum INTEGER NOT NULL, piece BLOB NOT NULL
)"""


def add_recordings(records: Database, backup: Path) -> None:
    """Those that a protocol or a session of these records plays."""
    with explained(backup), closing(sqlite3.connect(backup)) as db, db:
        for digest in sorted(_digests(records)):
            if kept_folder(digest).is_dir():
                db.execute(_TABLE)
                db.execute("DELETE FROM recordings WHERE digest = ?", (digest,))
                db.executemany("INSERT INTO recordings VALUES (?, ?, ?, ?)", _pieces(digest))


def restore_recordings(records: Database, backup: Path) -> int:
    """Put back those that the records need and this computer lacks. Tells how many sets fail."""
    missing = [digest for digest in _digests(records) if not kept_folder(digest).exists()]
    for digest in missing:
        # SQLite reports a backup without the table as it reports damage.
        with suppress(DamagedStoreError), explained(kept_folder(digest)):
            _unpack(backup, digest)
    return sum(not kept_folder(digest).exists() for digest in missing)


def _digests(records: Database) -> set[str]:
    return {digest for text in records.texts_with(PREFIX) for digest in digests_in(text)}


def _pieces(digest: str) -> Iterator[tuple[str, bytes, int, bytes]]:
    folder = kept_folder(digest)
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = os.fsencode(path.relative_to(folder).as_posix())
        with path.open("rb") as file:
            yield digest, name, zlib.crc32(name), b""  # So that an empty file is kept too.
            for piece in iter(partial(file.read, PIECE_BYTES), b""):
                yield digest, name, zlib.crc32(name + piece), piece


def _unpack(backup: Path, digest: str) -> None:
    """Whole or not at all."""
    folder = kept_folder(digest)
    make_folder(folder.parent)
    query = "SELECT name, checksum, piece FROM recordings WHERE digest = ? ORDER BY rowid"
    with (
        closing(read_only(backup)) as db,
        tempfile.TemporaryDirectory(dir=folder.parent, prefix=".pairfit-") as scratch,
    ):
        draft = Path(scratch, digest).resolve()
        for name, checksum, piece in db.execute(query, (digest,)):
            is_bytes = isinstance(name, bytes) and isinstance(piece, bytes)
            if not is_bytes or zlib.crc32(name + piece) != checksum or b"\0" in name:
                return
            path = (draft / os.fsdecode(name)).resolve()
            if draft not in path.parents:
                return
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                file.write(piece)
        if draft.exists():
            draft.rename(folder)
