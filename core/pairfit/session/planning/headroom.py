"""The levels that fit under the ceiling and the device's limit, so that no pair is flattened."""

from dataclasses import dataclass, replace

import numpy as np

from pairfit.playback.calibration import Calibration
from pairfit.records.plan import Plan
from pairfit.search.levels import highest_level_db_spl
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL

USEFUL_EXCESS_DB = 3.0
"""Nearer the compression threshold than this, ratios change the gain by under 2 dB."""
SOFTEST_USEFUL_DB_SPL = 45.0
"""5 dB under soft speech. A choice made lower would say little about conversation."""


@dataclass(frozen=True)
class HeadroomWarning:
    message: str
    levels_db_spl: tuple[float, float] | None
    """Levels that fit, if any are of use."""
    by_device: bool
    """Whether a louder device would help."""


def within_limits(plan: Plan, calibration: Calibration | None) -> Plan:
    """The plan, with its search told where the limiter will act on this device."""
    ceiling = plan.ceiling_on(calibration)
    left, right = calibration.limit_db_spl(ceiling) if calibration else ceiling
    least = CEILING_RANGE_DB_SPL[0]
    search = replace(plan.search, ceiling_db_spl=(max(left, least), max(right, least)))
    return replace(plan, search=search)


def at_levels_that_fit(plan: Plan, calibration: Calibration | None) -> Plan:
    """The plan, lowered if even its lowest level would be flattened and a useful one would not."""
    found = headroom_warning(plan, calibration)
    if found is None or found.levels_db_spl is None:
        return plan
    return replace(plan, search=replace(plan.search, levels_db_spl=found.levels_db_spl))


def as_it_would_play(plan: Plan, calibration: Calibration | None) -> Plan:
    return within_limits(at_levels_that_fit(plan, calibration), calibration)


def headroom_warning(plan: Plan, calibration: Calibration | None) -> HeadroomWarning | None:
    """There is none where a useful part of the plan's range fits, as the search keeps to that."""
    search = within_limits(plan, calibration).search
    low, high = search.level_range_db_spl
    fits = highest_level_db_spl(plan.prescribed, search)
    useful = SOFTEST_USEFUL_DB_SPL
    if not search.kind.varies_gain:
        useful = float(np.min(plan.prescribed.threshold_db_spl)) + USEFUL_EXCESS_DB
    if fits >= min(max(low, useful), high):
        return None
    by_device = fits < highest_level_db_spl(plan.prescribed, within_limits(plan, None).search)
    cause = "this device's greatest level" if by_device else "this client's ceiling"
    message = f"Speech above {fits:g} dB SPL would reach {cause}, so settings would sound alike."
    return HeadroomWarning(message, (fits, fits) if fits >= useful else None, by_device)
