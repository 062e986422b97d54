"""The clinician's own changes to a setting, step by step, inside what the aid can deliver."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from pairfit.errors import InputError
from pairfit.hearing.aid import Aid, joining_ratios, loud_gains_db
from pairfit.records.plan import Plan
from pairfit.sound.bands import BANDS, TONES
from pairfit.sound.fitting import GAIN_RANGE_DB, RATIO_RANGE, UNAIDED, Fitting
from pairfit.units import EARS, Ear

Sounds = Literal["all", "soft", "loud"]

STEP_DB = 2.0
ALL_BANDS = tuple(range(BANDS))
BY_HAND = ", adjusted by hand"
_NO_CHANGE_DB = 0.01


@dataclass(frozen=True)
class Control:
    """What one pair of buttons turns up and down."""

    bands: tuple[int, ...] = ALL_BANDS
    sounds: Sounds = "all"


OVERALL = Control()
CONTROLS = {
    "Overall gain": OVERALL,
    "Bass": Control(bands=TONES["bass"]),
    "Treble": Control(bands=TONES["treble"]),
    "Soft sounds": Control(sounds="soft"),
    "Loud sounds": Control(sounds="loud"),
}


@dataclass(frozen=True)
class Tuning:
    """A setting, and those that led to it."""

    settings: tuple[Fitting, ...]
    aid: Aid | None = None

    @classmethod
    def of(cls, fitting: Fitting, plan: Plan) -> Self:
        return cls((fitting,), plan.search.aid)

    @property
    def fitting(self) -> Fitting:
        return self.settings[-1]

    @property
    def can_undo(self) -> bool:
        return len(self.settings) > 1

    def switched_to(self, fitting: Fitting) -> Self:
        """Go on from another setting. Undo still leads back to this one."""
        if fitting == UNAIDED and self.fitting != UNAIDED:
            raise InputError("Choose the baseline or another setting to adjust.")
        return (
            self if fitting == self.fitting else replace(self, settings=(*self.settings, fitting))
        )

    def undone(self) -> Self:
        return replace(self, settings=self.settings[:-1] or self.settings)

    def turned(self, control: Control, change_db: float, ears: tuple[Ear, ...] = EARS) -> Self:
        """Each band goes as far as it can. If none can move, that is an error."""
        fitting = _turned(self.fitting, self.aid, control, change_db, ears)
        if np.abs(fitting.gain_table() - self.fitting.gain_table()).max() < _NO_CHANGE_DB:
            raise InputError(_why_stuck(control, change_db))
        return replace(self, settings=(*self.settings, fitting))


def with_baseline(plan: Plan, fitting: Fitting) -> Plan:
    """The plan, starting from a baseline that was adjusted by hand."""
    original, source = plan.unadjusted, plan.source.removesuffix(BY_HAND)
    if fitting == original:
        return replace(plan, prescribed=original, source=source, adjusted_from=None)
    # It is what the client found comfortable, so no method may refit it.
    kept = replace(plan, source=source + BY_HAND, free_threshold=False)
    return replace(kept, prescribed=fitting, adjusted_from=original)


def floor_caution(plan: Plan, fitting: Fitting) -> str | None:
    if plan.is_audible(fitting):
        return None
    return "This leaves too little speech audible. You can keep it, and the report will say so."


def _turned(
    fitting: Fitting, aid: Aid | None, control: Control, change_db: float, ears: tuple[Ear, ...]
) -> Fitting:
    soft_db, ratios, knees = fitting.soft_gains_db, fitting.ratios, fitting.threshold_db_spl
    least_db, most_db = (aid.least_gains_db, aid.most_gains_db) if aid else GAIN_RANGE_DB
    loud_db = loud_gains_db(soft_db, ratios, knees)
    most_ratios = aid.most_ratios if aid else np.full_like(ratios, RATIO_RANGE[1])
    # One end of the curve stops where it would take the ratio under 1, or past its limit.
    most_fall_db = soft_db - loud_gains_db(soft_db, most_ratios, knees)
    if control.sounds == "all":
        soft_db = soft_db + change_db
    elif control.sounds == "soft":
        soft_db = (soft_db + change_db).clip(loud_db, loud_db + most_fall_db).clip(None, most_db)
        ratios = joining_ratios(soft_db, loud_db, knees)
    else:
        loud_db = (loud_db + change_db).clip(soft_db - most_fall_db, soft_db)
        ratios = joining_ratios(soft_db, loud_db, knees)
    if aid:
        soft_db, ratios = aid.limited(soft_db, ratios, knees)
    moves = np.outer(np.isin(EARS, ears), np.isin(ALL_BANDS, control.bands))
    return fitting.changed(
        soft_gains_db=np.where(moves, soft_db.clip(least_db, most_db), fitting.soft_gains_db),
        ratios=np.where(moves, ratios, fitting.ratios),
    )


def _why_stuck(control: Control, change_db: float) -> str:
    if control.sounds != "all" and (control.sounds == "soft") == (change_db < 0):
        return "There is no compression left to take away. Change the overall gain instead."
    if change_db < 0 and control.sounds == "all":
        return "This gain is as low as it can go: the aid cannot cut sound that leaks past it."
    return "This is as far as the aid can go."
