"""The most that the client's own aid should put out."""

from typing import TYPE_CHECKING

import numpy as np

from pairfit.loudness.reports import Press, replaced_by
from pairfit.loudness.rule import MARGIN_DB
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL
from pairfit.units import RIGHT_FIRST, Array, Ear

if TYPE_CHECKING:
    from pairfit.records.plan import Plan
    from pairfit.records.record import SessionRecord

NEEDS_MEASURING = "A sound was too loud, so the aid's output limit needs measuring."
NEEDS_CALIBRATING = (
    "Discomfort was measured uncalibrated, so the aid's output limit needs measuring on a "
    "calibrated device."
)


def unmeasured(record: "SessionRecord") -> list[Press]:
    """The presses, of this visit or another, since which discomfort has not been measured."""
    presses = [*record.too_loud, *(p for p in record.ended_presses if p.ending == "lapsed")]
    replaced = replaced_by(record.plan.discomfort, presses, record.plan.aided_ears)
    return [press for press in presses if press not in replaced]


def needs_measuring(record: "SessionRecord") -> bool:
    """Whether pairfit has no output limit to give for a worn aid."""
    return output_sentence(record) in (NEEDS_MEASURING, NEEDS_CALIBRATING)


def output_limit_db_spl(record: "SessionRecord") -> tuple[float, float]:
    """For open aids and files: the ceiling, kept under any press until discomfort is measured."""
    under_presses = [_reported_db_spl(press) - MARGIN_DB for press in unmeasured(record)]
    lowest_db_spl = np.min([np.array(record.plan.ceiling_db_spl), *under_presses], axis=0)
    left, right = np.maximum(lowest_db_spl, CEILING_RANGE_DB_SPL[0]).tolist()
    return left, right


def output_sentence(record: "SessionRecord") -> str:
    """What the listener's reports of loudness mean for their aid, if they made any."""
    plan = record.plan
    if unmeasured(record):
        return NEEDS_MEASURING
    if not (plan.discomfort or plan.newer_ceiling_db_spl):
        return ""
    if not all(each.is_calibrated for each in {d.ear: d for d in plan.discomfort}.values()):
        return NEEDS_CALIBRATING
    limits = " and ".join(
        f"{'' if _is_measured(plan, ear) else 'an estimated '}"
        f"{plan.ceiling_db_spl[at]:.0f} dB SPL in the {ear} ear"
        for ear, at in RIGHT_FIRST.items()
        if ear in plan.aided_ears
    )
    return (
        f"Discomfort was measured: limit the aid's output to {limits} (free field). The targets "
        "give this at the eardrum and in the coupler."
    )


def _is_measured(plan: "Plan", ear: Ear) -> bool:
    is_guided = any(each.ear == ear for each in plan.discomfort)
    return bool(
        is_guided or plan.audiogram.discomfort[ear] or plan.is_capped_by_another_audiogram(ear)
    )


def _reported_db_spl(press: Press) -> Array:
    if press.loudness is None:
        return press.fitting.output_db_spl(press.level_db_spl)
    return np.where(press.loudness.reached_ears, press.loudness.at_ears.loudest_second_db, np.inf)
