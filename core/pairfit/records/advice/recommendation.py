"""Which setting to use: the personalised one, or the baseline."""

from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from pairfit.records.advice.too_loud import bearable, binding_presses
from pairfit.search.belief import Advice
from pairfit.search.inference.verdict import LEAST_WIN_SHARE
from pairfit.search.pairs import Answer, Pair, TooLoud
from pairfit.search.plan import SearchPlan
from pairfit.search.start import resume_search
from pairfit.sound.fitting import Fitting
from pairfit.units import EARS, RIGHT_FIRST

if TYPE_CHECKING:
    from pairfit.records.record import SessionRecord
    from pairfit.records.trials import Task

Verdict = Literal["change, confirmed blind", "change, likely", "keep the baseline"]
CONFIRMED: Verdict = "change, confirmed blind"
LIKELY: Verdict = "change, likely"
KEEP: Verdict = "keep the baseline"
BY_HAND = "adjusted by hand"


def verdict(record: "SessionRecord") -> Verdict:
    """The blind check outranks the search, and any check that the baseline won outranks both."""
    check = record.preference
    if record.personalised == record.plan.prescribed or lost_checks(record):
        return KEEP
    if check and check.winner == "personalised":
        return CONFIRMED
    is_refuted = check is not None and check.personalised <= check.prescribed
    is_likely = search_advice(record).reason == "change is likely better"
    return LIKELY if is_likely and not is_refuted else KEEP


def is_promising(record: "SessionRecord") -> bool:
    """Whether the personalised setting leads by enough, and no check has gone against it."""
    return search_advice(record).win_share >= LEAST_WIN_SHARE and not lost_checks(record)


def chosen(record: "SessionRecord") -> Fitting:
    """The setting that the verdict names."""
    return record.plan.prescribed if verdict(record) == KEEP else record.personalised


def recommended(record: "SessionRecord") -> Fitting:
    return record.by_hand or bearable(record, chosen(record))


def recommended_name(record: "SessionRecord") -> str:
    is_kept = verdict(record) == KEEP
    if is_turned_down(record):
        return "turned down"
    if record.by_hand or (is_kept and record.plan.adjusted_from):
        return BY_HAND
    return "prescribed" if is_kept else "personalised"


def is_turned_down(record: "SessionRecord") -> bool:
    """Whether the chosen setting gets less gain, since it was too loud."""
    return recommended(record) != (record.by_hand or chosen(record))


def search_advice(record: "SessionRecord") -> Advice:
    """The search's own, before any check."""
    belief, plan = record.belief, record.plan
    if belief is None or not belief.answers:
        return Advice(plan.prescribed, 0.5, "keep the baseline")
    if belief.advice:
        return belief.advice
    presses = binding_presses(record)
    return _judged(plan.prescribed, plan.search, tuple(record.history), presses, belief.best)


@lru_cache(maxsize=256)
def _judged(
    baseline: Fitting,
    plan: SearchPlan,
    history: tuple[tuple[Pair, Answer], ...],
    too_loud: tuple[TooLoud, ...],
    personalised: Fitting,
) -> Advice:
    """Format version 1 stored no advice, so its personalised setting is judged by its answers."""
    return resume_search(baseline, plan, history, too_loud).advice(personalised)


def has_preference(record: "SessionRecord") -> bool:
    """Whether the search rules out guessing, or its evidence is enough to advise a change."""
    if record.belief and record.belief.has_preference:
        return True
    is_preferred = (check := record.preference) is not None and check.winner == "personalised"
    return is_preferred or verdict(record) != KEEP


def lost_checks(record: "SessionRecord") -> "list[Task]":
    """The checks in which the baseline was significantly better."""
    return [task for task, outcome in record.outcomes.items() if outcome.winner == "prescribed"]


def settings(record: "SessionRecord") -> dict[str, Fitting]:
    """The two that the advice chooses between, by name."""
    return {"prescribed": record.plan.prescribed, "personalised": record.personalised}


def shown(record: "SessionRecord") -> dict[str, Fitting]:
    """The two that results compare. An adjusted setting takes the personalised one's place."""
    if record.by_hand or is_turned_down(record):
        return {"prescribed": record.plan.prescribed, "adjusted": recommended(record)}
    return settings(record)


def ears_to_show(record: "SessionRecord") -> dict[str, int]:
    """Each aided ear's index by its title. One stands for both if nothing differs."""
    audiogram = record.plan.audiogram
    curves = audiogram.air, audiogram.no_response, audiogram.discomfort
    tables = (fitting.gain_table() for fitting in shown(record).values())
    hear_alike = all(curve["left"] == curve["right"] for curve in curves)
    aided_ears = record.plan.aided_ears
    if aided_ears == EARS and hear_alike and all((left == right).all() for left, right in tables):
        return {"Both ears": 0}
    return {f"{ear.title()} ear": index for ear, index in RIGHT_FIRST.items() if ear in aided_ears}
