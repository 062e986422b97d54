"""Jobs for the worker that read many stored sessions: a study's summary, and its roster."""

from pathlib import Path

from pairfit.errors import InputError
from pairfit.protocols import Library
from pairfit.records.choosing import damage_note
from pairfit.records.store import Store
from pairfit.records.study.roster import Roster
from pairfit.records.study.summary import Study, summarise
from pairfit.records.study_files import write_study
from pairfit.session.background.learner import learned


def study_of(
    store_path: Path, session_ids: list[str], width_px: int, folder: Path | None, replace: bool
) -> tuple[Study, list[bytes], str]:
    """The summary, its PNG figures and any note of damage. With a folder, also write its files."""
    from pairfit.records.study.figures import pictures  # Only the worker loads matplotlib.

    with Store(store_path, create=False) as store:
        records = [learned(record) for record in store.load_readable(session_ids)]
    note = damage_note(len(session_ids), len(records))
    if note and not records:
        raise InputError(note)
    study = write_study(records, folder, replace=replace) if folder else summarise(records)
    return study, pictures(study, width_px), note


def stored_roster(store_path: Path | None, protocol: str) -> Roster:
    """A rehearsal's records have no file, and show nobody."""
    with Store(store_path, create=store_path is None) as store:
        return Library(store).roster(protocol)
