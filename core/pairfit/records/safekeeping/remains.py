"""What can still be read of a file of records, and whole sessions pieced together from several."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import date
from itertools import count, takewhile
from pathlib import Path

from pairfit.errors import InputError
from pairfit.hearing.audiogram import Audiogram
from pairfit.records.database import DamagedStoreError, Database, connect, require_sound
from pairfit.records.record import SessionRecord
from pairfit.records.safekeeping.salvage import salvaged
from pairfit.records.settings import CALIBRATIONS, StoredSetting, kind_named
from pairfit.records.store import Client
from pairfit.records.trials import Trial

CUT_SHORT = "The records were damaged, and the later answers of this session were lost."


class Remains(Database):
    """A file that may be damaged. It is only read, and whatever is unreadable is passed over."""

    def __init__(self, path: Path, *, damaged: bool = False) -> None:
        self.was_damaged = damaged or not is_sound(path)
        super().__init__(path, salvaged(path) if self.was_damaged else connect(path, create=False))

    def readable_clients(self) -> Iterator[Client]:
        for row in self._rows("SELECT * FROM clients"):
            with suppress(InputError):
                yield Client(*row)

    def readable_audiograms(self, code: str) -> Iterator[tuple[date, Audiogram]]:
        query = "SELECT tested_on, audiogram FROM audiograms WHERE client = ? ORDER BY rowid"
        for day, text in self._rows(query, code):
            with suppress(DamagedStoreError, ValueError):
                yield date.fromisoformat(day), self._parse(Audiogram, text)

    def readable_settings(self, *, calibrations: bool) -> Iterator[StoredSetting]:
        query = "SELECT NULL, * FROM settings UNION ALL SELECT * FROM client_settings"
        for client, name, text in self._rows(query):
            if calibrations or not name.startswith(CALIBRATIONS):
                with suppress(DamagedStoreError):
                    self._parse(kind_named(name), text)
                    yield client, name, text

    def session_ids(self) -> list[str]:
        """Also of those of which only answers are left."""
        rows = self._rows("SELECT id FROM sessions UNION SELECT session FROM trials")
        return [session_id for (session_id,) in rows]

    def pairs(self, session_id: str) -> int:
        rows = self._rows("SELECT pairs FROM sessions WHERE id = ?", session_id)
        return int(rows[0][0]) if rows else 0

    def record(self, session_id: str) -> SessionRecord | None:
        """Without its trials."""
        for (text,) in self._rows("SELECT record FROM sessions WHERE id = ?", session_id):
            with suppress(DamagedStoreError):
                return self._parse(SessionRecord, text)
        return None

    def trial_count(self, session_id: str) -> int:
        query = "SELECT coalesce(max(number) + 1, 0) FROM trials WHERE session = ?"
        return int(self._rows(query, session_id)[0][0])

    def trials(self, session_id: str) -> dict[int, Trial]:
        found = {}
        for at, text in self._rows(
            "SELECT number, trial FROM trials WHERE session = ?", session_id
        ):
            with suppress(DamagedStoreError):
                found[at] = self._parse(Trial, text)
        return found


def is_sound(path: Path) -> bool:
    try:
        with closing(connect(path, create=False)) as db:
            require_sound(db, path)
    except DamagedStoreError:
        return False
    return True


def pieced_together(session_id: str, sources: Sequence[Remains]) -> SessionRecord | None:
    """A session from the newest source, with its gaps filled from the older ones.

    Answers after a gap are dropped, since each pair was chosen from the answers before it.
    """
    for holder in sources:
        if header := holder.record(session_id):
            break
    else:
        return None
    # Until its first answer a plan can change, so such a backup says nothing of later answers.
    usable = sources if holder.pairs(session_id) else sources[sources.index(holder) :]
    trials = _trials(session_id, usable)
    record = replace(header, trials=tuple(takewhile(lambda each: _fits(each, header), trials)))
    pairs = len(record.trials_of(None))
    if record.belief and record.belief.answers > pairs:
        record = replace(record, belief=None, forecast=None)
    newest = sources[0]
    if pairs < newest.pairs(session_id) or len(record.trials) < newest.trial_count(session_id):
        return replace(record, notes=f"{record.notes}\n{CUT_SHORT}".strip())
    return record


def _trials(session_id: str, sources: Sequence[Remains]) -> list[Trial]:
    known: dict[int, Trial] = {}
    for source in sources:
        if all(at in known for at in range(source.trial_count(session_id))):
            continue
        for at, trial in sorted(source.trials(session_id).items()):
            if known.setdefault(at, trial) != trial:
                break  # This answer was undone since, and so were all that follow it.
    return [known[at] for at in takewhile(known.__contains__, count())]


def _fits(trial: Trial, record: SessionRecord) -> bool:
    """A record from a backup does not know the checks and calibrations that came later."""
    checks, calibrations = range(len(record.checks)), range(len(record.calibrations))
    return trial.question.check in (None, *checks) and trial.calibration in (None, *calibrations)
