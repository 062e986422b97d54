"""What a search would come to for this client on this device, found before its first pair."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pairfit.errors import InputError
from pairfit.playback.calibration import Calibration
from pairfit.prescribing.cautions import Caution, find_cautions
from pairfit.protocols.protocol import QUICK
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.search.levels import NOTICED_DB, limited_gains_db, playing_levels_db_spl
from pairfit.search.limits import Limits
from pairfit.search.spaces import space_of
from pairfit.search.spaces.settings import gains_db
from pairfit.session.planning.headroom import (
    as_it_would_play,
    headroom_warning,
)
from pairfit.session.procedure import search_of

Remedy = Literal["quick fitting", "louder device", "lower baseline"]


@dataclass(frozen=True)
class Outlook:
    can_start: bool
    levels_db_spl: tuple[float, float] | None = None
    """Those at which pairs would play, if they are not the ones asked for."""
    caution: str = ""
    remedy: Remedy | None = None


def outlook(plan: Plan, calibration: Calibration | None) -> Outlook:
    """Where ratios alone would give nothing to hear, it points to the search that varies gain."""
    found = _outlook(plan, calibration)
    if plan.search.kind.varies_gain:
        return found
    if not found.caution and widest_difference_db(plan, calibration) >= min(NOTICED_DB.values()):
        return found
    quick = _outlook(QUICK.conditions[0].applied_to(plan), calibration)
    if not quick.can_start or (quick.caution and found.can_start):
        return found
    caution = (
        "Compression ratios alone give this client too little to compare. "
        f"{QUICK.name} also adjusts the gains."
    )
    return Outlook(found.can_start, None, caution, "quick fitting")


def asymmetry(plan: Plan) -> Caution | None:
    """Of a search that changes unequal ears together. A study or a list is left as it is."""
    is_fixed = plan.search.candidates or (plan.protocol and plan.protocol.is_study)
    for caution in find_cautions(plan.audiogram, None, plan.aided_ears, plan.ear_by_ear):
        if caution.remedy == "ear by ear":
            return Caution(caution.text) if is_fixed else caution
    return None


def widest_difference_db(plan: Plan, calibration: Calibration | None) -> float:
    """Between any two of its settings, in any band, as they would play."""
    plan = as_it_would_play(plan, calibration)
    limits = Limits(space_of(plan.prescribed, plan.search))
    settings, level_db_spl = limits.space.survey[limits.audible_survey], limits.levels_db_spl[-1]
    played_db = limited_gains_db(gains_db(settings, level_db_spl), level_db_spl, plan.search)
    return float(np.ptp(played_db, axis=0).max()) if len(settings) else 0.0


def _outlook(asked: Plan, calibration: Calibration | None) -> Outlook:
    obstacle = ""
    try:
        plan = as_it_would_play(asked, calibration)
        warning = headroom_warning(plan, calibration)
    except InputError as error:  # Too few of a list are inside the aid's limits.
        return Outlook(False, caution=str(error))
    try:
        search_of(SessionRecord("anyone", plan)).next_pair()
    except InputError as error:
        obstacle = str(error)
    if warning:
        remedy: Remedy = "louder device" if warning.by_device else "lower baseline"
        return Outlook(not obstacle, None, warning.message, remedy)
    levels = playing_levels_db_spl(plan.prescribed, plan.search)
    playing = float(levels[0]), float(levels[-1])
    is_lowered = playing != asked.search.level_range_db_spl
    return Outlook(not obstacle, playing if is_lowered else None, obstacle)
