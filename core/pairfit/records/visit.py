"""What a client said of loudness holds for all their sessions, not only the one that was open.

The store keeps each client's `Reports`. A record carries a copy of those that bear on it, so that
an export is whole.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.levels import MAX_CEILING_DB_SPL, ceiling_db_spl
from pairfit.loudness.reports import Press, Reports
from pairfit.records.advice.recommendation import shown
from pairfit.records.record import SessionRecord
from pairfit.units import EARS


def reports_in(record: SessionRecord) -> Reports:
    """A press of format version 1 has no time, and counts for the day that its session began."""
    presses = (
        press if press.at else replace(press, at=record.started_at, session=record.id)
        for press in (*record.too_loud, *map(_unlapsed, record.ended_presses))
    )
    return Reports(tuple(presses), record.plan.discomfort)


def with_reports(record: SessionRecord, reports: Reports, days: Iterable[date]) -> SessionRecord:
    """With the presses of these days, and every measurement. The same object if none is new."""
    days = set(days)
    held = (*record.too_loud, *record.ended_presses)
    presses = {press.key: press for press in held if press.ending != "lapsed"}
    reports = reports.joined(reports_in(record))
    for press in reports.presses:
        if press.key in presses:
            if press.ending != presses[press.key].ending:
                presses[press.key] = press
        elif press.session == record.id or (press.at and press.at.date() in days):
            presses[press.key] = press
        elif not press.ending:
            presses[press.key] = replace(press, ending="lapsed")
    # A restore or an import can bring an older press, and it is the last that is withdrawn.
    in_order = sorted(presses.values(), key=lambda press: press.at or record.started_at)
    standing = tuple(press for press in in_order if not press.ending)
    ended = tuple(press for press in in_order if press.ending)
    if (standing, ended) != (record.too_loud, record.ended_presses):
        before, record = record, replace(record, too_loud=standing, ended_presses=ended)
        if record.forecast and shown(record) != shown(before):  # It was for another setting.
            record = replace(record, forecast=None)
    if reports.discomfort != record.plan.discomfort:
        record = replace(record, plan=replace(record.plan, discomfort=reports.discomfort))
    return record


def _unlapsed(press: Press) -> Press:
    return replace(press, ending=None) if press.ending == "lapsed" else press


def with_measured_discomfort(
    record: SessionRecord, audiograms: Sequence[Audiogram]
) -> SessionRecord:
    """Each ear's last discomfort levels, among audiograms with the newest first, cap a session.

    So levels that were entered since lower its ceiling, and a retest without any does not lift it.
    """
    found_db_spl = {}
    for at, ear in enumerate(EARS):
        last = next((each for each in audiograms if each.discomfort[ear]), record.plan.audiogram)
        if last != record.plan.audiogram:
            found_db_spl[ear] = float(ceiling_db_spl(last)[at])
    if not found_db_spl:
        return record
    left, right = (found_db_spl.get(ear, MAX_CEILING_DB_SPL) for ear in EARS)
    if (left, right) == record.plan.newer_ceiling_db_spl:
        return record
    return replace(record, plan=replace(record.plan, newer_ceiling_db_spl=(left, right)))
