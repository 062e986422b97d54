"""What a model knows of a listener, and the categories of Zhou et al."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from pairfit.errors import require_range
from pairfit.hearing.audiogram import PURE_TONE_MEAN_HZ, Audiogram
from pairfit.hearing.curves import interpolate
from pairfit.units import EARS, Array

NORMAL_SRT_DB = -11.0
"""Assumed: the paper gives no normal value, and other digit tests have -9.3 to -10.8 dB."""
MEAN_SRT_DB = -8.5
"""The mean of the paper's 19 listeners, to the precision of its Table III."""
SRT_RANGE_DB = (-40.0, 40.0)

LOSS_CATEGORIES = ("mild", "moderate", "severe")
LOSS_BOUNDS_DB_HL = (35, 56)
DIGIT_CATEGORIES = ("low", "high", "not tested")
CLARITY_HZ = (250, 500, 1000, 2000, 3000, 4000, 6000, 8000)


@dataclass(frozen=True)
class Listener:
    audiogram: Audiogram
    srt_db: float | None = None
    """The digit-test threshold, on the scale of the paper's Table III."""

    def __post_init__(self) -> None:
        if self.srt_db is not None:
            require_range("The digit-test threshold", self.srt_db, *SRT_RANGE_DB, "dB")

    @property
    def snr_loss_db(self) -> float:
        return 0.0 if self.srt_db is None else max(self.srt_db - NORMAL_SRT_DB, 0.0)

    @property
    def cochlear_losses_db_hl(self) -> Array:
        """Each ear's pure-tone mean, less any air-bone gap: that only makes sound softer."""
        losses_db_hl = self.audiogram.thresholds_db_hl(PURE_TONE_MEAN_HZ)
        for index, ear in enumerate(EARS):
            if bone := self.audiogram.bone[ear]:
                air_db_hl = self.audiogram.thresholds_db_hl(list(bone))[index]
                gaps_db = np.maximum(air_db_hl - list(bone.values()), 0)
                gap_curve = dict(zip(bone, gaps_db, strict=True))
                losses_db_hl[index] -= interpolate(gap_curve, PURE_TONE_MEAN_HZ)
        return np.asarray(np.maximum(losses_db_hl.mean(axis=1), 0))

    @property
    def loss_category(self) -> str:
        """By the worse ear's mean threshold: the reading that reproduces Table III."""
        loss_db = float(self.audiogram.thresholds_db_hl(CLARITY_HZ).mean(axis=1).max())
        return LOSS_CATEGORIES[bisect_left(LOSS_BOUNDS_DB_HL, loss_db)]

    @property
    def digit_category(self) -> str:
        if self.srt_db is None:
            return "not tested"
        return "high" if self.srt_db >= MEAN_SRT_DB else "low"

    def categories(self) -> list[float]:
        """Both categories, one-hot."""
        own = self.loss_category, self.digit_category
        return [float(name in own) for name in (*LOSS_CATEGORIES, *DIGIT_CATEGORIES)]
