"""Two sessions of one listener, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pairfit.errors import InputError
from pairfit.records.advice.calibration import calibration_kind
from pairfit.records.advice.sentences import headline
from pairfit.records.advice.target_tables import both_ears
from pairfit.records.advice.targets import Targets, WholeDb
from pairfit.records.record import SessionRecord
from pairfit.sound.bands import BANDS
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, Ear
from pairfit.wording import counted, listed

AGREEMENT_DB = 3.0
"""A band agrees if its gains for speech are this close, in both ears and at every speech level."""


@dataclass(frozen=True)
class Side:
    """One session, with the setting that its results advise."""

    title: str
    advice: str
    facts: str
    rows: dict[Ear, dict[str, list[str]]]
    """Of each aided ear, as the results show them."""


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Side, ...]
    apart: dict[Ear, list[tuple[int, int]]]
    """The row and band of each gain on which the two do not agree."""
    sentence: str


def compare(one: SessionRecord, other: SessionRecord) -> Comparison:
    """How far apart the two advised settings are. The earlier session comes first."""
    if one.client != other.client:
        raise InputError("These sessions are of two clients. Choose two sessions of one.")
    both = sorted((one, other), key=lambda record: record.started_at)
    advised = [record.recommended for record in both]
    personalised = [record.personalised for record in both]
    apart_db = _apart_db(both, advised)
    all_db = np.array(list(apart_db.values()))
    findings = [
        f"The advised settings {_agreement(apart_db)}. Their gains differ by "
        f"{np.sqrt(np.mean(all_db**2)):.1f} dB RMS, and by {all_db.max()} dB at most."
    ]
    if not all(record.belief and record.belief.answers for record in both):
        findings = [
            "One of these sessions has no result yet, so they say nothing of repeatability."
        ]
    elif advised != personalised:  # Only these tell whether the client answers alike.
        findings.append(f"The searches' own results {_agreement(_apart_db(both, personalised))}.")
    apart = {
        ear: [(level, band) for level, band in np.argwhere(each_db > AGREEMENT_DB).tolist()]
        for ear, each_db in apart_db.items()
    }
    return Comparison(tuple(map(_side, both)), apart, " ".join([*findings, *_reservations(*both)]))


def _side(record: SessionRecord) -> Side:
    plan, advised = record.plan, record.recommended
    return Side(
        f"{record.started_at:%Y-%m-%d %H:%M}, {plan.program}",
        headline(record),
        f"Baseline: {plan.source}. Method: {plan.search.kind.title}, "
        f"{counted(len(record.trials_of(None)), 'pair')}. Levels: {calibration_kind(record)}.",
        {ear: view.rows for ear, view in both_ears(record, advised, advised).items()},
    )


def _apart_db(both: Sequence[SessionRecord], fittings: Sequence[Fitting]) -> dict[Ear, WholeDb]:
    """By level and band, in each ear that either session aids."""
    earlier_db, later_db = (each.in_bands_db for each in map(Targets, both, fittings))
    return {
        ear: np.abs(later_db[at] - earlier_db[at])
        for at, ear in enumerate(EARS)
        if any(ear in record.plan.aided_ears for record in both)
    }


def _agreement(apart_db: dict[Ear, WholeDb]) -> str:
    widest_db = np.max(list(apart_db.values()), axis=(0, 1))
    return (
        f"agree within {AGREEMENT_DB:g} dB in {np.sum(widest_db <= AGREEMENT_DB)} of {BANDS} bands"
    )


def _reservations(one: SessionRecord, other: SessionRecord) -> list[str]:
    found = []
    if not (one.has_preference and other.has_preference):
        which = "one session" if one.has_preference != other.has_preference else "both sessions"
        found.append(f"In {which} the answers could be chance, and so could agreement or its lack.")
    conditions = {
        "audiogram": one.plan.audiogram != other.plan.audiogram,
        "baseline": one.plan.prescribed != other.plan.prescribed,
        "sound": one.plan.scene != other.plan.scene,
        "settings compared": one.plan.search.space != other.plan.search.space,
    }
    if changed := [name for name, differs in conditions.items() if differs]:
        found.append(f"This was no exact repeat: they differ in {listed(changed)}.")
    if one.simulated or other.simulated:
        found.append("A simulated listener gave answers here.")
    return found
