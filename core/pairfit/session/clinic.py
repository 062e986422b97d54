"""What the windows can ask of the records, apart from the open session."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal

from pairfit.errors import InputError, StoreError
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.examples import EXAMPLES
from pairfit.protocols import Library
from pairfit.records import corrections
from pairfit.records.advice.comparison import Comparison, compare
from pairfit.records.database import DamagedStoreError, folded
from pairfit.records.record import SessionRecord
from pairfit.records.safekeeping import backups, transfer
from pairfit.records.store import Client, SessionSummary, Store

NoteKey = tuple[Literal["client", "session", "loudness"], str]
"""With the client's code or the session's id. Everyone's loudness waits under one key."""


@dataclass(frozen=True)
class History:
    client: Client | None = None
    sessions: tuple[SessionSummary, ...] = ()
    audiograms: tuple[tuple[date, Audiogram], ...] = ()


class Clinic:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.library = Library(store)
        self.notes = UnsavedNotes()
        self.recall, self.remember = store.recall, store.remember
        self.client, self.clients, self.sessions = store.client, store.clients, store.sessions
        self.restore = partial(transfer.restore, store)
        self.move_session = partial(corrections.move_session, store)
        self.delete_session = partial(corrections.delete_session, store)
        self.sessions_using = partial(corrections.sessions_using, store)
        self.move_audiogram = partial(corrections.move_audiogram, store)
        self.delete_audiogram = partial(corrections.delete_audiogram, store)

    @property
    def path(self) -> Path | None:
        return self._store.path

    def history(self, code: str) -> History:
        audiograms = tuple(self._store.audiograms(code))
        if client := self.client(code):
            client = replace(client, notes=self.notes.latest(("client", client.code), client.notes))
        return History(client, tuple(self.sessions(code)), audiograms)

    def last_answered(self, code: str) -> str | None:
        """The id of the client's latest session that holds pairs."""
        return next((each.id for each in self.sessions(code) if each.pairs), None)

    def session(self, session_id: str) -> SessionRecord | None:
        """`None` if it is damaged, or has been deleted."""
        ids = [session_id] if self._store.has_session(session_id) else []
        return next(self._store.load_readable(ids), None)

    def drop_unused_examples(self, but: str) -> None:
        """An example that was only looked at is no client of the clinic's."""
        for example in EXAMPLES:
            if folded(example.code) != folded(but):
                with suppress(StoreError):  # The next session that opens tries again.
                    self._store.delete_unused_client(example.code, example.audiogram)

    def name_of(self, code: str) -> str:
        return client.name if (client := self.client(code)) else ""

    def known_clients(self, records: Iterable[SessionRecord]) -> set[str]:
        return {record.client for record in records if self.client(record.client)}

    def import_sessions(self, records: Iterable[SessionRecord]) -> int:
        """How many were added or brought up to date."""
        return sum(transfer.import_session(self._store, record) for record in records)

    def recover(self, in_memory: SessionRecord | None) -> str:
        """Tells what came of it. No damage has reached the copy of the open session."""
        note = transfer.mend(self._store)
        if in_memory:
            transfer.import_session(self._store, in_memory)
        return note

    def save_client_notes(self, client: Client, notes: str) -> None:
        def write() -> None:
            if stored := self.client(client.code):
                self._store.save_client(replace(stored, notes=notes))

        self.notes.save(("client", client.code), notes, write)

    def save_what_waits(self) -> None:
        """Notes, and reports of loudness, that a full disk held up."""
        if self._store.unsaved_reports:
            self.notes.keep_trying(("loudness", ""), self._store.save_reports)
        self.notes.try_again()

    def compare(self, one_id: str, other_id: str) -> Comparison:
        return compare(self._store.load(one_id), self._store.load(other_id))

    def check_and_back_up(self) -> None:
        """From any thread. Damage is not raised: it shows in the next view."""
        try:
            if self.path:
                backups.check_and_back_up(self.path)
        except DamagedStoreError:
            self._store.is_damaged = True


class UnsavedNotes:
    """Notes wait here while the disk is full, and are saved once there is room."""

    SLOW_S, REST_S = 1.0, 60.0
    """A locked file makes each attempt slow, so one that was is followed by a rest."""

    def __init__(self) -> None:
        self._waiting: dict[NoteKey, tuple[str, Callable[[], object]]] = {}
        self._next_try_s = 0.0

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def latest(self, key: NoteKey, stored: str) -> str:
        return self._waiting[key][0] if key in self._waiting else stored

    def save(self, key: NoteKey, notes: str, write: Callable[[], object]) -> None:
        self._waiting.pop(key, None)
        try:
            write()
        except StoreError as error:
            self._waiting[key] = notes, write
            raise StoreError(f"{error} The note will be saved as soon as it can be.") from error

    def keep_trying(self, key: NoteKey, write: Callable[[], object]) -> None:
        self._waiting[key] = "", write

    def forget(self, key: NoteKey) -> None:
        self._waiting.pop(key, None)

    def try_again(self, *, at_once: bool = False) -> None:
        started_s = time.monotonic()
        if not self._waiting or (started_s < self._next_try_s and not at_once):
            return
        for key, (notes, write) in list(self._waiting.items()):
            with suppress(StoreError, InputError):  # The second: its session has been deleted.
                self.save(key, notes, write)
        if time.monotonic() - started_s > self.SLOW_S:
            self._next_try_s = started_s + self.REST_S
