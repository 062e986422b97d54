"""The report that a clinician files. Each program opens a page, with its advice."""

from collections.abc import Sequence

from pairfit.charts.results import forecast_chart
from pairfit.hearing.aid import describe_aid
from pairfit.prescribing.cautions import cautions
from pairfit.records.advice import intelligibility
from pairfit.records.advice.calibration import calibration_kind, calibration_state
from pairfit.records.advice.plain_words import NO_CHANGE, what_changed
from pairfit.records.advice.qualifiers import qualifiers
from pairfit.records.advice.recommendation import shown
from pairfit.records.advice.sentences import check_results, evidence, headline
from pairfit.records.exports.handover import AssumedAid, aid_flags
from pairfit.records.record import SessionRecord
from pairfit.records.report.ears import hearing_block, setting_block
from pairfit.records.report.layout import (
    Block,
    advice_box,
    blanks,
    columns,
    facts,
    key,
    masthead,
    numbers,
    plot,
    section,
    text,
    together,
    typeset,
)
from pairfit.records.report.letterhead import Letterhead
from pairfit.records.report.method import method_facts
from pairfit.records.report.targets import targets_section
from pairfit.records.trials import TASK_NAMES
from pairfit.version import VERSION

_TITLE = "Hearing aid fitting report"
_NOT_RECORDED = "Not recorded"


def report_pdf(
    records: Sequence[SessionRecord], name: str, clinic: Letterhead, aid: AssumedAid
) -> bytes:
    parts = [(_footer(each), _program(each, name, clinic, aid)) for each in records]
    return typeset(_TITLE, parts)


def _program(record: SessionRecord, name: str, clinic: Letterhead, aid: AssumedAid) -> Block:
    notes = record.notes.strip()
    return [
        masthead(_TITLE, clinic.name or "Clinic not recorded", [clinic.address, clinic.contact]),
        _particulars(record, name),
        _advice(record, aid),
        section("The advised setting", setting_block(record)),
        section("Checks", _checks(record)) if record.trials or record.digit_threshold else [],
        section("Notes", text(notes), may_break=True) if notes else [],
        section("How it was fitted", facts(method_facts(record))),
        section("Hearing and audibility", hearing_block(record)),
        targets_section(record),
        together(_prediction(record), blanks("Signed", "Date")),
    ]


def _footer(record: SessionRecord) -> list[str]:
    kind = calibration_kind(record)
    state = f"{kind.upper()} · " if kind in ("simulated", "uncalibrated") else ""
    return [
        f"Client {record.client} · {record.plan.program}",
        f"{state}{record.started_at.date()} · session {record.id[:8]} · pairfit {VERSION}, a "
        "research tool without clinical validation",
    ]


def _particulars(record: SessionRecord, name: str) -> Block:
    plan = record.plan
    who = [
        *([("Name", name.strip())] if name.strip() else []),
        ("Client", record.client),
        ("Fitted", f"{record.started_at:%Y-%m-%d %H:%M}"),
        ("Clinician", record.clinician or _NOT_RECORDED),
        ("Audiogram", str(record.tested_on or "Date not recorded")),
    ]
    what = [
        ("Program", plan.program),
        ("Aid", record.aid_model or _NOT_RECORDED),
        ("Its limits", describe_aid(plan.search.aid)),
        ("Baseline", plan.source),
        ("Levels", calibration_state(record)),
    ]
    return columns([facts(who, 52), facts(what, 46)], [0.36, 0.64])


def _advice(record: SessionRecord, aid: AssumedAid) -> Block:
    plan, change = record.plan, what_changed(record)
    to_know = [
        *(each.text for each in qualifiers(record)),
        *aid_flags(record, aid),
        *cautions(plan.audiogram, record.recommended, plan.aided_ears, plan.ear_by_ear),
    ]
    lines = [
        text(f"{headline(record)}.", "headline"),
        text(change, "lead") if change != NO_CHANGE else [],
        text(evidence(record)),
    ]
    return advice_box(lines, to_know)


def _checks(record: SessionRecord) -> Block:
    if not (results := check_results(record)):
        return text("None has been run.")
    not_run = [task for task in TASK_NAMES.values() if task not in results]
    return facts([*results.items(), *([("Not run", f"{', '.join(not_run)}.")] if not_run else [])])


def _prediction(record: SessionRecord) -> Block:
    forecast, (baseline, other) = record.forecast, shown(record).values()
    if not forecast or (other == baseline and not record.trials):
        return []
    has_table = forecast.differences and other != baseline
    chart = forecast_chart(forecast, intelligibility.measured_points(record))
    words = [
        text(intelligibility.prediction(record)),
        numbers(intelligibility.difference_table(forecast), 1) if has_table else [],
        text(intelligibility.conditions(record, forecast), "small"),
    ]
    return section(
        "Predicted intelligibility",
        columns([[plot(chart, 105), key(forecast.curves)], words], [0.42, 0.58]),
    )
