"""How a setting differs from the baseline, in one sentence that a client can follow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Self

import numpy as np

from pairfit.records.advice.targets import band_gains_db
from pairfit.records.record import SessionRecord
from pairfit.search.levels import NOTICED_DB
from pairfit.sound.bands import BANDS, LEVEL_NAMES, TONES
from pairfit.sound.fitting import Fitting
from pairfit.units import RIGHT_FIRST, Array, Ear
from pairfit.wording import capitalised, listed, uncapitalised

LEAST_VOLUME_DB = NOTICED_DB[BANDS]
LEAST_TONE_DB = 3.0
"""People notice 3.7 dB over two octaves, or 6.3 dB in one of the two (`NOTICED_DB`)."""
LEAST_SHARE = 0.5
"""A tone or a level is named only if its change is at least this share of the largest."""
MOST_CHANGES = 2
"""For each ear."""

NO_CHANGE = "No change from the baseline."


@dataclass(frozen=True)
class Change:
    """Of one or more tones that change alike."""

    direction: str
    tones: tuple[str, ...]
    levels: tuple[str, ...]
    ears: tuple[Ear, ...]
    peaks: frozenset[str]
    """The levels at which its tones change too much to go unsaid."""
    size_db: float

    @property
    def parts(self) -> tuple[str, ...]:
        """All the tones together are the volume."""
        return ("volume",) if len(self.tones) == len(TONES) else self.tones

    @property
    def is_noticed(self) -> bool:
        return self.size_db >= (LEAST_TONE_DB if self.parts == self.tones else LEAST_VOLUME_DB)

    def joined(self, other: Self) -> Self | None:
        """Both as one, unless that would leave out a level at which either is large."""
        levels = tuple(level for level in self.levels if level in other.levels)
        peaks, size_db = self.peaks | other.peaks, max(self.size_db, other.size_db)
        if self.direction != other.direction or not peaks.issubset(levels):
            return None
        tones = self.tones + other.tones
        return replace(self, tones=tones, levels=levels, peaks=peaks, size_db=size_db)

    def __str__(self) -> str:
        sounds = "" if self.levels == LEVEL_NAMES else f" for {listed(self.levels)} sounds"
        # "Less middle" is no English.
        parts = ["mid-range" if part == "middle" else part for part in self.parts]
        return f"{self.direction} {listed(parts)}{sounds}"


def what_changed(record: SessionRecord) -> str:
    """Of the advice. Like the targets, it counts from before any adjustment of the baseline."""
    plan = record.plan
    if plan.adjusted_from is None:
        return difference(record, plan.prescribed, record.recommended)
    sentence = difference(record, plan.adjusted_from, record.recommended)
    return f"Counting the adjustment by hand: {uncapitalised(sentence)}"


def difference(record: SessionRecord, before: Fitting, after: Fitting) -> str:
    """From the gains that running speech gets, in the record's aided ears."""
    if changes := main_changes(record, before, after):
        return f"{capitalised(_by_ear(changes))}."
    if (changes_db := _changes_db(record, before, after)).any():
        return f"Only fine changes, of up to {np.abs(changes_db).max():g} dB."
    if (before.attack_ms, before.release_ms) != (after.attack_ms, after.release_ms):
        return "The same volume and tone, with another speed of compression."
    return NO_CHANGE if before == after else "Speech gets the same gain as with the baseline."


def main_changes(record: SessionRecord, before: Fitting, after: Fitting) -> list[Change]:
    """The few that a listener would notice: of both ears as one, or else of each in turn."""
    ears, changes_db = _ears(record), _changes_db(record, before, after)
    tones_db = np.stack([changes_db[..., bands].mean(axis=-1) for bands in TONES.values()], axis=1)
    each = [_noticed(ear_db, (ear,)) for ear, ear_db in zip(ears, tones_db, strict=True)]
    if np.ptp(tones_db, axis=0).max() < LEAST_TONE_DB:
        is_shared = np.ptp(np.sign(tones_db), axis=0) == 0
        return _noticed(tones_db.mean(axis=0) * is_shared, ears)
    right, left = each
    if set(map(str, right)) == set(map(str, left)):
        return [replace(change, ears=ears) for change in right]
    return right + left


def _ears(record: SessionRecord) -> tuple[Ear, ...]:
    return tuple(ear for ear in RIGHT_FIRST if ear in record.plan.aided_ears)


def _changes_db(record: SessionRecord, before: Fitting, after: Fitting) -> Array:
    """Shaped (aided ear, level, band)."""
    before_db, after_db = band_gains_db(record, {"before": before, "after": after}).values()
    return (after_db - before_db)[[RIGHT_FIRST[ear] for ear in _ears(record)]].astype(float)


def _noticed(tones_db: Array, ears: tuple[Ear, ...]) -> list[Change]:
    """From changes shaped (tone, level), the largest first."""
    changes: list[Change] = []
    for change in _of_each_tone(tones_db, ears):
        for at, earlier in enumerate(changes):
            if joined := earlier.joined(change):
                changes[at] = joined
                break
        else:
            changes.append(change)
    noticed = (change for change in changes if change.is_noticed)
    return sorted(noticed, key=lambda change: -change.size_db)[:MOST_CHANGES]


def _of_each_tone(tones_db: Array, ears: tuple[Ear, ...]) -> Iterator[Change]:
    least_db = max(LEAST_SHARE * np.abs(tones_db).max(), LEAST_VOLUME_DB)
    for direction, sign in (("less", -1), ("more", 1)):
        for tone, sizes_db in zip(TONES, sign * tones_db, strict=True):
            if (size_db := sizes_db.max()) >= least_db:
                levels = tuple(compress(LEVEL_NAMES, sizes_db >= LEAST_SHARE * size_db))
                large_db = min(size_db, max(least_db, LEAST_TONE_DB))
                peaks = frozenset(compress(LEVEL_NAMES, sizes_db >= large_db))
                yield Change(direction, (tone,), levels, ears, peaks, size_db)


def _by_ear(changes: list[Change]) -> str:
    clauses = []
    for ears, own in groupby(changes, lambda change: change.ears):
        place = f"in the {ears[0]} ear, " if len(ears) == 1 else ""
        # Last, a change at all levels would seem to share the other's levels.
        in_order = sorted(own, key=lambda change: change.levels != LEVEL_NAMES)
        clauses.append(place + ", and ".join(map(str, in_order)))
    return "; ".join(clauses)
