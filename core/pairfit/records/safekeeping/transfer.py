"""Back up, restore, recover, and import a session. Nothing here removes anything."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

from filelock import FileLock, Timeout

from pairfit.errors import InputError, StoreError
from pairfit.records.database import DamagedStoreError, explained, folded
from pairfit.records.record import SessionRecord
from pairfit.records.safekeeping import backups
from pairfit.records.safekeeping.recordings import add_recordings, restore_recordings
from pairfit.records.safekeeping.remains import CUT_SHORT, Remains, is_sound, pieced_together
from pairfit.records.settings import OPEN_SESSION
from pairfit.records.store import Store
from pairfit.records.visit import reports_in
from pairfit.saving import saving


@dataclass(frozen=True)
class Restored:
    added: int = 0
    unreadable: int = 0
    recovery: str = ""
    """What came of recovering the store, if it was damaged."""
    missing_recordings: int = 0
    """How many sets that came with a protocol are neither here nor whole in the backup."""

    def __str__(self) -> str:
        sentences = [self.recovery, f"Sessions added or extended: {self.added}."]
        if self.unreadable:
            sentences.append(f"Damaged and left out: {self.unreadable}.")
        if self.missing_recordings:
            sentences.append(
                "Some protocols' recordings could not be restored. Restore another backup, or add "
                "those protocols again from their files."
            )
        sentences.append("Calibrations are not restored: on a new computer, calibrate again.")
        return " ".join(sentences).strip()


@contextmanager
def only_copy(path: Path) -> Iterator[None]:
    """Hold the records for one application. The system frees the lock if that is killed."""
    lock = FileLock(path.with_suffix(".lock"), blocking=False, mode=0o600)
    with explained(path):
        try:
            lock.acquire()
        except Timeout:
            raise StoreError(
                "pairfit is already open. Use its window, or close it first."
            ) from None
    try:
        yield
    finally:
        lock.release()


def back_up(store: Store, path: Path, *, replace: bool = False) -> None:
    if store.path and path.exists() and path.samefile(store.path):
        raise InputError("That file is the records themselves. Choose another place.")
    with saving(path, replace=replace) as draft:
        store.copy_to(draft)
        add_recordings(store, draft)


def restore(store: Store, path: Path) -> Restored:
    """Add what a backup holds and the store lacks. Its calibrations may be another computer's.

    A damaged backup gives what it still holds, and a damaged store is recovered first.
    """
    with Remains(path) as backup:
        if backup.was_damaged and not backup.session_ids():
            raise DamagedStoreError(f"{path} is damaged or holds no pairfit records.")
        recovery = mend(store) if store.path and not is_sound(store.path) else ""
        _add_clients(store, backup, merged_notes)
        store.add_settings(backup.readable_settings(calibrations=False))
        added = unreadable = 0
        for session_id in backup.session_ids():
            if (record := pieced_together(session_id, [backup])) and not _is_emptied(record):
                added += import_session(store, record)
            else:
                unreadable += 1
    _forget_lost_session(store)
    return Restored(added, unreadable, recovery, restore_recordings(store, path))


def import_session(store: Store, record: SessionRecord) -> bool:
    """Store a session, or what it adds to the one here. If two copies have parted, keep both."""
    if not store.has_session(record.id):
        store.save(record)
        return True
    try:
        here = store.load(record.id)
    except DamagedStoreError:
        if not store.path:
            raise
        mend(store)
        return import_session(store, record)
    for copy in (here, record):
        store.add_reports(copy.client, reports_in(copy))
    if _have_parted(store, here, record):
        # The same copy always gets the same id, so that taking it in twice adds it once.
        return import_session(store, replace(record, id=uuid5(NAMESPACE_OID, record.id).hex))
    joined = _joined(here, record)
    if joined == here:
        return False
    store.save(joined)
    return True


def _joined(here: SessionRecord, there: SessionRecord) -> SessionRecord:
    """The copy that went further, with all that was entered by hand in either."""
    further = there if len(there.trials) > len(here.trials) else here
    notes = merged_notes(here.notes, there.notes)
    if CUT_SHORT in notes and CUT_SHORT not in further.notes:
        notes = notes.replace(CUT_SHORT, "").strip()
    entered = ["achieved", "clinician", "aid_model", "tested_on"]
    # A digit test replaces a threshold that was typed in before it.
    if len(here.digit_runs) == len(there.digit_runs) and len(there.trials) >= len(here.trials):
        entered.append("typed_threshold")
    either = {field: getattr(here, field) or getattr(there, field) for field in entered}
    return replace(further, notes=notes, **either)


def merged_notes(ours: str, theirs: str) -> str:
    """Every line of both. One that the other has only typed on from is not kept twice."""
    our_lines, their_lines = ours.splitlines(), theirs.splitlines()
    new = [line for line in their_lines if not any(own.startswith(line) for own in our_lines)]
    if not any(new):
        return ours
    if all(any(line.startswith(own) for line in their_lines) for own in our_lines):
        return theirs
    return "\n".join([ours, *new])


def has_vanished(path: Path) -> bool:
    """Whether the file is gone or empty, although it has backups."""
    with explained(path):
        return not (path.exists() and path.stat().st_size) and bool(backups.backups_of(path))


def mend(store: Store) -> str:
    """Recover the records of a store that is open."""
    if store.path is None:
        raise InputError("These records are not kept in a file, so there is nothing to recover.")
    with store.released():
        return recover(store.path)


def recover(path: Path) -> str:
    """Set a store aside, untouched, and make a new one of what it and its backups still hold."""
    with backups.drafting(path) as draft, ExitStack() as files, Store() as new:
        if not path.exists():
            path.touch(mode=0o600)
        sources = [files.enter_context(Remains(path, damaged=True))]
        sources += [files.enter_context(Remains(each)) for each in backups.backups_of(path)]
        summary = _gather(new, sources)
        # Nothing is moved until the new file is whole, so a full disk costs nothing.
        new.copy_to(draft)
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        aside = backups.name_when_damaged(path)
        path.rename(aside)
        with suppress(FileNotFoundError):
            backups.journal_of(path).rename(backups.journal_of(aside))
        draft.rename(path)
    return f"The damaged file is kept as {aside}. {summary}"


def _gather(store: Store, sources: list[Remains]) -> str:
    """The first source is the damaged file, and the rest its backups, the newest first."""
    for source in sources:
        _add_clients(store, source, _completed_notes)
        # A backup's calibration may have been replaced or removed since.
        store.add_settings(source.readable_settings(calibrations=source is sources[0]))
    whole = cut_short = lost = 0
    current = {each for source in sources[:2] for each in source.session_ids()}
    for session_id in sorted({each for source in sources for each in source.session_ids()}):
        record = pieced_together(session_id, sources)
        if record:
            store.add_reports(record.client, reports_in(record))
        is_backed_up = any(source.has_session(session_id) for source in sources[1:])
        if record is None or (_is_emptied(record) and not is_backed_up):
            lost += 1
        elif session_id in current or record.trials:  # Else it was cleared away as unused.
            store.save(record)
            cut_short += CUT_SHORT in record.notes
            whole += CUT_SHORT not in record.notes
    _forget_lost_session(store)
    origin = "it and the automatic backups" if sources[1:] else "it"
    sentences = [f"Sessions recovered from {origin}: {whole}."]
    if cut_short:
        sentences.append(f"Others that lost their later answers, as their notes say: {cut_short}.")
    if lost:
        sentences.append(f"Lost: {lost}.")
    sentences.append("If any is missing, restore a backup of your own. Check the calibrations.")
    return " ".join(sentences)


def _completed_notes(newer: str, older: str) -> str:
    """Damage can cut a note short, and a backup then has the rest."""
    return older if older.startswith(newer) else newer


def _add_clients(store: Store, source: Remains, merge: Callable[[str, str], str]) -> None:
    clients = list(source.readable_clients())
    spellings = Counter(folded(client.code) for client in clients)
    for client in clients:
        if spellings[folded(client.code)] > 1 and not store.has_code(client.code):
            store.save_client(client, as_spelt=True)
        here = store.client(client.code) or client
        notes = merge(here.notes, client.notes)
        store.save_client(replace(here, name=here.name or client.name, notes=notes))
        for tested_on, audiogram in source.readable_audiograms(client.code):
            store.add_audiogram(client.code, tested_on, audiogram)


def _have_parted(store: Store, here: SessionRecord, there: SessionRecord) -> bool:
    shared = min(len(here.trials), len(there.trials))
    return (
        store.stored_code(here.client) != store.stored_code(there.client)
        or here.trials[:shared] != there.trials[:shared]
        or _would_lose_a_final_setting(here, there)
        or len({here.achieved, there.achieved} - {None}) > 1
    )


def _would_lose_a_final_setting(here: SessionRecord, there: SessionRecord) -> bool:
    """Nothing tells which of two is the later, unless the other copy is an older one."""
    if len(there.trials) < len(here.trials):
        return False
    dropped = there.by_hand if len(there.trials) == len(here.trials) else here.by_hand
    return dropped is not None and here.by_hand != there.by_hand


def _is_emptied(record: SessionRecord) -> bool:
    return not record.trials and record.notes == CUT_SHORT


def _forget_lost_session(store: Store) -> None:
    if (session_id := store.recall(OPEN_SESSION)) and not store.has_session(session_id):
        store.remember(OPEN_SESSION, None)
