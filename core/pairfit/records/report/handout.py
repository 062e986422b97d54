"""The one page that a client takes home. It says only what the records show."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from pairfit.audibility.speech_map import audibility_cost
from pairfit.languages import ENGLISH, translated
from pairfit.records.advice.calibration import calibration_kind
from pairfit.records.advice.output_limit import unmeasured
from pairfit.records.advice.plain_words import main_changes
from pairfit.records.advice.recommendation import CONFIRMED, KEEP, is_turned_down, verdict
from pairfit.records.advice.too_loud import still_too_loud
from pairfit.records.record import SessionRecord
from pairfit.records.report.handout_words import CHANGES, ONE_EAR, PROGRAMS, SOUNDS, Words
from pairfit.records.report.layout import Block, box, bullets, heading, panel, text, typeset
from pairfit.records.report.letterhead import MAX_LINE_LENGTH, Letterhead

MOST_PROGRAMS = 5
"""More would not fit on the page in type that a client can read."""
MOST_WITH_LISTS = 1
"""With more programs, sentences run on, which keeps the type larger."""

Say = Callable[[Words], str]


def handout_pdf(
    records: Sequence[SessionRecord], name: str, clinic: Letterhead, language: str
) -> bytes:
    say = partial(translated, language=language)
    newest = max(records, key=lambda each: each.started_at)
    name = " ".join(name.split())
    if len(name) > MAX_LINE_LENGTH:
        name = f"{name[:MAX_LINE_LENGTH]}…"
    contacts = [line for line in (newest.clinician, *clinic.lines) if line]
    has_room = len(records) <= MOST_WITH_LISTS

    def sentences(each: list[Words]) -> Block:
        return bullets(map(say, each)) if has_room else text(" ".join(map(say, each)))

    page = [
        text(say(Words.TITLE), "title"),
        text(f"{name or newest.client} · {_date(newest.started_at, say)}", "muted"),
        box([say(Words.SIMULATED)] if any(each.simulated for each in records) else []),
        heading(say(Words.WHAT_WE_DID)),
        sentences(_what_we_did(records)),
        heading(say(Words.ADVICE)),
        _advice(records, say),
        heading(say(Words.WHAT_TO_EXPECT)),
        sentences(_what_to_expect(records)),
        heading(say(Words.UNCOMFORTABLE)),
        sentences(_if_uncomfortable(records)),
        heading(say(Words.CONTACT)),
        text(("\n" if has_room else " · ").join(contacts) or say(Words.YOUR_CLINIC)),
    ]
    footer = [Words.MADE_WITH, *([] if language == ENGLISH else [Words.TRANSLATED])]
    parts = [(list(map(say, footer)), page)]
    return typeset(say(Words.TITLE), parts, language, fills_one_page=True)


def _date(day: date, say: Say) -> str:
    month = say(Words.MONTHS).split()[day.month - 1]
    return say(Words.DATE).format(day=day.day, month=month, year=day.year)


def _what_we_did(records: Sequence[SessionRecord]) -> list[Words]:
    has_compared = any(each.history for each in records)
    return [Words.STARTED, Words.COMPARED if has_compared else Words.NOT_COMPARED]


def _advice(records: Sequence[SessionRecord], say: Say) -> Block:
    """Where some programs must be left out, those that stay as they are go first."""
    described = sorted(records, key=lambda each: not _is_changed(each))[:MOST_PROGRAMS]
    return [
        text(say(Words.PROGRAM)),
        *(_program(record, say) for record in described),
        text(say(Words.OTHER_PROGRAMS)) if len(described) < len(records) else [],
    ]


def _program(record: SessionRecord, say: Say) -> Block:
    name = record.plan.program
    name = say(PROGRAMS[name]) if name in PROGRAMS else name
    is_changed, is_less_audible = _is_changed(record), _is_less_audible(record)
    small = [] if is_less_audible else [say(Words.SMALL_CHANGES)]
    return panel(
        text(say(Words.A_PROGRAM).format(name=name), "strong", colour="accent"),
        text(say(Words.CHANGE if is_changed else Words.KEEP), "strong"),
        bullets(_changes(record, say) or small) if is_changed else [],
        text(" ".join(map(say, _reasons(record)))),
        text(say(Words.LESS_AUDIBLE), colour="warning") if is_less_audible else [],
    )


def _changes(record: SessionRecord, say: Say) -> list[str]:
    by_sounds: dict[str, list[str]] = {}
    for change in main_changes(record, record.plan.unadjusted, record.recommended):
        sounds = say(SOUNDS[change.levels])
        if ear := ONE_EAR.get(change.ears):
            sounds += say(Words.AND_NEXT) + say(ear)
        parts = (say(CHANGES[change.direction, part]) for part in change.parts)
        by_sounds.setdefault(sounds, []).extend(parts)
    return [
        say(Words.A_CHANGE).format(sounds=sounds, changes=say(Words.AND_NEXT).join(parts))
        for sounds, parts in by_sounds.items()
    ]


def _reasons(record: SessionRecord) -> list[Words]:
    return [*_why(record), *([Words.TURNED_DOWN] if is_turned_down(record) else [])]


def _is_less_audible(record: SessionRecord) -> bool:
    plan, advised = record.plan, record.recommended
    has_fallen = bool(audibility_cost(plan.unadjusted, advised, plan.audiogram))
    return has_fallen or (_is_changed(record) and not plan.is_audible(advised))


def _why(record: SessionRecord) -> list[Words]:
    found = verdict(record)
    if record.by_hand or (found == KEEP and record.plan.adjusted_from):
        return [Words.BY_HAND]
    if is_turned_down(record):  # No one has heard it so, and no check speaks for it.
        return [] if found == KEEP else [Words.FROM_ANSWERS]
    if found == KEEP:
        return [Words.NONE_BETTER] if record.history else []
    return [Words.CONFIRMED if found == CONFIRMED else Words.LIKELY]


def _what_to_expect(records: Sequence[SessionRecord]) -> list[Words]:
    found = []
    if any(map(_is_changed, records)):
        found += [Words.WE_SET_IT, Words.STRANGE_AT_FIRST, Words.NO_PROMISE]
    if any(each.trials and calibration_kind(each) != "measured" for each in records):
        found.append(Words.LEVELS_UNKNOWN)
    return [*found, Words.DAILY_LIFE]


def _if_uncomfortable(records: Sequence[SessionRecord]) -> list[Words]:
    found = [Words.TAKE_IT_OUT, Words.NEVER_HURTS, Words.CONTACT_US]
    if any(unmeasured(each) or still_too_loud(each, each.recommended) for each in records):
        found.append(Words.CHECK_LOUDNESS)
    return found


def _is_changed(record: SessionRecord) -> bool:
    return record.recommended != record.plan.unadjusted
