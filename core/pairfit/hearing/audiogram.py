"""An audiogram."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainSerializer

from pairfit.arguments import checked
from pairfit.errors import InputError, require_range
from pairfit.hearing.curves import FrozenMap, interpolate
from pairfit.units import EARS, Array, Ear

AUDIOMETRIC_HZ = (125, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000)
PURE_TONE_MEAN_HZ = (500, 1000, 2000, 4000)
FREQUENCY_RANGE_HZ = (100, 20000)
THRESHOLD_RANGE_DB_HL = (-20.0, 130.0)
DISCOMFORT_RANGE_DB_HL = (30.0, 140.0)

NORMAL_DB_HL = 20.0
"""The poorest threshold that counts as normal hearing."""

NO_RESPONSE_DB_HL = 120.0
"""Where a no-response mark stands when the highest level tried is not given."""

Curve = Annotated[Mapping[int, float], PlainSerializer(dict, return_type=dict[int, float])]
"""Frequency in Hz to level in dB HL."""

Curves = Annotated[Mapping[Ear, Curve], PlainSerializer(dict, return_type=dict[Ear, Curve])]


@dataclass(frozen=True)
class Audiogram:
    """Measured air-conduction thresholds, and whatever else was measured.

    `no_response` holds the highest level tried by air where nothing was heard. It, `bone` and
    `discomfort` always have both ears as keys, and every curve is in order of frequency.
    """

    left: Curve
    right: Curve
    no_response: Curves = field(default_factory=dict)
    bone: Curves = field(default_factory=dict)
    discomfort: Curves = field(default_factory=dict)

    def __post_init__(self) -> None:
        air = _curves(self.air, "threshold")
        vars(self).update(
            left=air["left"],
            right=air["right"],
            no_response=_curves(self.no_response, "no-response level"),
            bone=_curves(self.bone, "bone-conduction threshold"),
            discomfort=_curves(self.discomfort, "discomfort level", DISCOMFORT_RANGE_DB_HL),
        )
        for ear in EARS:
            self._check(ear)

    @property
    def air(self) -> Mapping[Ear, Curve]:
        """The measured air-conduction thresholds by ear."""
        return {"left": self.left, "right": self.right}

    @checked
    def thresholds_db_hl(self, frequencies_hz: ArrayLike) -> Array:
        """The best that each ear can hear, shaped (ear, frequency), over log frequency.

        A no-response point is a lower limit: it can only make this estimate worse. This is the
        curve for judging audibility; gain is prescribed from measured thresholds alone.
        """
        return np.array([interpolate(self._best_case(ear), frequencies_hz) for ear in EARS])

    def _best_case(self, ear: Ear) -> dict[int, float]:
        air, limits = self.air[ear], self.no_response[ear]
        if air:
            limits = {hz: max(tried, float(interpolate(air, hz))) for hz, tried in limits.items()}
        return {**air, **limits}

    def _check(self, ear: Ear) -> None:
        air = self.air[ear]
        if not air and not self.no_response[ear]:
            raise InputError(
                f"The {ear} ear has no air-conduction thresholds. "
                "Enter them, or mark NR (no response) if that ear hears nothing."
            )
        for hz, threshold in air.items():
            if hz in self.no_response[ear]:
                raise InputError(f"The {ear} ear has both a threshold and no response at {hz} Hz.")
            if (discomfort := self.discomfort[ear].get(hz, np.inf)) < threshold:
                raise InputError(
                    f"The {ear} ear's discomfort level at {hz} Hz ({discomfort:g} dB HL) "
                    f"is below its threshold ({threshold:g} dB HL)."
                )


def _curves(
    curves: Curves, name: str, limits: tuple[float, float] = THRESHOLD_RANGE_DB_HL
) -> Curves:
    if not isinstance(curves, Mapping) or not set(curves) <= set(EARS):
        raise InputError(f'Give each {name} under "left" or "right".')
    return FrozenMap(
        {ear: _curve(curves.get(ear, {}), f"{ear} ear's {name}", limits) for ear in EARS}
    )


def _curve(curve: Curve, name: str, limits: tuple[float, float]) -> Curve:
    try:
        points = sorted((float(hz), float(level)) for hz, level in curve.items())
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise InputError(f"Give the {name}s as numbers, in dB HL by frequency in Hz.") from None
    for hz, level in points:
        require_range(f"A frequency of the {name}s", hz, *FREQUENCY_RANGE_HZ, "Hz")
        require_range(f"The {name} at {hz:g} Hz", level, *limits, "dB HL")
    levels = {round(hz): level for hz, level in points}
    if len(levels) < len(points):
        raise InputError(f"The {name}s give one frequency twice.")
    return FrozenMap(levels)
