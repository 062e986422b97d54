"""The copies that pairfit keeps beside the records: automatic backups, and damaged files."""

import glob
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from pairfit.records.database import (
    DamagedStoreError,
    connect,
    copy_into,
    explained,
    read_only,
    require_sound,
)
from pairfit.records.safekeeping.salvage import salvaged

Change = Callable[[sqlite3.Connection], object]

LATEST_KEPT = 3
DAYS_KEPT = 7
"""Of the days on which pairfit was used."""
PAGES_AT_ONCE = 256
"""An answer waits for no more than this many to be copied."""

_TIME = "%Y%m%d-%H%M%S-%f"
_ANY_DAY = "[0-9]" * 8


def backups_of(path: Path) -> list[Path]:
    """The newest first."""
    pattern = f"{glob.escape(path.stem)}-backup-{_ANY_DAY}-*[0-9].sqlite"
    return sorted(path.parent.glob(pattern), reverse=True)


def damaged_files_of(path: Path) -> list[Path]:
    patterns = [f"damaged-{_ANY_DAY}-{'[0-9]' * 6}-{'[0-9]' * 6}-{glob.escape(path.name)}"]
    if path.name == "records.sqlite":
        patterns.append(f"damaged-{_ANY_DAY}-{'[0-9]' * 6}.sqlite")  # As pairfit 0.1 named them.
    return sorted(found for pattern in patterns for found in path.parent.glob(pattern))


def name_when_damaged(path: Path) -> Path:
    return path.with_name(f"damaged-{datetime.now(UTC):{_TIME}}-{path.name}")


def check_and_back_up(path: Path) -> None:
    """Raise `DamagedStoreError`, or keep a copy. Any thread may call it while the store is in use.

    It is the copy that is checked, so that the check holds up no answer, and no damaged copy ever
    displaces a good one.
    """
    backup = path.with_name(f"{path.stem}-backup-{datetime.now(UTC):{_TIME}}.sqlite")
    with drafting(path) as draft, closing(read_only(path)) as source:
        with closing(sqlite3.connect(draft)) as copy:
            try:
                source.backup(copy, pages=PAGES_AT_ONCE)
            except sqlite3.OperationalError:
                require_sound(source, path)  # A full disk must not hide damage.
                raise
            require_sound(copy, path)
        draft.replace(backup)
        for old in _outdated(backups_of(path)) - {backup}:
            old.unlink()


@contextmanager
def changed_copies(path: Path | None, code: str, change: Change) -> Iterator[None]:
    """Make a change to a client's records in every copy, so that no recovery undoes it.

    No new copy is made until the block ends, in which the records themselves are changed.
    """
    if path is None:  # Records in memory have no copies.
        yield
        return
    with drafting(path):
        _change_copies(path, code, change)
        yield


def _change_copies(path: Path, code: str, change: Change) -> None:
    """A damaged copy cannot be edited, and gives way to what it still holds."""
    damaged = [file for file in damaged_files_of(path) if _mentions(file, code)]
    for backup in backups_of(path):
        try:
            with explained(backup), closing(connect(backup, create=False)) as db, db:
                change(db)
        except DamagedStoreError:
            damaged.append(backup)
    for file in damaged:
        with closing(salvaged(file)) as db:
            with db:
                change(db)
                db.execute("DELETE FROM trials WHERE session NOT IN (SELECT id FROM sessions)")
            draft = _new_draft(path)
            copy_into(db, draft)
        draft.replace(file)
        journal_of(file).unlink(missing_ok=True)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty private file, and the sole right to make or change copies of the records."""
    with explained(path), FileLock(path.with_name(f"{path.name}.copying"), mode=0o600):
        draft = _new_draft(path)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _new_draft(path: Path) -> Path:
    """Always under one name, so that one left by a crash does not keep a deleted client."""
    draft = path.with_name(f"{path.name}.draft")
    for leftover in draft, journal_of(draft):
        leftover.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    return draft


def _outdated(backups: list[Path]) -> set[Path]:
    last_of_day: dict[str, Path] = {}
    for backup in backups:
        last_of_day.setdefault(backup.name.rpartition("-backup-")[2][:8], backup)
    daily = list(last_of_day.values())[:DAYS_KEPT]
    return set(backups[LATEST_KEPT:]) - set(daily)


def _mentions(file: Path, code: str) -> bool:
    return code.encode().lower() in file.read_bytes().lower()
