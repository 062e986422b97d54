"""The SQLite file: its tables, its format version, and its faults in plain words."""

import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from pairfit.errors import StoreError
from pairfit.home import home

T = TypeVar("T")

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"pfit")

_CLIENT_SETTINGS = """client_settings (
    client TEXT NOT NULL COLLATE NOCASE REFERENCES clients ON DELETE CASCADE,
    name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (client, name)
)"""
_TO_VERSION_2 = (
    f"BEGIN IMMEDIATE; CREATE TABLE {_CLIENT_SETTINGS}; PRAGMA user_version = 2; COMMIT;"
)
_VERSION_1 = f"""
BEGIN IMMEDIATE;
CREATE TABLE clients (
    code TEXT PRIMARY KEY COLLATE NOCASE, name TEXT NOT NULL, notes TEXT NOT NULL
);
CREATE TABLE audiograms (
    client TEXT NOT NULL COLLATE NOCASE REFERENCES clients ON DELETE CASCADE,
    tested_on TEXT NOT NULL, audiogram TEXT NOT NULL, UNIQUE (client, audiogram)
);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    client TEXT NOT NULL COLLATE NOCASE REFERENCES clients ON DELETE CASCADE,
    started_at TEXT NOT NULL, program TEXT NOT NULL, method TEXT NOT NULL,
    pairs INTEGER NOT NULL, record TEXT NOT NULL
);
CREATE INDEX sessions_by_client ON sessions (client, started_at);
CREATE TABLE trials (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    number INTEGER NOT NULL, trial TEXT NOT NULL, PRIMARY KEY (session, number)
);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
COMMIT;
"""
_JSON_COLUMNS = {
    "audiograms": "audiogram",
    "sessions": "record",
    "trials": "trial",
    "settings": "value",
    "client_settings": "value",
}
# A commit survives a power cut, on macOS too, and what is deleted is overwritten.
_PRAGMAS = ("foreign_keys = ON", "synchronous = EXTRA", "fullfsync = ON", "secure_delete = ON")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe"})
"""For letters that Unicode does not take apart."""


class DamagedStoreError(StoreError):
    """The file, or a part of it, is not what pairfit wrote."""


class Database:
    """An open file. Its faults become errors in plain words, and damage is remembered."""

    def __init__(self, path: Path | None, db: sqlite3.Connection) -> None:
        self.path = path
        self.is_damaged = False
        """Whether damage has been met since the file was opened."""
        self._db = db

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def released(self) -> Iterator[None]:
        """Let go of the file, so that another can take its place."""
        self._db.close()
        try:
            yield
        finally:
            self._db = connect(self.path)
        self.is_damaged = False

    def copy_to(self, path: Path) -> None:
        with self._transaction() as db:
            copy_into(db, path)

    def has_session(self, session_id: str) -> bool:
        return bool(self._rows("SELECT 1 FROM sessions WHERE id = ?", session_id))

    def texts_with(self, word: str) -> list[str]:
        """Every stored session and setting in which the word stands, as JSON."""
        rows = self._rows(
            "SELECT record FROM sessions WHERE instr(record, ?1)"
            " UNION ALL SELECT value FROM settings WHERE instr(value, ?1)",
            word,
        )
        return [text for (text,) in rows]

    @contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            with explained(self.path):
                yield
        except DamagedStoreError:
            self.is_damaged = True
            raise

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._watched(), self._db:
            yield self._db

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._transaction() as db:
            return db.execute(query, values).fetchall()

    def _parse(self, kind: type[T], text: str) -> T:
        with self._watched():
            value: T = _adapter(kind).validate_json(text)  # type: ignore[arg-type]
        return value


def as_json(value: object) -> str:
    return _adapter(type(value)).dump_json(value).decode()  # type: ignore[arg-type]


def default_path() -> Path:
    return home() / "records.sqlite"


def connect(path: Path | None, *, create: bool = True) -> sqlite3.Connection:
    """Open a file, or a database in memory."""
    with explained(path):
        if path and create and not path.exists():
            path.touch(mode=0o600)
        if path and not path.is_file():
            raise StoreError(f"There are no records at {path}.")
        db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        db.create_function("folded", 1, folded, deterministic=True)
        db.create_function("unaccented", 1, unaccented, deterministic=True)
        try:
            for pragma in _PRAGMAS:
                db.execute(f"PRAGMA {pragma}")
            if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                db.executescript(_VERSION_1)
            if _format_version(db, path) == 1:
                if create:
                    require_sound(db, path)  # A damaged file is left as it is.
                # A file that is only being read, such as a backup, is left as it is.
                stand_in = f"CREATE TEMP TABLE {_CLIENT_SETTINGS}"
                db.executescript(_TO_VERSION_2 if create else stand_in)
        except BaseException:
            db.close()
            raise
    return db


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)


def copy_into(db: sqlite3.Connection, path: Path) -> None:
    """To a file that is new or empty. Its name need not be UTF-8."""
    db.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(path.absolute()),))


def require_sound(db: sqlite3.Connection, path: Path | None) -> None:
    """Read the whole file. SQLite checks its pages, but not the text on them."""
    with explained(path):
        _format_version(db, path)
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        faults = (
            "SELECT 1 FROM pragma_integrity_check WHERE integrity_check != 'ok'",
            "SELECT 1 FROM clients WHERE instr(CAST(notes AS BLOB), x'00')",
            *(
                f"SELECT 1 FROM {table} WHERE NOT json_valid({column})"
                for table, column in _JSON_COLUMNS.items()
                if table in tables
            ),
        )
        if any(db.execute(query).fetchone() for query in faults):
            raise DamagedStoreError(f"{path} is damaged. It was left as it is.")


def require_known_version(version: int, path: Path | None) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(f"A newer pairfit wrote {path}. Update pairfit to open it.")


def folded(text: str) -> str:
    """Equal for texts that differ only in case, or in how an accent is encoded.

    Turkish pairs the dotted and dotless i in its own way, so all four count as one letter.
    """
    return unicodedata.normalize("NFD", text).upper().casefold().replace("i\u0307", "i")


def unaccented(text: str) -> str:
    """Folded, and as typed on a keyboard without accents. It finds a client, but names none."""
    if text.isascii():  # Most are, and a search reads every one.
        return text.lower()
    return _ACCENTS.sub("", folded(text)).translate(_PLAIN_LETTERS)


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except ValidationError:
        # Without its cause, which quotes what was stored and would reach the log.
        raise DamagedStoreError(f"A record in {path} is damaged, and was left as it is.") from None
    except OSError as error:
        raise StoreError(f"Cannot use {path}: {error.strerror}.") from error
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                cause = "the disk is full or failing. Free some space and try again"
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                cause = "another program is using them. Close it and try again"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                cause = "this account may not write there"
            case _:
                raise DamagedStoreError(
                    f"{path} is damaged or holds no pairfit records. It was left as it is."
                ) from error
        raise StoreError(
            f"Cannot use the records in {path}: {cause}. Everything stored earlier is safe."
        ) from error


def _format_version(db: sqlite3.Connection, path: Path | None) -> int:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise DamagedStoreError(f"{path} holds no pairfit records. It was left as it is.")
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    require_known_version(version, path)
    return version


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
