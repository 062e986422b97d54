"""How long a protocol takes, what it does in that time, and on what evidence it rests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pairfit.outcomes.digits import TRIPLETS
from pairfit.outcomes.preference import PAIRS
from pairfit.protocols.protocol import TRIAL_PLAN, Protocol
from pairfit.records.checks import RUNS
from pairfit.records.checks.digits import PRACTICE_SNRS_DB
from pairfit.records.checks.preference import TYPICAL_PAIRS, PreferenceRun
from pairfit.records.checks.run import Run
from pairfit.records.protocol import Condition
from pairfit.records.record import SessionRecord
from pairfit.records.trials import TASK_NAMES
from pairfit.search.methods import METHODS
from pairfit.session.checks import LIST_WORDS

PAIR_CUES_S = 3.1
"""What the cues add to a pair, as measured in docs/performance.md."""
WORD_CUES_S = 1.8
"""To a word or a triplet: the same, less the second sound's cue and its gap."""


@dataclass(frozen=True)
class Summary:
    """A protocol at a glance."""

    minutes: int
    pairs: str
    adjusts: str
    checks: str
    evidence: str

    @classmethod
    def of(cls, protocol: Protocol, has_cues: bool = False) -> Self:
        conditions = protocol.conditions
        methods = [METHODS[each.method, each.space] for each in conditions]
        pairs = sum(map(_pairs, conditions))
        count = f"Typically {pairs}" if any(each.is_adaptive for each in methods) else str(pairs)
        spread = f" in {len(conditions)} conditions" if protocol.names else ""
        tasks = dict.fromkeys(check.task for each in conditions for check in each.checks)
        return cls(
            minutes_of(conditions, has_cues),
            f"{count} pairs{spread}",
            "; ".join(dict.fromkeys(each.adjusts for each in methods)),
            ", ".join(TASK_NAMES[task].lower() for task in tasks),
            "; ".join(dict.fromkeys(each.evidence for each in methods)),
        )

    def __str__(self) -> str:
        checks = " with the checks" if self.checks else ""
        return (
            f"{self.pairs}: about {self.minutes} min{checks}, without breaks. "
            f"Evidence for the method: {self.evidence}."
        )


def minutes_of(conditions: Sequence[Condition], has_cues: bool) -> int:
    """With their checks, and without breaks."""
    pairs_s = sum(map(_pairs, conditions)) * trial_s(PreferenceRun, has_cues)
    checks_s = sum(_checks_s(each, has_cues) for each in conditions)
    return max(round((pairs_s + checks_s) / 60), 1)


def trial_s(kind: type[Run], has_cues: bool) -> float:
    """At the usual pace. A pair of the search takes as long as one of the preference check."""
    cues_s = PAIR_CUES_S if kind is PreferenceRun else WORD_CUES_S
    return kind.typical_s + cues_s if has_cues else kind.typical_s


def typical_s(record: SessionRecord) -> float:
    """What its trials take at the usual pace."""
    return sum(record.kind_of(trial.question.check).typical_s for trial in record.trials)


def _pairs(condition: Condition) -> int:
    return sum(search.expected_pairs for search in condition.applied_to(TRIAL_PLAN).searches)


def _checks_s(condition: Condition, has_cues: bool) -> float:
    trials = {
        "preference": TYPICAL_PAIRS if condition.stops_early else PAIRS,
        "digits": len(PRACTICE_SNRS_DB) + TRIPLETS,
    }
    tasks = (check.task for check in condition.checks)
    return sum(trials.get(task, LIST_WORDS) * trial_s(RUNS[task], has_cues) for task in tasks)
