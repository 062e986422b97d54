"""A fitting: what the compressor does in each ear and band."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import GetPydanticSchema, PlainSerializer

from pairfit.arguments import argument, require_fields
from pairfit.errors import InputError, require_range
from pairfit.sound.bands import (
    BAND_NAMES,
    BANDS,
    SPEECH_LEVELS_DB_SPL,
    speech_output_db_spl,
)
from pairfit.units import EARS, Array

GAIN_RANGE_DB = (-40.0, 100.0)
RATIO_RANGE = (1.0, 40.0)
THRESHOLD_RANGE_DB_SPL = (20.0, 100.0)
ATTACK_RANGE_MS = (1.0, 500.0)
RELEASE_RANGE_MS = (10.0, 5000.0)

PerBand = Annotated[
    Array,
    GetPydanticSchema(lambda _, handler: handler(list[list[float]])),
    PlainSerializer(np.ndarray.tolist, return_type=list[list[float]]),
]
"""Shaped (ear, band), left ear first."""


def compressed_gains_db(
    soft_gains_db: Array, ratios: Array, knees_db_spl: Array, levels_db_spl: ArrayLike
) -> Array:
    """The gain law: linear up to the knee; above it, `ratios` dB in give 1 dB out."""
    excess_db = np.maximum(np.subtract(levels_db_spl, knees_db_spl), 0)
    return np.asarray(soft_gains_db - excess_db * (1 - 1 / ratios))


@dataclass(frozen=True, eq=False, init=False)
class Fitting:
    """A soft gain, a ratio and a threshold per ear and band.

    Gains are insertion gains. The threshold is a broadband speech level: each band's knee is
    that band's share of speech at the threshold. Five values serve both ears.
    """

    soft_gains_db: PerBand
    ratios: PerBand
    threshold_db_spl: PerBand
    attack_ms: float
    release_ms: float

    def __init__(
        self,
        soft_gains_db: ArrayLike,
        ratios: ArrayLike,
        threshold_db_spl: ArrayLike = 60.0,
        attack_ms: float = 10.0,
        release_ms: float = 100.0,
    ) -> None:
        vars(self).update(
            soft_gains_db=soft_gains_db,
            ratios=ratios,
            threshold_db_spl=threshold_db_spl,
            attack_ms=attack_ms,
            release_ms=release_ms,
        )
        self.__post_init__()

    def __post_init__(self) -> None:
        require_range("The attack time", self.attack_ms, *ATTACK_RANGE_MS, "ms")
        require_range("The release time", self.release_ms, *RELEASE_RANGE_MS, "ms")
        vars(self).update(
            soft_gains_db=_per_band("soft gain", self.soft_gains_db, GAIN_RANGE_DB, "dB"),
            ratios=_per_band("ratio", self.ratios, RATIO_RANGE, ""),
            threshold_db_spl=_per_band(
                "threshold", self.threshold_db_spl, THRESHOLD_RANGE_DB_SPL, "dB SPL"
            ),
        )

    def gain_table(self, levels_db_spl: ArrayLike = SPEECH_LEVELS_DB_SPL) -> Array:
        """The gain in dB for speech at each broadband level, shaped (ear, level, band)."""
        levels = np.asarray(argument("The level", levels_db_spl, ArrayLike), float).reshape(-1, 1)
        return compressed_gains_db(
            self.soft_gains_db[:, None],
            self.ratios[:, None],
            self.threshold_db_spl[:, None],
            levels,
        )

    def output_db_spl(self, level_db_spl: float) -> Array:
        """Each ear's long-term output for speech at a level, before the limiter."""
        level_db_spl = argument("The level", level_db_spl, float)
        return speech_output_db_spl(self.gain_table(level_db_spl)[:, 0], level_db_spl)

    def changed(self, **changes: Any) -> Self:
        require_fields(Fitting, changes)
        return replace(self, **changes)

    def adjusted(self, scales: ArrayLike = 1.0, gain_changes_db: ArrayLike = 0.0) -> Self:
        """This fitting with its ratios scaled and its soft gains shifted, alike in both ears."""
        return self.changed(
            ratios=self.ratios * _numbers("scale", scales),
            soft_gains_db=self.soft_gains_db + _numbers("gain change", gain_changes_db),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fitting) and self._values == other._values

    def __hash__(self) -> int:
        return hash(self._values)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # Through the constructor, so that a copy's arrays are read-only too.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def _values(self) -> tuple[float, ...]:
        tables = np.concatenate([self.soft_gains_db, self.ratios, self.threshold_db_spl], axis=None)
        return (*tables.tolist(), self.attack_ms, self.release_ms)


def _numbers(name: str, values: ArrayLike) -> Array:
    try:
        given = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"Each {name} must be a number, with one for every band.") from None
    if given.shape not in {(), (BANDS,), (len(EARS), BANDS), (len(EARS), 1)}:
        raise InputError(f"Give a {name} for each of the {BANDS} bands, or for each ear and band.")
    return given


def _per_band(name: str, values: ArrayLike, limits: tuple[float, float], unit: str) -> Array:
    table = np.full((len(EARS), BANDS), _numbers(name, values))
    is_in_range = (limits[0] <= table) & (table <= limits[1])
    if not is_in_range.all():
        ear, band = np.argwhere(~is_in_range)[0]
        place = f"The {EARS[ear]} ear's {name} at {BAND_NAMES[band]}"
        require_range(place, table[ear, band], *limits, unit)
    table.flags.writeable = False
    return table


UNAIDED = Fitting(soft_gains_db=0, ratios=1)
