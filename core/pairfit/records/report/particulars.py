"""Who did a fitting, on which aid and from which audiogram: what a report names."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from typing import TypedDict

from pairfit.errors import InputError
from pairfit.records import settings
from pairfit.records.record import SessionRecord, now
from pairfit.records.report.letterhead import Letterhead
from pairfit.records.store import Store
from pairfit.tables.dates import parse_date


class Particulars(TypedDict):
    """Fields of `SessionRecord`."""

    clinician: str
    aid_model: str
    tested_on: date | None


def audiogram_date(typed: str) -> date | None:
    """An empty field means that it is not known."""
    if not (text := typed.strip()):
        return None
    day, today = parse_date(text), date.today()
    if day is None:
        raise InputError(f"The audiogram's date, {text}, is unclear. Type it like {today}.")
    if day > today:
        raise InputError(f"The audiogram's date, {text}, is in the future.")
    return day


def not_recorded(records: Iterable[SessionRecord], clinic: Letterhead, format_id: str) -> list[str]:
    """What this export would name, if it were known."""
    missing = []
    for record in records:
        handout: dict[str, object] = {"the clinic": clinic.name, "the clinician": record.clinician}
        report = handout | {"the aid": record.aid_model, "the audiogram's date": record.tested_on}
        named = {"handout": handout, "pdf": report}.get(format_id, {})
        missing += [what for what, value in named.items() if not value]
    return list(dict.fromkeys(missing))


def offered(store: Store, record: SessionRecord) -> Particulars:
    """Whoever is at the desk today is never offered for a fitting of another day."""
    usual = store.recall(settings.CLINICIAN) if _is_todays(record) else None
    return Particulars(
        clinician=record.clinician or usual or "",
        aid_model=record.aid_model,
        tested_on=record.tested_on,
    )


def pass_on(
    store: Store, record: SessionRecord, new: Particulars, programs: Iterable[SessionRecord]
) -> None:
    """From a session, as it was, to the other programs of its visit and to later sessions."""
    for other in programs:
        if other.id != record.id and other.started_at.date() == record.started_at.date():
            store.save(replace(other, **new))
    if new["tested_on"] and new["tested_on"] != record.tested_on:
        store.correct_audiogram_date(record.client, new["tested_on"], record.plan.audiogram)
    if _is_todays(record) and new["clinician"] not in ("", record.clinician):
        store.remember(settings.CLINICIAN, new["clinician"])


def _is_todays(record: SessionRecord) -> bool:
    return not record.trials or record.trials[-1].answered_at.date() == now().date()
