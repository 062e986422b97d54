"""Clients, their audiograms and sessions, and this computer's settings."""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Literal, TypeVar

from pairfit.arguments import checked
from pairfit.errors import InputError, StoreError, require_name
from pairfit.hearing.audiogram import Audiogram
from pairfit.loudness.reports import Reports
from pairfit.playback.calibration import Calibration
from pairfit.playback.device import Device
from pairfit.records.database import (
    DamagedStoreError,
    Database,
    as_json,
    connect,
    folded,
    unaccented,
)
from pairfit.records.protocol import Assignment, Outline
from pairfit.records.record import SessionRecord
from pairfit.records.safekeeping import backups
from pairfit.records.settings import PROTOCOLS, REPORTS, Setting, StoredSetting, calibration_of
from pairfit.records.trials import Trial
from pairfit.records.visit import reports_in, with_measured_discomfort, with_reports

T = TypeVar("T")

MOST_CLIENTS_LISTED = 200
_NEWEST_FIRST = "tested_on DESC, rowid DESC"
_UNUSED_SESSION = (
    "NOT EXISTS (SELECT 1 FROM trials WHERE session = id) AND json_valid(record)"
    " AND json_extract(record, '$.notes', '$.typed_threshold', '$.too_loud', '$.by_hand',"
    " '$.plan.adjusted_from', '$.achieved') = '[\"\",null,[],null,null,null]'"
)


@checked
@dataclass(frozen=True)
class Client:
    code: str
    name: str = ""
    notes: str = ""

    def __post_init__(self) -> None:
        require_name("a code for the client", self.code)


@dataclass(frozen=True)
class SessionSummary:
    started_at: datetime
    id: str
    client: str
    program: str
    method: str
    pairs: int


@checked
class Store(Database):
    """Every method is one transaction, on the disk when it returns. Use one thread at a time."""

    def __init__(self, path: Path | str | None = None, *, create: bool = True) -> None:
        """Without a path, the records last only as long as this object."""
        path = None if path is None else Path(path)
        super().__init__(path, connect(path, create=create))
        self._is_closed = False
        self.unsaved_reports: dict[str, Reports] = {}

    def close(self) -> None:
        with suppress(StoreError):
            self.save_reports()
        super().close()
        self._is_closed = True

    @checked
    def clients(self, text: str = "", limit: int = MOST_CLIENTS_LISTED) -> list[Client]:
        """Those whose code or name holds the text, accents aside, the most recently seen first."""
        rows = self._rows(
            "SELECT * FROM clients WHERE instr(unaccented(code || ' ' || name), ?) ORDER BY"
            " (SELECT max(julianday(started_at)) FROM sessions WHERE client = code) DESC,"
            " code LIMIT ?",
            unaccented(text.strip()),
            min(max(limit, -1), sys.maxsize),
        )
        return [Client(*row) for row in rows]

    @checked
    def client(self, code: str) -> Client | None:
        rows = self._rows("SELECT * FROM clients WHERE code = ?", self.stored_code(code))
        return Client(*rows[0]) if rows else None

    def has_code(self, code: str) -> bool:
        """In this very spelling, as far as format version 1 told spellings apart."""
        return bool(self._rows("SELECT 1 FROM clients WHERE code = ?", code))

    def stored_code(self, code: str) -> str:
        """The spelling under which a code is stored, in whatever case it is given.

        Format version 1 told Müller from MÜLLER. Two such clients each keep their own spelling.
        """
        rows = self._rows("SELECT code FROM clients WHERE code = ?", code) or self._rows(
            # SQLite itself folds ASCII, and is much quicker at it.
            "SELECT code FROM clients WHERE code = ?1"
            " OR length(code) < length(CAST(code AS BLOB)) AND folded(code) = ?1 ORDER BY code",
            folded(code),
        )
        if len(rows) > 1:
            choices = " or ".join(stored for (stored,) in rows)
            raise InputError(f"The code {code} could be {choices}. Type it as it is stored.")
        return str(rows[0][0]) if rows else code

    def save_client(self, client: Client, *, as_spelt: bool = False) -> None:
        """`as_spelt` keeps it apart from a client whose code differs only in case."""
        self._rows(
            "INSERT INTO clients VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET name = excluded.name, notes = excluded.notes",
            client.code if as_spelt else self.stored_code(client.code),
            client.name,
            client.notes.replace("\0", ""),  # The check would take it for damage.
        )

    @checked
    def delete_client(self, code: str) -> None:
        """Overwrite the client and all that is theirs, in the automatic backups too."""
        code = self.stored_code(code)
        self._erase(code, lambda db: db.execute("DELETE FROM clients WHERE code = ?", (code,)))
        self.unsaved_reports.pop(code, None)

    def audiograms(self, code: str, limit: int = -1) -> list[tuple[date, Audiogram]]:
        """The newest first."""
        rows = self._rows(
            "SELECT tested_on, audiogram FROM audiograms WHERE client = ?"
            f" ORDER BY {_NEWEST_FIRST} LIMIT ?",
            self.stored_code(code),
            limit,
        )
        return [(self._parse(date, f'"{day}"'), self._parse(Audiogram, text)) for day, text in rows]

    def add_audiogram(self, code: str, tested_on: date, audiogram: Audiogram) -> None:
        """One that is already there keeps its date."""
        code = self.stored_code(code)
        with self._transaction() as db:
            _add_audiogram(db, code, tested_on, audiogram)

    def correct_audiogram_date(self, code: str, tested_on: date, audiogram: Audiogram) -> None:
        query = "UPDATE audiograms SET tested_on = ? WHERE client = ? AND audiogram = ?"
        self._rows(query, tested_on.isoformat(), self.stored_code(code), as_json(audiogram))

    def delete_audiogram(self, code: str, audiogram: Audiogram) -> None:
        """A session that was fitted to it would add it again: see `corrections`."""
        code = self.stored_code(code)
        rows = self._rows("SELECT audiogram FROM audiograms WHERE client = ?", code)
        # An older version may have written the same audiogram in other words.
        keys = [(code, text) for (text,) in rows if self._parse(Audiogram, text) == audiogram]
        query = "DELETE FROM audiograms WHERE client = ? AND audiogram = ?"
        self._erase(code, lambda db: db.executemany(query, keys))

    @checked
    def sessions(self, code: str | None = None) -> list[SessionSummary]:
        """One client's or everyone's, the newest first."""
        where, values = (
            ("", ()) if code is None else ("WHERE client = ?", (self.stored_code(code),))
        )
        rows = self._rows(
            f"SELECT started_at, id, client, program, method, pairs FROM sessions {where}"
            " ORDER BY julianday(started_at) DESC, started_at DESC",
            *values,
        )
        return [SessionSummary(self._parse(datetime, f'"{at}"'), *rest) for at, *rest in rows]

    @checked
    def load(self, session_id: str, *, trials: bool = True) -> SessionRecord:
        record = self.up_to_date(self._parse(SessionRecord, self._of_session(session_id, "record")))
        if not trials:
            return record
        rows = self._rows("SELECT trial FROM trials WHERE session = ? ORDER BY number", session_id)
        return replace(record, trials=tuple(self._parse(Trial, text) for (text,) in rows))

    def load_readable(self, ids: Iterable[str], *, trials: bool = True) -> Iterator[SessionRecord]:
        """A damaged session is passed over, so that it does not bar the others."""
        for session_id in ids:
            with suppress(DamagedStoreError):
                yield self.load(session_id, trials=trials)

    @checked
    def save(self, record: SessionRecord) -> None:
        """Store a session that is new, or has gained or lost trials at its end."""
        plan, code = record.plan, self.stored_code(record.client)
        self.add_reports(record.client, reports_in(record))
        with self._transaction() as db:
            _add_audiogram(db, code, record.tested_on or record.started_at.date(), plan.audiogram)
            db.execute(
                "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " (program, method, pairs, record)"
                " = (excluded.program, excluded.method, excluded.pairs, excluded.record)",
                (
                    *(record.id, code, record.started_at.isoformat()),
                    *(plan.program, plan.search.kind.name, len(record.trials_of(None))),
                    as_json(replace(record, trials=())),
                ),
            )
            count = len(record.trials)
            db.execute("DELETE FROM trials WHERE session = ? AND number >= ?", (record.id, count))
            query = "SELECT count(*) FROM trials WHERE session = ?"
            (stored,) = db.execute(query, (record.id,)).fetchone()
            db.executemany(
                "INSERT INTO trials VALUES (?, ?, ?)",
                ((record.id, at, as_json(record.trials[at])) for at in range(stored, count)),
            )

    def refile(self, record: SessionRecord) -> None:
        """Give a stored session to the client that its record now names."""
        code = self.stored_code(record.client)
        self.add_reports(code, reports_in(record))

        def change(db: sqlite3.Connection) -> None:
            _add_client(db, code)
            db.execute(
                "UPDATE sessions SET client = ?, record = ? WHERE id = ?",
                (code, as_json(replace(record, trials=())), record.id),
            )

        self._erase(self._of_session(record.id, "client"), change)

    def delete_session(self, session_id: str) -> None:
        query = "DELETE FROM sessions WHERE id = ?"
        code = self._of_session(session_id, "client")
        self._erase(code, lambda db: db.execute(query, (session_id,)))

    def delete_unused_sessions(self, code: str, keep: str) -> None:
        """Those that hold nothing that anyone entered."""
        query = f"DELETE FROM sessions WHERE client = ? AND id != ? AND {_UNUSED_SESSION}"
        self._rows(query, self.stored_code(code), keep)

    def delete_unused_client(self, code: str, audiogram: Audiogram) -> None:
        """If nothing but this audiogram was ever entered for them. The backups stay as they are."""
        if self.has_code(code) and [each for _, each in self.audiograms(code)] == [audiogram]:
            self._rows(
                "DELETE FROM clients WHERE code = ? AND name = '' AND notes = ''"
                " AND NOT EXISTS (SELECT 1 FROM client_settings WHERE client = code)"
                " AND NOT EXISTS"
                f" (SELECT 1 FROM sessions WHERE client = code AND NOT ({_UNUSED_SESSION}))",
                code,
            )

    def recall(self, setting: Setting[T], client: str | None = None) -> T | None:
        """This computer's, or one client's."""
        if client is None:
            rows = self._rows("SELECT value FROM settings WHERE name = ?", setting.name)
        else:
            query = "SELECT value FROM client_settings WHERE client = ? AND name = ?"
            rows = self._rows(query, self.stored_code(client), setting.name)
        return self._parse(setting.kind, rows[0][0]) if rows else None

    def remember(self, setting: Setting[T], value: T | None, client: str | None = None) -> None:
        """`None` removes it."""
        client = client and self.stored_code(client)
        with self._transaction() as db:
            if client is None:
                db.execute("DELETE FROM settings WHERE name = ?", (setting.name,))
                if value is not None:
                    db.execute("INSERT INTO settings VALUES (?, ?)", (setting.name, as_json(value)))
                return
            key = client, setting.name
            db.execute("DELETE FROM client_settings WHERE client = ? AND name = ?", key)
            if value is not None:
                _add_client(db, client)
                db.execute("INSERT INTO client_settings VALUES (?, ?, ?)", (*key, as_json(value)))

    def calibration(self, device: Device, client: str | None = None) -> Calibration | None:
        return self.recall(calibration_of(device), client)

    def save_calibration(
        self, device: Device, calibration: Calibration | None, client: str | None = None
    ) -> None:
        self.remember(calibration_of(device), calibration, client)

    def calibrations(self, device: Device) -> list[Calibration]:
        """Every one of a device, whoever's it is."""
        rows = self._rows(
            "SELECT value FROM settings WHERE name = ?1"
            " UNION ALL SELECT value FROM client_settings WHERE name = ?1",
            calibration_of(device).name,
        )
        return [self._parse(Calibration, text) for (text,) in rows]

    def protocols(self) -> list[Outline]:
        rows = self._rows("SELECT value FROM settings WHERE instr(name, ?) = 1", PROTOCOLS)
        return [self._parse(Outline, text) for (text,) in rows]

    def assignments(self, protocol: str | None = None) -> list[tuple[str, str, Assignment]]:
        """The id, client and place of a protocol's sessions that hold pairs, the oldest first."""
        rows = self._rows(
            "SELECT id, client, json_extract(record, '$.plan.protocol') FROM sessions WHERE pairs"
            " AND json_valid(record)"
            " AND json_type(record, '$.plan.protocol.name') = 'text' AND (?1 IS NULL"
            " OR folded(ifnull(json_extract(record, '$.plan.protocol.name'), '')) = ?1)"
            " ORDER BY julianday(started_at), started_at",
            protocol and folded(protocol),
        )
        return [(key, code, self._parse(Assignment, text)) for key, code, text in rows]

    def reports(self, client: str) -> Reports:
        """What the client has said of loudness."""
        unsaved = self.unsaved_reports.get(self.stored_code(client))
        return unsaved or self.recall(REPORTS, client) or Reports()

    def keep_reports(self, client: str, reports: Reports) -> None:
        """They take effect at once. If the disk is full, they are stored when there is room."""
        if reports != self.reports(client):
            self.unsaved_reports[self.stored_code(client)] = reports
        with suppress(StoreError):
            self.save_reports()

    def save_reports(self) -> None:
        """Store those that a full disk held up."""
        for client, reports in list(self.unsaved_reports.items()):
            self.remember(REPORTS, reports, client)
            del self.unsaved_reports[client]

    def add_reports(self, client: str, reports: Reports) -> None:
        """Those that are new here. This never ends a press, nor brings one back."""
        self.keep_reports(client, self.reports(client).joined(reports))

    def up_to_date(self, record: SessionRecord, *other_days: date) -> SessionRecord:
        """With what is now known of the client's loudness, on the record's days and on others."""
        if self._is_closed:
            return record
        days = {record.started_at.date(), *other_days}
        record = with_reports(record, self.reports(record.client), days)
        rows = self._rows(
            "SELECT audiogram FROM audiograms WHERE client = ? AND json_valid(audiogram)"
            " AND json_extract(audiogram, '$.discomfort.left', '$.discomfort.right') != '[{},{}]'"
            f" ORDER BY {_NEWEST_FIRST}",
            self.stored_code(record.client),
        )
        return with_measured_discomfort(record, [self._parse(Audiogram, text) for (text,) in rows])

    def add_settings(self, stored: Iterable[StoredSetting]) -> None:
        """Those that this store lacks. Reports of loudness join those that it has."""
        for client, name, text in stored:
            if client and name == REPORTS.name:
                self.add_reports(client, self._parse(Reports, text))
            elif client:
                values = self.stored_code(client), name, text
                self._rows("INSERT OR IGNORE INTO client_settings VALUES (?, ?, ?)", *values)
            else:
                self._rows("INSERT OR IGNORE INTO settings VALUES (?, ?)", name, text)

    def _of_session(self, session_id: str, column: Literal["client", "record"]) -> str:
        rows = self._rows(f"SELECT {column} FROM sessions WHERE id = ?", session_id)
        if not rows:
            raise InputError(f"There is no session {session_id}.")
        return str(rows[0][0])

    def _erase(self, code: str, change: Callable[[sqlite3.Connection], object]) -> None:
        """Change the automatic backups too, and first: a failure leaves it here to try again."""
        with backups.changed_copies(self.path, code, change), self._transaction() as db:
            change(db)


def _add_client(db: sqlite3.Connection, code: str) -> None:
    db.execute("INSERT OR IGNORE INTO clients VALUES (?, '', '')", (code,))


def _add_audiogram(db: sqlite3.Connection, code: str, day: date, audiogram: Audiogram) -> None:
    _add_client(db, code)
    values = code, day.isoformat(), as_json(audiogram)
    db.execute("INSERT OR IGNORE INTO audiograms VALUES (?, ?, ?)", values)
