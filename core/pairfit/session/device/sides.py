"""The left and right check: it catches swapped sides, and a link that has turned mono.

It comes before the level check, and its sound suits either ear, because on a swapped link the
better ear would get the poorer ear's gain.
"""

from typing import Literal

from pairfit.hearing.audiogram import PURE_TONE_MEAN_HZ
from pairfit.playback.routes import RouteName
from pairfit.records.plan import Plan
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, Ear

Where = Ear | Literal["both", "nothing"]
POORER_DB = 15
"""An ear this much poorer may not hear a sound that suits the other."""


def sides_to_check(plan: Plan, route: RouteName) -> tuple[Ear, ...]:
    """An ear that should hear it comes first. Otherwise the listener cannot know the order."""
    hearing = [ear for ear in EARS if not may_hear_nothing(plan, route, ear)]
    first = hearing[plan.search.seed % len(hearing)]
    return first, EARS[1 - EARS.index(first)]


def may_hear_nothing(plan: Plan, route: RouteName, ear: Ear) -> bool:
    losses_db, ears = _losses_db(plan), _ears_to_suit(plan, route)
    return ear not in ears or losses_db[ear] >= min(losses_db[each] for each in ears) + POORER_DB


def for_either_ear(plan: Plan, route: RouteName) -> Fitting:
    """Linear, with the least gain for average speech that either has in each band."""
    ears = [EARS.index(ear) for ear in _ears_to_suit(plan, route)]
    gains_db = plan.prescribed.gain_table(AVERAGE_SPEECH_DB_SPL)[ears, 0]
    return Fitting(gains_db.min(axis=0), 1)


def _ears_to_suit(plan: Plan, route: RouteName) -> tuple[Ear, ...]:
    """Phones also reach an unaided ear, which must not get the gain of a poorer one."""
    losses_db = _losses_db(plan)
    aided_db = min(losses_db[ear] for ear in plan.aided_ears)
    is_better = min(losses_db.values()) < aided_db
    return EARS if is_better and route != "aids" else plan.aided_ears


def _losses_db(plan: Plan) -> dict[Ear, float]:
    means_db = plan.audiogram.thresholds_db_hl(PURE_TONE_MEAN_HZ).mean(1)
    return dict(zip(EARS, means_db.tolist(), strict=True))


def fault(played: Ear, heard: Where) -> str | None:
    if heard == "both":
        return (
            "A sound for one ear reached both, so the link is mono. Close anything that uses the "
            "microphone, turn off this computer's mono audio, and play it again."
        )
    if heard not in (played, "nothing"):
        return (
            f"A sound for the {played} ear reached the {heard}. The sides are swapped, or the link "
            "is mono. Put that right, and play it again."
        )
    return None
