"""Proposing a role for each column, from its heading and its cells."""

import re
from collections import Counter
from typing import NamedTuple

from pairfit.hearing.formats.tabular.headings import are_frequencies
from pairfit.hearing.formats.tabular.labels import (
    STANDARD_HZ,
    parse_frequency,
    parse_label,
    words_besides,
)
from pairfit.hearing.formats.tabular.roles import NOT_UNDERSTOOD, Holds, Role, Subject, role_of
from pairfit.hearing.formats.tabular.words import NO, YES
from pairfit.hearing.points import KINDS, is_missing, parse_reading
from pairfit.tables.cells import Rows, parse_number, quoted
from pairfit.tables.dates import is_date
from pairfit.units import EARS

_DIGITS = re.compile(r"\d+")
_PLAIN_WORDS = (*EARS, *KINDS, "side", "threshold", "audiogram", "pta", "decibels", "masked")


class Column(NamedTuple):
    """`place` names the heading's cell, and `key` names the column in a layout."""

    heading: str
    place: str
    key: str
    role: Role = Role("ignored")


def holding(roles: list[Role], *kinds: Holds) -> list[int]:
    return [at for at, role in enumerate(roles) if role.holds in kinds]


def propose_roles(columns: list[Column], body: Rows, subject: Subject) -> list[Role]:
    headings = [column.heading for column in columns]
    cells = [[row[at] for row in body if not is_missing(row[at])] for at in range(len(columns))]
    across = sum(bool(parse_label(heading).frequency_hz) for heading in headings) > 1
    roles = [_by_heading(*each, across, subject) for each in zip(headings, cells, strict=True)]
    if not across and not holding(roles, "frequency"):
        for at, texts in enumerate(cells):
            if are_frequencies(texts):
                roles[at] = Role("labels" if parse_label(texts[0]).ear else "frequency")
                break
    _settle_repeats(roles, headings)
    for at in _label_columns(headings, body, cells, roles, subject):
        roles[at] = Role("labels")
    roles = [
        _questioned(at, columns, roles, subject) if any(map(parse_reading, cells[at])) else role
        for at, role in enumerate(roles)
    ]
    if subject == "audiogram":
        _settle_whose(roles, headings, body)
        _settle_zeros(roles, cells)
        _question_neighbours(roles, headings, cells)
    return roles


def _by_heading(heading: str, cells: list[str], across: bool, subject: Subject) -> Role:
    label, role = parse_label(heading), role_of(heading, subject)
    numeric = any(character.isdigit() for text in cells for character in text)
    if subject == "audiogram" and (flag := _flag(heading, cells, across)):
        return Role(flag, role.ear, role.test, role.frequency_hz)
    if label.frequency_hz and (across or label.ear):
        return role
    if subject == "targets":
        if label.says("threshold"):
            return Role("threshold")
        is_stimulus = numeric and heading and label.says_only()  # Such as "Stimulus".
        names_level = is_stimulus or label.says("level", "spl", "speech")
        if label.known and names_level and role == Role(ear=role.ear):
            return Role("labels")
    elif label.says("date", "patient") and not label.says("birth", "staff"):
        return Role("date" if label.says("date") else "patient")
    if not across and label.says("frequency") and (label.known or are_frequencies(cells)):
        return Role("frequency")
    names_levels = numeric and label.says("threshold", "level", "decibels", "spl")
    is_average = label.says("pta") and not label.ear
    if not across and not is_average and (role != Role() or names_levels):
        return role
    return role._replace(holds="ignored", doubt="")


def _flag(heading: str, cells: list[str], across: bool) -> Holds | None:
    """A column of yes and no, or of notes, says something of other columns. It holds no levels."""
    label, said = parse_label(heading), {text.lower() for text in cells}
    readings = set(filter(None, map(parse_reading, said)))
    coded = said <= YES | NO | {"2"} or not readings
    worded = not any(reading.responded for reading in readings)
    if label.says("unheard") and (coded or worded) and heading.rstrip(".") != "Nr":  # A number.
        return "unheard"
    if coded and not said <= {"0", "0.0"} and label.says("masked", "masking"):
        return "masked"
    if said & YES and label.says_only("aided"):
        return "aided"
    if label.says("heard") and label.known and said and said <= YES | NO:
        return "heard"
    # Beside a list of points, any column of words can say which of them went unheard.
    is_spare = not across and worded and role_of(heading, "audiogram").holds == "ignored"
    if is_spare and not label.ear and any(parse_label(text).says("unheard") for text in said):
        return "notes"
    return "notes" if label.says("note") and not label.says("date", "patient") else None


def _settle_repeats(roles: list[Role], headings: list[str]) -> None:
    """In "Right, Masked, Left, Masked", each Masked is about the column before it."""
    for heading in {each for each in headings if parse_label(each).says("masked", "unheard")}:
        repeats = [at for at, each in enumerate(headings) if each == heading]
        before = [roles[at - 1] for at in repeats if at and at - 1 not in repeats]
        if len(repeats) > 1 and len(holding(before, "values")) == len(repeats):
            for at, role in zip(repeats, before, strict=True):
                roles[at] = roles[at].over(role)


def _label_columns(
    headings: list[str], body: Rows, cells: list[list[str]], roles: list[Role], subject: Subject
) -> list[int]:
    """Those that give a row its ear or test, unlike one such as Aid use that describes it."""
    across = [at for at, role in enumerate(roles) if role.frequency_hz]
    spare = [at for at in holding(roles, "ignored") if cells[at] and at not in across]
    spare = [at for at in spare if not parse_label(headings[at]).says("staff")]
    sides = [at for at in spare if parse_label(headings[at]).says_only("side")]
    # What describes a visit or an ear is the same in all of its rows.
    visit = holding(roles, "patient", "date") + sides
    row_is_visit = any(roles[at].ear for at in across)
    varying = [] if row_is_visit else [at for at in spare if _varies(body, at, within=visit)]
    chosen = [at for at in spare if _names_tests(headings[at], set(cells[at]), at in varying)]
    values = holding(roles, "values") or across
    if values and all(roles[at].ear for at in values):
        return chosen
    ears = sides or [
        at
        for at in spare
        if 2 * sum(bool(role_of(text, subject).ear) for text in cells[at]) > len(cells[at])
        and any(parse_label(text).known for text in cells[at])
    ]
    if across and not (chosen or ears or holding(roles, "labels")):
        # The corner column labels the rows, even if no label is understood.
        corner = [at for at in spare if at < across[0]]
        return [at for at in corner if subject == "targets" or not cells[at][0].isdigit()][-1:]
    return ears + chosen


def _names_tests(heading: str, texts: set[str], varies: bool) -> bool:
    tests = [*KINDS, "aided", "field", "masked", "gain", "ratio", "output"]
    if parse_label(heading).says_only("test"):
        tests.append("other")
    if not any(map(_DIGITS.match, texts)):
        # Where some of a visit's rows are called thresholds, the rest are not.
        tests += ["spl", "threshold", "audiogram", "pta"] if varies else ["spl"]
    known = [text for text in texts if parse_label(text).known and text[1:]]
    telling = [text for text in known if parse_label(text).says(*tests)]
    # Among other words, two letters may be someone's initials.
    sure = parse_label(heading).known or len(known) == len(texts)
    return any(sure or len(text) > 2 for text in telling)


def _questioned(at: int, columns: list[Column], roles: list[Role], subject: Subject) -> Role:
    """The role of a column of numbers, in doubt if it can be neither read nor passed over."""
    role, heading = roles[at], columns[at].heading
    under = f"is under an unclear heading. Cell {columns[at].place} is {quoted(heading)}"
    if role.holds == "ignored" and not heading:
        if at > min(holding(roles, "values", "frequency", "labels"), default=0):
            return Role("nothing" if any(column.heading for column in columns) else "values")
    elif role.why_ignored == NOT_UNDERSTOOD:
        if not role.frequency_hz and any(each.frequency_hz for each in roles):
            beside = [parse_frequency(each.heading) for each in columns[at - 1 : at + 2 : 2]]
            alike = {_DIGITS.sub("", columns[each].heading) for each in holding(roles, "values")}
            is_alike = _DIGITS.search(heading) and _DIGITS.sub("", heading) in alike  # R5 beside R1
            if heading[0].isdigit() or is_alike or (len(beside) == 2 and all(beside)):
                return role.doubted(f"{under}, not a frequency.")
        elif subject == "targets" or role.test == "discomfort" or not holding(roles, "values"):
            return role.doubted(f"{under}, which is not understood.")
    # Is R5k 5 kHz, or 0.5 kHz without its point?
    unusual = role.frequency_hz not in (None, *STANDARD_HZ) and not parse_frequency(heading)
    if unusual and role.holds == "values" and subject == "audiogram":
        return role.doubted(f"{under}, which is no usual test frequency.")
    return role


def _distinct(body: Rows, *columns: int) -> int:
    return len({tuple(row[at] for at in columns) for row in body})


def _varies(body: Rows, at: int, within: list[int]) -> bool:
    """Whether a column changes among rows that agree in those others."""
    return _distinct(body, at, *within) > _distinct(body, *within)


def _settle_whose(roles: list[Role], headings: list[str], body: Rows) -> None:
    dates, patients = holding(roles, "date"), holding(roles, "patient")
    for at in dates:
        # "Date" outranks "Date of fitting".
        if len(dates) > 1 and not parse_label(headings[at]).known:
            roles[at] = Role("ignored", why_ignored=NOT_UNDERSTOOD)
    for at in patients:
        if holding(roles, "frequency") and len(body) > 2 and _distinct(body, at) == len(body):
            roles[at] = Role("ignored", why_ignored="numbers the points")
        elif patients[1:] and parse_label(headings[at]).says_only("test", "patient"):
            roles[at] = Role("ignored", why_ignored="numbers the tests")
    _find_whose(roles, headings, body, dates)


def _find_whose(roles: list[Role], headings: list[str], body: Rows, dates: list[int]) -> None:
    """A column whose heading is not understood may still name the patient, or date the test."""
    points = holding(roles, "labels", "frequency")
    first_level = min(holding(roles, "values"), default=0)
    spare = [at for at in holding(roles, "ignored") if any(headings) and not roles[at].frequency_hz]
    if patients := holding(roles, "patient"):
        # In any language, the one column of dates that changes for a patient dates the tests.
        dated = [at for at in spare if not dates and all(is_date(row[at]) for row in body)]
        dated = [at for at in dated if _varies(body, at, within=patients)]
        if len(dated) == 1:
            roles[dated[0]] = Role("date")
    elif not points:
        # Under no known ID, whatever changes before the levels may tell whose a row is.
        for at in [at for at in spare if at < first_level and _distinct(body, at) > 1][:3]:
            roles[at] = Role("patient")
    elif _distinct(body, *points) < len(body):
        # Where rows repeat the same points, the first column tells.
        first = next((at for at in range(len(roles)) if body[0][at] and at not in dates), 0)
        if first in spare and 1 < _distinct(body, first) <= len(body) / 2:
            roles[first] = Role("patient")
    elif labels := holding(roles, "labels"):
        # Before the labels, one name for each ear may be two people's.
        for at in [at for at in spare if at < labels[0] and headings[at]]:
            names = {row[at] for row in body} - {""}
            describes = all(name.isalpha() and parse_label(name).known for name in names)
            if len(names) == 2 and not describes and not _varies(body, at, within=labels):
                why = f"may name a patient: {quoted(headings[at])} differs between the rows."
                roles[at] = roles[at].doubted(why)


def _question_neighbours(roles: list[Role], headings: list[str], cells: list[list[str]]) -> None:
    """One curve's columns are worded alike, and a yes beside a level says something of it."""
    wording = [words_besides(heading, *_PLAIN_WORDS) - {"hz", "khz", "x"} for heading in headings]
    curves = [(role.ear, role.test or "air", role.masked) for role in roles]
    read = [at for at in holding(roles, "values") if not roles[at].doubt]
    kinds = Counter(curve for curve, _ in {(curves[at], wording[at]) for at in read})
    points = {(roles[at].ear, roles[at].frequency_hz) for at in read if roles[at].ear}
    for at, role in enumerate(roles):
        under, said = f"is under {quoted(headings[at])}", {text.lower() for text in cells[at]}
        is_flag = role.why_ignored == NOT_UNDERSTOOD and said & YES and said <= YES | NO
        if at in read and wording[at] and kinds[curves[at]] > 1:
            roles[at] = role._replace(doubt=f"{under}, unlike the other levels. Is it one?")
        elif is_flag and role.frequency_hz and (role.ear, role.frequency_hz) in points:
            roles[at] = role.doubted(f"{under}, a yes or no. Does it mean no response?")


def _settle_zeros(roles: list[Role], cells: list[list[str]]) -> None:
    """A table that fills its masked columns with 0 for "not tested" does so for bone too."""
    values = holding(roles, "values")
    if any(parse_number(text) == 0 for at in values if roles[at].masked for text in cells[at]):
        for at in values:
            if roles[at].test == "bone":
                roles[at] = roles[at]._replace(zero="not tested")
