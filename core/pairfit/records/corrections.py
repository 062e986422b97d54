"""Put right a session or an audiogram that was filed under the wrong client.

A press of Too loud stays with the client under whom it was made, whatever becomes of its session.
"""

from contextlib import suppress
from dataclasses import replace

from pairfit.errors import InputError
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import ceiling_db_spl
from pairfit.records.database import DamagedStoreError
from pairfit.records.record import SessionRecord
from pairfit.records.store import Client, Store
from pairfit.records.visit import reports_in
from pairfit.units import EARS


def delete_session(store: Store, session_id: str) -> None:
    with suppress(DamagedStoreError):
        _keep_presses(store, store.load(session_id, trials=False))
    store.delete_session(session_id)


def move_session(store: Store, session_id: str, code: str) -> None:
    """Its audiogram goes with it, and stays behind only if another session uses it."""
    record = store.load(session_id, trials=False)
    audiogram = record.plan.audiogram
    _copy_audiogram(store, record.client, audiogram, code)
    _refile(store, record, code)
    if not sessions_using(store, record.client, audiogram):
        delete_audiogram(store, record.client, audiogram)


def sessions_using(store: Store, code: str, audiogram: Audiogram) -> list[SessionRecord]:
    return [each for each in _records(store, code) if each.plan.audiogram == audiogram]


def delete_audiogram(store: Store, code: str, audiogram: Audiogram) -> None:
    """With the sessions that were fitted to it."""
    for record in sessions_using(store, code, audiogram):
        delete_session(store, record.id)
    capped = [each.id for each in _records(store, code) if _is_capped_by(each, audiogram)]
    store.delete_audiogram(code, audiogram)
    for record in store.load_readable(capped):
        store.save(replace(record, plan=replace(record.plan, newer_ceiling_db_spl=None)))


def move_audiogram(store: Store, code: str, audiogram: Audiogram, new_code: str) -> None:
    """With the sessions that were fitted to it."""
    _copy_audiogram(store, code, audiogram, new_code)
    for record in sessions_using(store, code, audiogram):
        _refile(store, record, new_code)
    delete_audiogram(store, code, audiogram)


def _records(store: Store, code: str) -> list[SessionRecord]:
    return list(store.load_readable((each.id for each in store.sessions(code)), trials=False))


def _copy_audiogram(store: Store, code: str, audiogram: Audiogram, new_code: str) -> None:
    if store.stored_code(Client(new_code).code) == store.stored_code(code):
        raise InputError(f"It is filed under {store.stored_code(code)} already.")
    for tested_on, stored in store.audiograms(code):
        if stored == audiogram:
            store.add_audiogram(new_code, tested_on, audiogram)


def _refile(store: Store, record: SessionRecord, code: str) -> None:
    """Its own presses bind the new client too. The old client's measured ceilings do not."""
    _keep_presses(store, record)
    own = [press for press in reports_in(record).presses if press.session == record.id]
    standing = (press for press in own if press.ending != "withdrawn")
    moved = replace(
        record,
        client=store.stored_code(code),
        plan=replace(record.plan, discomfort=(), newer_ceiling_db_spl=None),
        too_loud=tuple(replace(press, ending=None, ended_at=None) for press in standing),
        ended_presses=tuple(press for press in own if press.ending == "withdrawn"),
    )
    store.refile(moved)


def _keep_presses(store: Store, record: SessionRecord) -> None:
    """Format version 1 held them only in the session."""
    store.add_reports(record.client, reports_in(record))


def _is_capped_by(record: SessionRecord, audiogram: Audiogram) -> bool:
    caps_db_spl, own_db_spl = record.plan.newer_ceiling_db_spl, ceiling_db_spl(audiogram)
    return caps_db_spl is not None and any(
        audiogram.discomfort[ear] and caps_db_spl[at] == own_db_spl[at]
        for at, ear in enumerate(EARS)
    )
