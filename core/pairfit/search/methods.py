"""The ways to search, and what the rest of pairfit needs to know of each."""

from dataclasses import dataclass
from typing import Literal

MethodName = Literal["mlirl", "adaptive"]
SpaceName = Literal["paper", "wide", "list"]
ComplaintName = Literal["too loud", "too soft", "boomy", "sharp", "unclear in noise"]


@dataclass(frozen=True)
class Method:
    name: str
    """As stored, and in the research exports."""
    title: str
    """In the clinic's words."""
    adjusts: str
    description: str
    """Completes "Paired comparisons, learned by"."""
    evidence: str
    levels_db_spl: tuple[float, float]
    typical_pairs: int | None = None
    """`None` for a fixed number of rounds, after each of which it learns."""
    varies_gain: bool = False

    @property
    def is_adaptive(self) -> bool:
        return self.typical_pairs is not None


METHODS: dict[tuple[MethodName, SpaceName], Method] = {
    ("mlirl", "paper"): Method(
        name="MLIRL",
        title="Published method",
        adjusts="compression ratios",
        description="MLIRL (Akbarzadeh et al. 2022)",
        evidence="ten people, in a published study",
        levels_db_spl=(65.0, 80.0),
    ),
    ("adaptive", "paper"): Method(
        name="Adaptive, paper's space",
        title="Adaptive, ratios only",
        adjusts="compression ratios",
        description="an adaptive Bayesian search",
        evidence="simulated listeners only",
        levels_db_spl=(65.0, 80.0),
        typical_pairs=45,
    ),
    ("adaptive", "wide"): Method(
        name="Adaptive, wide space",
        title="Adaptive, gains and ratios",
        adjusts="gains and compression ratios",
        description="an adaptive Bayesian search",
        evidence="tried on simulated listeners; built on 30 people's preferences",
        levels_db_spl=(50.0, 80.0),
        typical_pairs=33,
        varies_gain=True,
    ),
    ("adaptive", "list"): Method(
        name="Adaptive, own list",
        title="Adaptive, your own list",
        adjusts="the choice among listed settings",
        description="an adaptive Bayesian search",
        evidence="30 people's recorded answers, replayed",
        levels_db_spl=(50.0, 80.0),
        typical_pairs=20,
        varies_gain=True,
    ),
}
