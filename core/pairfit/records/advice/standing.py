"""Where a search stands: how its leading setting compares with the baseline, and how surely."""

from dataclasses import dataclass
from math import ceil, floor

from pairfit.records.advice.plain_words import difference
from pairfit.records.advice.recommendation import (
    KEEP,
    is_promising,
    lost_checks,
    search_advice,
    verdict,
)
from pairfit.records.advice.sentences import PAIRS, expected_wins, why_keep
from pairfit.records.advice.too_loud import bearable
from pairfit.records.record import SessionRecord
from pairfit.sound.fitting import Fitting
from pairfit.wording import uncapitalised

MOST_LISTED = 5
EVEN_SHARE = 0.5


@dataclass(frozen=True)
class Wins:
    """Of `PAIRS` blind pairs against the baseline. The range is rounded outwards."""

    expected: int
    low: int
    high: int


@dataclass(frozen=True)
class Standing:
    headline: str
    change: str
    """How the leading setting differs, or why there is none."""
    odds: str = ""
    wins: Wins | None = None


def baseline_leads(record: SessionRecord) -> bool:
    """Whether the search's best guess is the baseline, is expected to lose to it, or has lost."""
    if record.personalised == record.plan.prescribed or lost_checks(record):
        return True
    return verdict(record) == KEEP and search_advice(record).win_share < EVEN_SHARE


def leading(record: SessionRecord) -> Fitting:
    """A baseline that was too loud leads only with less gain."""
    return (
        bearable(record, record.plan.prescribed) if baseline_leads(record) else record.personalised
    )


def standing(record: SessionRecord) -> Standing:
    plan, belief = record.plan, record.belief
    if not (belief and belief.answers):
        each = f"round of {plan.search.pairs_per_trajectory} pairs"
        when = "answer" if plan.search.kind.is_adaptive else each
        return Standing("No result yet", f"It is worked out after each {when}.")
    if baseline_leads(record):
        how = "" if leading(record) == plan.prescribed else ", turned down"
        return Standing(f"The baseline leads{how}", " ".join([why_keep(record), *_ranking(record)]))
    advice, wins = search_advice(record), None
    expected = expected_wins(record)
    odds = f"It should win {expected} of {PAIRS} blind pairs"
    if advice.win_range:
        low, high = advice.win_range
        wins = Wins(expected, min(floor(PAIRS * low), expected), max(ceil(PAIRS * high), expected))
        if wins.low < wins.high:
            odds += f" (likely range {wins.low} to {wins.high})"
    odds += ", in the ear with the clearer change." if plan.ear_by_ear else "."
    change = difference(record, plan.prescribed, record.personalised)
    unclear = f"Nothing is clearly better than the baseline{'' if belief.done else ' so far'}"
    if advice.win_share < EVEN_SHARE:  # A blind check has overruled these odds.
        odds, wins = "", None
    is_unclear = verdict(record) == KEEP
    # Otherwise good odds would seem to contradict the headline.
    doubt = ["The answers could still be chance."] if is_unclear and is_promising(record) else []
    return Standing(
        unclear if is_unclear else "A new setting leads",
        " ".join([f"Leading setting: {uncapitalised(change)}", *doubt, *_ranking(record)]),
        odds,
        wins,
    )


def _ranking(record: SessionRecord) -> list[str]:
    """Of a list's settings."""
    chances = record.belief.chances if record.belief else ()
    ranked = sorted(zip(chances, record.plan.search.named_candidates, strict=False), reverse=True)
    names = ", ".join(name for _, name in ranked[:MOST_LISTED])
    return [f"Best first: {names}."] if names else []
