"""Two sessions of one listener, side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pairfit.charts.chart import role_name
from pairfit.errors import InputError
from pairfit.records.advice.calibration import calibration_kind
from pairfit.records.advice.recommendation import recommended_name, verdict
from pairfit.records.advice.targets import Targets
from pairfit.records.record import SessionRecord
from pairfit.sound.bands import BAND_NAMES, BANDS, SPEECH_LEVELS_DB_SPL
from pairfit.tables.numbers import per_ear
from pairfit.wording import listed

AGREEMENT_DB = 3.0
"""A band agrees if its gains for speech are this close, in both ears and at every speech level."""

_FACTS: dict[str, Callable[[SessionRecord], str]] = {
    "Program": lambda record: record.plan.program,
    "Baseline": lambda record: record.plan.source,
    "Method": lambda record: record.plan.search.kind.title,
    "Pairs": lambda record: str(len(record.trials_of(None))),
    "Levels": calibration_kind,
    "Search and checks": verdict,
    "Setting to use": lambda record: role_name(recommended_name(record)),
}


@dataclass(frozen=True)
class Comparison:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    sentence: str


def compare(one: SessionRecord, other: SessionRecord) -> Comparison:
    """How far apart the two personalised settings are. The earlier session comes first."""
    if one.client != other.client:
        raise InputError("These sessions are of two clients. Choose two sessions of one.")
    both = sorted((one, other), key=lambda record: record.started_at)
    gains_db = np.array([Targets(record, record.personalised).in_bands_db for record in both])
    apart_db = np.abs(gains_db[1] - gains_db[0])
    widest_db = apart_db.max(axis=(0, 1))

    rows = [(name, *map(fact, both), "") for name, fact in _FACTS.items()]
    levels = ", ".join(f"{level:g}" for level in SPEECH_LEVELS_DB_SPL)
    for band, name in enumerate(BAND_NAMES):
        ratios = (per_ear(record.personalised.ratios[:, band], 1) for record in both)
        rows.append((f"Personalised ratio, {name}", *ratios, ""))
    for band, name in enumerate(BAND_NAMES):
        gains = (per_ear(table[..., band], 0) for table in gains_db)
        rows.append((f"Personalised gain at {levels} dB, {name}", *gains, f"{widest_db[band]} dB"))

    finding = (
        f"The personalised settings agree within {AGREEMENT_DB:g} dB in "
        f"{np.sum(widest_db <= AGREEMENT_DB)} of {BANDS} bands. Their gains differ by "
        f"{np.sqrt(np.mean(apart_db**2)):.1f} dB RMS, and by {widest_db.max()} dB at most."
    )
    if not all(record.belief and record.belief.answers for record in both):
        finding = "One of these sessions has no result yet, so they say nothing of repeatability."
    header = ("", *(f"{record.started_at:%Y-%m-%d %H:%M}" for record in both), "Most apart")
    return Comparison(header, tuple(rows), " ".join([finding, *_reservations(*both)]))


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
