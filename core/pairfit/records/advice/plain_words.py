"""How a setting differs from the baseline, in one sentence that a client can follow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pairfit.records.advice.targets import band_gains_db
from pairfit.records.record import SessionRecord
from pairfit.search.levels import NOTICED_DB
from pairfit.sound.bands import BANDS
from pairfit.sound.fitting import Fitting
from pairfit.units import RIGHT_FIRST, Array, Ear

TONES = {"bass": [0, 1], "middle": [2], "treble": [3, 4]}
"""The bands of each: under 1 kHz, from 1 to 2 kHz, and above."""
LEVELS = ("soft", "average", "loud")

LEAST_VOLUME_DB = NOTICED_DB[BANDS]
LEAST_TONE_DB = 3.0
"""People notice 3.7 dB over two octaves, or 6.3 dB in one of the two (`NOTICED_DB`)."""
LEAST_SHARE = 0.5
"""A change is named only if it is at least this share of the largest."""
MOST_CHANGES = 3

NO_CHANGE = "No change from the baseline."


@dataclass(frozen=True)
class Change:
    direction: str
    parts: tuple[str, ...]
    levels: tuple[str, ...]
    ears: tuple[Ear, ...]
    size_db: float

    def __str__(self) -> str:
        sounds = "" if self.levels == LEVELS else f" for {listed(self.levels)} sounds"
        return f"{self.direction} {listed(self.parts)}{sounds}"


def what_changed(record: SessionRecord) -> str:
    """Of the advice. Like the targets, it counts from before any adjustment of the baseline."""
    plan = record.plan
    if plan.adjusted_from is None:
        return difference(record, plan.prescribed, record.recommended)
    sentence = difference(record, plan.adjusted_from, record.recommended)
    return f"{sentence.removesuffix('.')}, counting the adjustment by hand."


def difference(record: SessionRecord, before: Fitting, after: Fitting) -> str:
    """From the gains that running speech gets, in the record's aided ears."""
    if changes := main_changes(record, before, after):
        sentence = _by_ear(changes)
        return f"{sentence[0].upper()}{sentence[1:]}."
    if (changes_db := _changes_db(record, before, after)).any():
        return f"Only fine changes, of up to {np.abs(changes_db).max():g} dB."
    if (before.attack_ms, before.release_ms) != (after.attack_ms, after.release_ms):
        return "The same volume and tone, with another speed of compression."
    return NO_CHANGE if before == after else "Speech gets the same gain as with the baseline."


def main_changes(record: SessionRecord, before: Fitting, after: Fitting) -> list[Change]:
    """The few that a listener would notice, the largest first."""
    return _largest(list(_noticed(_changes_db(record, before, after), _ears(record))))


def _ears(record: SessionRecord) -> list[Ear]:
    return [ear for ear in RIGHT_FIRST if ear in record.plan.aided_ears]


def _changes_db(record: SessionRecord, before: Fitting, after: Fitting) -> Array:
    before_db, after_db = band_gains_db(record, {"before": before, "after": after}).values()
    return (after_db - before_db)[[RIGHT_FIRST[ear] for ear in _ears(record)]].astype(float)


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def _noticed(changes_db: Array, ears: list[Ear]) -> Iterator[Change]:
    """`changes_db` is shaped (ear, level, band)."""
    for direction, sign in (("less", -1), ("more", 1)):
        sizes_db = sign * changes_db
        tones_db = {tone: sizes_db[..., bands].mean(axis=-1) for tone, bands in TONES.items()}
        mean_db = sizes_db.mean(axis=-1)
        is_even = np.min(list(tones_db.values()), axis=0) >= LEAST_SHARE * mean_db
        is_volume = is_even & (mean_db >= LEAST_VOLUME_DB)
        yield from _where(direction, "volume", mean_db * is_volume, ears, LEAST_VOLUME_DB)
        for tone, tone_db in tones_db.items():
            is_its_own = ~is_volume | (tone_db - mean_db >= LEAST_TONE_DB)
            yield from _where(direction, tone, tone_db * is_its_own, ears, LEAST_TONE_DB)


def _where(
    direction: str, part: str, sizes_db: Array, ears: list[Ear], least_db: float
) -> Iterator[Change]:
    """One change for all these ears if they share it, or else one for each ear that has it."""
    if (largest_db := sizes_db.max()) < least_db:
        return
    is_shared = (sizes_db >= LEAST_SHARE * largest_db).all(axis=0)
    if is_shared[sizes_db.max(axis=0).argmax()]:
        levels = tuple(level for level, shared in zip(LEVELS, is_shared, strict=True) if shared)
        yield Change(direction, (part,), levels, tuple(ears), largest_db)
    else:
        for at, ear in enumerate(ears):
            yield from _where(direction, part, sizes_db[[at]], [ear], least_db)


def _largest(changes: list[Change]) -> list[Change]:
    """The largest first. Tones that change alike are said together."""
    least_db = LEAST_SHARE * max((change.size_db for change in changes), default=0)
    joined: dict[object, Change] = {}
    for change in (each for each in changes if each.size_db >= least_db):
        key = change.direction, change.levels, change.ears, change.parts[0] in TONES
        if alike := joined.get(key):
            size_db = max(alike.size_db, change.size_db)
            joined[key] = replace(alike, parts=alike.parts + change.parts, size_db=size_db)
        else:
            joined[key] = change
    return sorted(joined.values(), key=lambda change: -change.size_db)[:MOST_CHANGES]


def _by_ear(changes: list[Change]) -> str:
    both = tuple(RIGHT_FIRST)
    places = {both: "in both ears"} | {(ear,): f"in the {ear} ear" for ear in both}
    clauses = {
        place: ", and ".join(filter(None, [", ".join(own[:-1]), own[-1]]))
        for ears, place in places.items()
        if (own := [str(change) for change in changes if change.ears == ears])
    }
    if list(clauses) == [places[both]]:
        return clauses[places[both]]
    return "; ".join(f"{place}, {clause}" for place, clause in clauses.items())
