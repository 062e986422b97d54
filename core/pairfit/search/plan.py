"""The settings of a search."""

from dataclasses import dataclass
from numbers import Integral
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import AfterValidator, Field

from pairfit.arguments import checked_except
from pairfit.audibility.floor import Floor
from pairfit.errors import MAX_NAME_LENGTH, InputError, require, require_one_of, require_range
from pairfit.hearing.aid import Aid
from pairfit.search.belief import Taste
from pairfit.search.methods import METHODS, ComplaintName, Method, MethodName, SpaceName
from pairfit.sound.bands import BANDS
from pairfit.sound.dynamics import CEILING_RANGE_DB_SPL
from pairfit.sound.fitting import RATIO_RANGE, Fitting
from pairfit.units import EARS, Ear

LEVEL_RANGE_DB_SPL = (30.0, 100.0)
SCALE_RANGE = (0.25, 10.0)
MOST_SCALES = 4
ROUNDS_RANGE, PAIRS_RANGE = (1, 100), (1, 1023)
GAIN_REACH_RANGE_DB = (0, 20)
PAPER_SCALES = (1.0, 4.0)
MOST_CANDIDATES = 100
TYPICAL_COMPLAINT_PAIRS = 15

Pivot = Literal["average speech", "threshold"]
StoredPivot = Annotated[
    Pivot | None, AfterValidator(lambda pivot: pivot or "threshold"), Field(validate_default=True)
]
"""A stored plan that names no pivot is of format 1, whose wide space turned about the threshold."""


@checked_except("scales", "levels_db_spl", "ceiling_db_spl")
@dataclass(frozen=True)
class SearchPlan:
    """The method, the space and its limits. The defaults are Akbarzadeh et al.'s protocol.

    The paper's space takes one of `scales` in each band. The wide space changes each band's gain
    at the `pivot`, and its ratio about that. The list space takes one of `candidates`. `max_ratio`
    stops a ratio from being raised past it; a prescribed ratio that is already higher stays. A
    locked band keeps its prescription, and so does an ear that is not in `ears`. A `complaint`
    narrows the wide space to what could help. Equal `levels_db_spl` fix the level.
    """

    method: MethodName = "mlirl"
    space: SpaceName = "paper"
    seed: int = 0
    scales: tuple[float, ...] = PAPER_SCALES
    trajectories: int = 7
    pairs_per_trajectory: int = 31
    levels_db_spl: tuple[float, float] | None = None
    ceiling_db_spl: tuple[float, float] = (100.0, 100.0)
    max_gain_change_db: float = 9.0
    max_ratio: float | None = None
    locked_bands: tuple[int, ...] = ()
    earlier: tuple[Taste, ...] = ()
    aid: Aid | None = None
    """Every setting is one that it can deliver. A session's plan sets this and the floor."""
    floor: Floor | None = None
    candidates: tuple[Fitting, ...] = ()
    candidate_names: tuple[str, ...] = ()
    ears: tuple[Ear, ...] = EARS
    complaint: ComplaintName | None = None
    pivot: StoredPivot = None

    def __post_init__(self) -> None:
        require_one_of("The method", self.method, get_args(MethodName))
        require_one_of("The space", self.space, get_args(SpaceName))
        if (self.method, self.space) not in METHODS:
            raise InputError("MLIRL searches the paper's space only. Use the adaptive search.")
        _require_whole("The seed", self.seed, 0, 2**128)
        _require_whole("The number of rounds (trajectories)", self.trajectories, *ROUNDS_RANGE)
        _require_whole("The number of pairs in a round", self.pairs_per_trajectory, *PAIRS_RANGE)
        require_range(
            "The largest gain change", self.max_gain_change_db, *GAIN_REACH_RANGE_DB, "dB"
        )
        if self.max_ratio is not None:
            require_range("The highest ratio", self.max_ratio, *RATIO_RANGE)
        for band in self.locked_bands:
            _require_whole("A locked band's index", band, 0, BANDS - 1)
        vars(self).update(
            scales=tuple(sorted(set(_numbers("scale", self.scales, SCALE_RANGE)))),
            ceiling_db_spl=_two("ceiling", self.ceiling_db_spl, CEILING_RANGE_DB_SPL),
            locked_bands=tuple(sorted(set(self.locked_bands))),
            earlier=tuple(self.earlier),
        )
        if self.levels_db_spl is not None:
            low, high = _two("speech level", self.levels_db_spl, LEVEL_RANGE_DB_SPL)
            if low > high:
                raise InputError(f"The lowest level, {low:g} dB SPL, is above the highest.")
            vars(self).update(levels_db_spl=(low, high))
        require_range("The number of scales", len(self.scales), 1, MOST_SCALES)
        if len(self.locked_bands) == BANDS:
            raise InputError("Every band is left alone, so there is nothing to compare.")
        self._check_scope()
        self._check_candidates()

    def _check_scope(self) -> None:
        ears = (self.ears,) if isinstance(self.ears, str) else tuple(self.ears)
        for ear in ears:
            require_one_of("The ear", ear, EARS)
        require(bool(ears), "Choose at least one ear to search.")
        pivot = self.pivot or "average speech"
        require_one_of("The pivot", pivot, get_args(Pivot))
        if self.space != "wide":  # Or a stored plan that is changed to wide would get the old one.
            pivot = "average speech"
        vars(self).update(ears=tuple(ear for ear in EARS if ear in ears), pivot=pivot)
        if self.complaint is not None:
            require_one_of("The complaint", self.complaint, get_args(ComplaintName))
            require(self.space == "wide", "A complaint needs the adaptive search's wide space.")

    def _check_candidates(self) -> None:
        candidates, names = tuple(self.candidates), tuple(self.candidate_names)
        vars(self).update(candidates=candidates, candidate_names=names)
        if self.space != "list":
            require(not candidates and not names, 'Candidates are compared in the space "list".')
            return
        require_range("The number of settings in the list", len(candidates), 2, MOST_CANDIDATES)
        require(len(set(candidates)) > 1, "The settings in the list are all the same.")
        require(len(names) in {0, len(candidates)}, "Name every candidate, or none.")
        require(
            all(name.isprintable() and len(name) <= MAX_NAME_LENGTH for name in names),
            f"A setting's name must be one line of at most {MAX_NAME_LENGTH} characters.",
        )

    @property
    def kind(self) -> Method:
        return METHODS[self.method, self.space]

    @property
    def named_candidates(self) -> dict[str, Fitting]:
        """Those without names are numbered."""
        numbers = (f"Setting {number}" for number in range(1, len(self.candidates) + 1))
        return dict(zip(self.candidate_names or numbers, self.candidates, strict=True))

    @property
    def level_range_db_spl(self) -> tuple[float, float]:
        """The levels asked for, or else the space's own."""
        return self.levels_db_spl or self.kind.levels_db_spl

    @property
    def expected_pairs(self) -> int:
        """Exact for MLIRL; typical of simulated listeners for the adaptive search."""
        if self.complaint:
            return TYPICAL_COMPLAINT_PAIRS
        return self.kind.typical_pairs or self.trajectories * self.pairs_per_trajectory


def _require_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral):
        raise InputError(f"{name} is {value!r}; it must be a whole number.")
    require_range(name, int(value), low, high)


def _numbers(name: str, values: object, limits: tuple[float, float], unit: str = "") -> list[float]:
    try:
        numbers: list[float] = np.asarray(values, dtype=np.float64).ravel().tolist()
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"Each {name} must be a number.") from None
    for number in numbers:
        require_range(f"A {name}", number, *limits, unit)
    return numbers


def _two(name: str, values: object, limits: tuple[float, float]) -> tuple[float, float]:
    levels = _numbers(name, values, limits, "dB SPL")
    if len(levels) not in {1, 2}:
        raise InputError(f"Give one {name} or two.")
    return levels[0], levels[-1]
