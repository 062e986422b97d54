"""The targets that a clinician matches on a real-ear system, and the changes that reach them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pairfit.errors import require_range
from pairfit.records.advice.sentences import advice, warnings
from pairfit.records.advice.target_tables import BASIS, NOTES, TargetTables, target_tables
from pairfit.records.record import SessionRecord
from pairfit.sound.bands import BAND_NAMES
from pairfit.sound.fitting import RATIO_RANGE
from pairfit.tables.writing import Cell, tab_separated


@dataclass(frozen=True)
class AssumedAid:
    """What a session with no limits is checked against. The defaults flag too much, not too little.

    A session that names its aid is already inside it.
    """

    open_fit: bool = True
    """An open dome or a vent, which lets sound past the aid."""
    max_ratio: float = 3.0

    def __post_init__(self) -> None:
        require_range("The aid's highest ratio", self.max_ratio, *RATIO_RANGE)


ASSUMED_AID = AssumedAid()


@dataclass(frozen=True)
class Handover(TargetTables):
    heading: tuple[str, ...]
    """Whose it is, their baseline and their aid."""
    advice: tuple[str, ...]
    """With any cautions."""
    flags: tuple[str, ...]

    @property
    def page(self) -> list[tuple[Cell, ...]]:
        """The whole sheet."""
        opening = zip((*self.heading, *self.advice))
        page: list[tuple[Cell, ...]] = [*opening, *self.changes.page, *zip(self.flags)]
        for kind, grid in self.targets.items():
            page += [(), *grid.page, *([(NOTES[kind],)] if kind in NOTES else [])]
        page.append((BASIS,))
        return [*page, (), *self.miss.page, (self.miss_sentence,)] if self.miss else page

    @property
    def text(self) -> str:
        """For the clipboard."""
        return tab_separated(self.page)


def handover_of(record: SessionRecord, aid: AssumedAid = ASSUMED_AID) -> Handover:
    plan = record.plan
    heading = (
        f"Client {record.client}: {plan.program}, {record.started_at.date()}",
        f"Baseline: {plan.source}",
        *([f"Aid: {record.aid_model}"] if record.aid_model else []),
    )
    return Handover(
        **vars(target_tables(record)),
        heading=heading,
        advice=(advice(record), *warnings(record)),
        flags=aid_flags(record, aid),
    )


def aid_flags(record: SessionRecord, aid: AssumedAid) -> tuple[str, ...]:
    """What the assumed aid could not deliver."""
    if record.plan.aid:
        return ()
    flags, fitting = [], record.recommended
    lowest_db = np.rint(fitting.gain_table().min(axis=1))
    if aid.open_fit and lowest_db.min() < 0:
        flags.append(
            f"Gain falls below 0 dB, to −{-lowest_db.min():.0f} dB ({_places(lowest_db < 0)}). An "
            "open or vented fitting cannot deliver that, because sound passes the aid."
        )
    ratios = fitting.ratios.round(1)
    if ratios.max() > aid.max_ratio:
        flags.append(
            f"Ratios reach {ratios.max():g}:1, above the assumed limit of {aid.max_ratio:g}:1 "
            f"({_places(ratios > aid.max_ratio)}). The aid cannot match both soft and loud speech."
        )
    return tuple(flags)


def _places(marked: NDArray[np.bool_]) -> str:
    """The ears and bands of a table shaped (ear, band)."""
    left, right = (", ".join(np.compress(bands, BAND_NAMES)) for bands in marked)
    ears = {"both ears": left} if left == right else {"right ear": right, "left ear": left}
    return "; ".join(f"{ear}: {bands}" for ear, bands in ears.items() if bands)
