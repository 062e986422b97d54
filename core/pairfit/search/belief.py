"""What a search has learned so far."""

from dataclasses import dataclass
from typing import Literal, cast

from pairfit.sound.fitting import Fitting
from pairfit.units import Array

BandValues = tuple[float, float, float, float, float]
BandState = Literal["open", "settled", "indifferent"]


def band_values(values: Array) -> BandValues:
    return cast(BandValues, tuple(values.tolist()))


@dataclass(frozen=True)
class Taste:
    """Where a listener's ideal lies relative to their prescription, to start a later search from.

    Each band has a mean and a standard deviation. Compression is 1 − 1 / scale: 0 for the
    prescribed ratio, 0.75 for four times that. A taste that is not reliable is ignored.
    """

    reliable: bool
    compression: BandValues
    compression_spread: BandValues
    gain_changes_db: BandValues
    gain_spread_db: BandValues


@dataclass(frozen=True)
class PolicyEntry:
    """One setting of a finite space, and its probability."""

    scales: BandValues
    probability: float


@dataclass(frozen=True)
class Advice:
    """The setting to use, as far as the search can tell. A blind check may confirm or refute it."""

    fitting: Fitting
    """The baseline itself, unless a change is likely to be preferred or it was too loud."""
    win_share: float
    """Of decided blind pairs, the share that the search's best guess should win against the
    baseline. It is 0.5 where they are the same."""
    reason: Literal["change is likely better", "keep the baseline", "baseline was too loud"]
    """Where the baseline was too loud and no change is likely better, `fitting` is the baseline
    turned down."""
    win_range: tuple[float, float] | None = None
    """Where this listener's own `win_share` lies with a chance of 90 %, given their answers."""

    @property
    def is_change(self) -> bool:
        return self.reason != "keep the baseline"


@dataclass(frozen=True)
class Belief:
    """A search's result after some answers.

    `confidence` is the share of the possible benefit over a random setting that `best` is expected
    to give, times one minus the p-value of guessing. It is 0 before the first answer.
    `policy` is MLIRL's policy or, in the adaptive search, each setting's chance of being the
    best; it is empty outside the paper's space. `chances` is the same for the plan's candidates, in
    their order. A band that cannot vary counts as settled. Format 1 stored no `advice`.
    """

    answers: int
    best: Fitting
    has_preference: bool
    confidence: float
    policy: tuple[PolicyEntry, ...]
    bands: tuple[BandState, ...]
    taste: Taste
    advice: Advice | None = None
    chances: tuple[float, ...] = ()
    done: bool = False
    """Whether the search advised stopping. Format 1 did not store it."""
