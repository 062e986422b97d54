"""The client's hearing aid, and the settings that it can deliver."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pairfit.arguments import checked
from pairfit.errors import require, require_one_of, require_range
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.curves import interpolate
from pairfit.hearing.levels import (
    CEILING_RANGE_HZ,
    ceiling_db_spl,
    reference_offset_db,
    threshold_db_spl,
)
from pairfit.sound.bands import AVERAGE_SPEECH_DB_SPL, BAND_CENTRES_HZ, LOUD_SPEECH_DB_SPL
from pairfit.sound.fitting import GAIN_RANGE_DB, RATIO_RANGE, Fitting, compressed_gains_db
from pairfit.units import EARS, Array, Ear
from pairfit.wording import capitalised

Coupling = Literal["open", "vented", "closed"]
COUPLINGS: tuple[Coupling, ...] = get_args(Coupling)

MAX_GAIN_RANGE_DB = (10.0, GAIN_RANGE_DB[1])
MAX_OUTPUT_RANGE_DB_SPL = (70.0, 145.0)

# The insertion gain with the aid switched off: medians of 14 ears, at most 0 dB (Denk, Hackenberg
# and Husstedt, doi:10.5281/zenodo.20023285, CC BY 4.0, in AcousticBench's octave bands). Closed is
# their closed earmould. Vented is the leakier of their vented earmould and tulip dome.
PASSING_GAIN_DB: dict[Coupling, dict[int, float]] = {
    "open": {1000: 0.0},
    "vented": {250: 0.0, 500: 0.0, 1000: 0.0, 2000: -7.8, 4000: -8.8, 8000: -5.1},
    "closed": {250: -1.2, 500: -4.4, 1000: -10.7, 2000: -22.1, 4000: -22.9, 8000: -12.7},
}

# The amplified sound that escapes: a short open mould, a 2 mm vent and a slit leak (Frye FONIX
# FP40 manual, section 5.7.6). The table ends at 1.5 kHz, and no loss is assumed from 2 kHz.
VENT_LOSS_DB: dict[Coupling, dict[int, float]] = {
    "open": {250: 26, 500: 21, 750: 14, 1000: 10, 1500: 5, 2000: 0},
    "vented": {250: 7, 500: 1, 750: 0},
    "closed": {250: 2, 500: 2, 750: 1, 1000: 0},
}

OSPL90_OFFSET_DB = round(reference_offset_db("coupler", np.geomspace(*CEILING_RANGE_HZ)).max())
"""The most by which a data sheet's output, in a 2 cc coupler, exceeds its free-field equivalent."""

_ROUNDING = 1e-9


@checked
@dataclass(frozen=True)
class Aid:
    """What the client wears. A limit of `None` is not known, and limits nothing.

    The methods that take arrays take many settings at once, shaped (..., ear, band).
    """

    ears: tuple[Ear, ...] = EARS
    coupling: Coupling = "vented"
    max_ratio: float = 4.0
    max_gain_db: float | None = None
    """Insertion gain. The lowest bands get less, by what escapes through the vent."""
    max_output_db_spl: float | None = None
    """Free-field equivalent."""

    def __post_init__(self) -> None:
        ears = (self.ears,) if isinstance(self.ears, str) else tuple(self.ears)
        require(
            bool(ears) and set(ears) <= set(EARS), 'The aided ears are "left", "right" or both.'
        )
        vars(self).update(ears=tuple(ear for ear in EARS if ear in ears))
        require_one_of("The coupling", self.coupling, COUPLINGS)
        require_range("The aid's greatest ratio", self.max_ratio, *RATIO_RANGE)
        if self.max_gain_db is not None:
            require_range("The aid's greatest gain", self.max_gain_db, *MAX_GAIN_RANGE_DB, "dB")
        if (output := self.max_output_db_spl) is not None:
            require_range("The aid's greatest output", output, *MAX_OUTPUT_RANGE_DB_SPL, "dB SPL")

    def __str__(self) -> str:
        ears = "both ears" if self.ears == EARS else f"{self.ears[0]} ear only"
        parts = [ears, self.coupling, f"ratios up to {self.max_ratio:g}:1"]
        if self.max_gain_db is not None:
            parts.append(f"gain up to {self.max_gain_db:g} dB")
        if self.max_output_db_spl is not None:
            parts.append(f"output up to {self.max_output_db_spl:.0f} dB SPL (free field)")
        return ", ".join(parts)

    def worn_with(self, audiogram: Audiogram) -> Self:
        """This aid, without an ear that can hear nothing through it."""
        ears = tuple(ear for ear in self.ears if ear not in dead_ears(audiogram))
        require(
            bool(ears), "No aided ear can hear anything that pairfit will play. Check the ears."
        )
        return replace(self, ears=ears)

    def __getstate__(self) -> dict[str, object]:
        """Without the cached tables, which another thread may add while this goes to the worker."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def is_aided(self) -> NDArray[np.bool_]:
        """For each ear."""
        return np.isin(EARS, self.ears)

    @cached_property
    def least_gains_db(self) -> Array:
        """What passes the fitting whatever the aid does, shaped (ear, band)."""
        return self._where_aided(interpolate(PASSING_GAIN_DB[self.coupling], BAND_CENTRES_HZ), 0)

    @cached_property
    def most_gains_db(self) -> Array:
        if self.max_gain_db is None:
            return self._where_aided(np.full(len(BAND_CENTRES_HZ), GAIN_RANGE_DB[1]), 0)
        loss_db = interpolate(VENT_LOSS_DB[self.coupling], BAND_CENTRES_HZ)
        return self._where_aided(np.maximum(self.max_gain_db - loss_db, 0), 0)

    @cached_property
    def most_ratios(self) -> Array:
        return self._where_aided(np.full(len(BAND_CENTRES_HZ), self.max_ratio), 1)

    def ceiling_db_spl(self, audiogram: Audiogram) -> Array:
        """Each ear's own ceiling or, if that is lower, its aid's greatest output."""
        return np.minimum(ceiling_db_spl(audiogram), self.most_output_db_spl)

    @property
    def most_output_db_spl(self) -> Array:
        return np.where(self.is_aided, self.max_output_db_spl or np.inf, np.inf)

    def reaches(self, gains_db: Array) -> NDArray[np.bool_]:
        """Whether each of these gains, at whatever level, is one that the aid can give."""
        return (self.least_gains_db <= gains_db) & (gains_db <= self.most_gains_db)

    def delivers(
        self, soft_gains_db: Array, ratios: Array, thresholds_db_spl: Array
    ) -> NDArray[np.bool_]:
        """Whether it can deliver each setting from silence to loud speech, shaped (...)."""
        loud_db = loud_gains_db(soft_gains_db, ratios, thresholds_db_spl)
        inside = self.reaches(soft_gains_db) & self.reaches(loud_db) & (ratios <= self.most_ratios)
        return np.asarray(inside.all(axis=(-2, -1)))

    def limited(
        self, soft_gains_db: Array, ratios: Array, thresholds_db_spl: Array
    ) -> tuple[Array, Array]:
        """Soft gains and ratios that it delivers. A band that it already delivers is untouched.

        The ratio is capped first. The gains for soft and for loud speech then each stop at the
        aid's limits, and the ratio is what joins them.
        """
        ratios = np.clip(ratios, RATIO_RANGE[0], self.most_ratios)
        loud_db = loud_gains_db(soft_gains_db, ratios, thresholds_db_spl)
        is_inside = self.reaches(soft_gains_db) & self.reaches(loud_db)
        soft_gains_db = np.clip(soft_gains_db, self.least_gains_db, self.most_gains_db)
        loud_db = np.clip(loud_db, self.least_gains_db, self.most_gains_db)
        joining = joining_ratios(soft_gains_db, loud_db, thresholds_db_spl)
        return soft_gains_db, np.where(is_inside, ratios, joining)

    def can_deliver(self, fitting: Fitting) -> bool:
        return bool(self.delivers(fitting.soft_gains_db, fitting.ratios, fitting.threshold_db_spl))

    def nearest(self, fitting: Fitting) -> Fitting:
        """The fitting, if the aid can deliver it, or else one like it that the aid can."""
        ratios, knees = np.minimum(fitting.ratios, self.most_ratios), fitting.threshold_db_spl
        # Less compression must not make average speech louder.
        excess_db = np.maximum(AVERAGE_SPEECH_DB_SPL - knees, 0)
        soft_gains_db = fitting.soft_gains_db - excess_db * (1 / ratios - 1 / fitting.ratios)
        soft_gains_db, ratios = self.limited(soft_gains_db, ratios, knees)
        return fitting.changed(soft_gains_db=soft_gains_db, ratios=ratios)

    def _where_aided(self, per_band: ArrayLike, unaided: float) -> Array:
        table = np.where(self.is_aided[:, None], per_band, float(unaided))
        table.flags.writeable = False
        return table


def describe_aid(aid: Aid | None) -> str:
    return capitalised(str(aid or "no limits"))


def loud_gains_db(soft_gains_db: Array, ratios: Array, thresholds_db_spl: Array) -> Array:
    return compressed_gains_db(soft_gains_db, ratios, thresholds_db_spl, LOUD_SPEECH_DB_SPL)


def joining_ratios(soft_gains_db: Array, loud_db: Array, thresholds_db_spl: Array) -> Array:
    """The ratios that take these soft gains down to these gains for loud speech."""
    span_db = np.maximum(LOUD_SPEECH_DB_SPL - thresholds_db_spl, _ROUNDING)
    # A hair lower, so that rounding cannot take the loud gain past a limit.
    return np.maximum(span_db / (span_db - (soft_gains_db - loud_db)) - _ROUNDING, 1)


def dead_ears(audiogram: Audiogram) -> tuple[Ear, ...]:
    """Those that responded to nothing, or hear nothing under their ceiling in any band."""
    softest_db_spl = threshold_db_spl(audiogram, BAND_CENTRES_HZ).min(axis=1)
    is_out_of_reach = softest_db_spl >= ceiling_db_spl(audiogram)
    return tuple(
        ear for ear, out in zip(EARS, is_out_of_reach, strict=True) if out or not audiogram.air[ear]
    )
