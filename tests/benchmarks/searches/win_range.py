"""How often the range of wins that the Compare step shows holds a simulated listener's own."""

import argparse
import copy

import numpy as np

from pairfit.search.levels import are_distinct, playing_levels_db_spl
from pairfit.search.pairs import Pair
from pairfit.search.plan import SearchPlan
from pairfit.search.start import resume_search
from tests.benchmarks.harness import table
from tests.benchmarks.searches.listeners import (
    FAMILIES,
    OWN_FAMILIES,
    TOOLS,
    Guesser,
    prescription_of,
)
from tests.benchmarks.searches.simulated import FIRST_SEED, ask

BLIND_PAIRS = 200
CASES = (
    ("adaptive", "wide", "one-level", (5, 15, 33)),
    ("adaptive", "wide", "reference", (5, 15, 33)),
    ("adaptive", "wide", "content", (5, 15, 33)),
    ("adaptive", "wide", "not listening", (5, 15, 33)),
    ("adaptive", "paper", "one-level", (15, 45)),
    ("mlirl", "paper", "one-level", (31, 217)),
    ("mlirl", "paper", "reference", (31, 217)),
)


def own_share(listener, search, rng):
    """Of many blind pairs, at the levels where the leader and the baseline differ."""
    if isinstance(listener, Guesser):
        return 0.5
    both = search.best(), search.prescription
    levels = playing_levels_db_spl(both[1], search.plan)
    telling = are_distinct(*(each.gain_table(levels).swapaxes(0, 1) for each in both))
    levels = levels[telling] if telling.any() else levels
    wins = losses = 0
    for at in range(BLIND_PAIRS):
        first, second = both[at % 2], both[1 - at % 2]
        answer = listener.choose(Pair(first, second, float(rng.choice(levels))))
        wins += answer == ("first", "second")[at % 2]
        losses += answer == ("second", "first")[at % 2]
    return wins / (wins + losses)


def run(method, space, family, counts, seed):
    """After each count of pairs at which a setting leads: (count, low, high, own share)."""
    prescription, rng = prescription_of(seed), np.random.default_rng(seed)
    listener = FAMILIES[family](prescription, space, seed)
    search = resume_search(prescription, SearchPlan(method, space, seed), ())
    for count in counts:
        while len(search.history) < count:
            ask(search, listener)
        if search.best() != prescription:
            yield count, *search.advice().win_range, own_share(copy.deepcopy(listener), search, rng)


def rows(listeners):
    for method, space, family, counts in CASES:
        if family not in OWN_FAMILIES and not TOOLS.exists():
            continue
        seeds = range(FIRST_SEED, FIRST_SEED + listeners)
        found = np.array([row for s in seeds for row in run(method, space, family, counts, s)])
        for count in counts:
            _, low, high, own = found[found[:, 0] == count].T
            shown_low, shown_high = np.floor(10 * low) / 10, np.ceil(10 * high) / 10
            yield (
                f"{method}, {space}",
                family,
                count,
                len(own),
                f"{np.mean((low <= own) & (own <= high)):.0%}",
                f"{np.mean((shown_low <= own) & (own <= shown_high)):.0%}",
                f"{np.mean(own < shown_low):.0%}",
                f"{10 * np.mean(shown_high - shown_low):.1f}",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listeners", type=int, default=30)
    header = ("Search", "Listeners", "Pairs", "n", "Inside", "As shown", "Below it", "Width in 10")
    table("The range of wins", header, rows(parser.parse_args().listeners))


if __name__ == "__main__":
    main()
