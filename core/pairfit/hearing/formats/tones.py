"""Which of an instrument's pure-tone results count. One odd result costs only itself."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal, NamedTuple

from pairfit.hearing.audiogram import (
    DISCOMFORT_RANGE_DB_HL,
    FREQUENCY_RANGE_HZ,
    NO_RESPONSE_DB_HL,
    NORMAL_DB_HL,
    PURE_TONE_MEAN_HZ,
)
from pairfit.hearing.curves import interpolate
from pairfit.hearing.found import Binaural, DoubtfulDiscomfort, Item, Note
from pairfit.hearing.levels import ZERO_HL_DB_SPL, reference_offset_db
from pairfit.hearing.points import KINDS, Kind, Point, Reading
from pairfit.tables.cells import quoted
from pairfit.units import EARS, Ear

Side = Ear | Literal["both"]

UNTESTED = {"notmeasurable", "didnottest", "couldnottest"}
"""Noah's statuses for a point that carries a level but has no result."""


class Tone(NamedTuple):
    """`status` is in Noah's words, such as Normal. `side` is None unless by earphone or bone."""

    side: Side | None
    kind: Kind
    frequency_hz: float
    level_db: float
    status: str
    unit: str = "HL"
    masked: bool = False
    aided: bool = False
    transducer: str = ""


def side_named(text: str) -> Side | None:
    """The side that ends a name such as AirConductorLeft."""
    sides: dict[str, Side] = {"left": "left", "right": "right", "binaural": "both"}
    return next((side for word, side in sides.items() if text.lower().endswith(word)), None)


def tone_items(tones: Iterable[Tone], deaf: Collection[Ear] = ()) -> Iterator[Item]:
    kept: dict[tuple[Side | None, Kind, float, bool], Tone] = {}
    for tone in tones:
        if reason := _reason_to_leave_out(tone, deaf):
            yield Note(f"Left out: {reason}.")
        elif tone.kind == "discomfort" and (doubt := _doubt(tone)):
            yield Note(f"Discomfort levels {doubt} count only where they lower the ceiling.")
            yield from _doubtful_discomfort(tone)
        else:
            first = kept.setdefault((tone.side, tone.kind, tone.frequency_hz, tone.masked), tone)
            if first is not tone and tone.kind == "discomfort":
                yield Note("Discomfort was measured twice. The lower ceiling holds.")
                yield from _doubtful_discomfort(tone)
            elif first.transducer != tone.transducer:
                yield Note(f"Left out: {_name(tone)} that a second transducer repeats.")
            else:
                yield _point(tone)
    for ear in deaf:
        yield Note(f"The {ear} ear is marked as deaf, and is given no response.")
        tried = {hz for side, kind, hz, _ in kept if (side, kind) == (ear, "air")}
        for hz in PURE_TONE_MEAN_HZ:
            if hz not in tried:
                yield Point(ear, "air", hz, Reading(NO_RESPONSE_DB_HL, responded=False))


def _reason_to_leave_out(tone: Tone, deaf: Collection[Ear]) -> str:
    status, name = tone.status.lower(), _name(tone)
    low_hz, high_hz = FREQUENCY_RANGE_HZ
    if tone.aided:
        return f"aided {KINDS[tone.kind]}s"
    if not low_hz <= tone.frequency_hz <= high_hz:
        return f"a point at {tone.frequency_hz:g} Hz"
    if tone.kind == "discomfort":
        if status == "noresponse":
            return "discomfort that was not reached"
        return "a discomfort level of 0" if tone.level_db == 0 else ""
    if tone.side is None or (tone.side, tone.kind) == ("both", "air"):
        return "free-field or binaural thresholds"
    if tone.unit.upper() != "HL":
        return f"{name} in {quoted(tone.unit)}, not dB HL"
    if tone.side in deaf and status != "noresponse":
        return f"{name}, which the other ear must have heard"
    # An ear that always responds is better than the level, which matters only if that gets gain.
    always_and_normal = status == "alwaysresponse" and tone.level_db <= NORMAL_DB_HL
    if status not in ("normal", "noresponse") and not always_and_normal:
        return f"{name} with the status {quoted(tone.status)}"
    return ""


def _doubt(discomfort: Tone) -> str:
    if discomfort.unit.upper() != "HL":
        return f"in {quoted(discomfort.unit)}, taken as dB SPL at the eardrum,"
    if discomfort.side is None:
        return "that were not measured by earphone"
    if discomfort.status.lower() not in ("normal", "alwaysresponse"):
        return f"with the status {quoted(discomfort.status)}"
    return ""


def _doubtful_discomfort(tone: Tone) -> Iterator[DoubtfulDiscomfort]:
    hz, level = tone.frequency_hz, tone.level_db
    if tone.unit.upper() != "HL":
        # Of the references that pairfit knows, the eardrum gives the lowest hearing level.
        level -= round(float(interpolate(ZERO_HL_DB_SPL, hz) + reference_offset_db("eardrum", hz)))
    lowest, highest = DISCOMFORT_RANGE_DB_HL
    reading = Reading(min(max(level, lowest), highest))
    for ear in EARS:
        if tone.side in (ear, "both", None):
            yield DoubtfulDiscomfort(Point(ear, "discomfort", hz, reading))


def _point(tone: Tone) -> Point | Binaural:
    reading = Reading(tone.level_db, tone.status.lower() != "noresponse", tone.masked)
    if tone.side == "both" or tone.side is None:
        return Binaural(tone.kind, tone.frequency_hz, reading)
    return Point(tone.side, tone.kind, tone.frequency_hz, reading)


def _name(tone: Tone) -> str:
    whose = f"the {tone.side} ear's" if tone.side in EARS else "binaural"
    return f"{whose} {KINDS[tone.kind]}s"
