"""Any gain and any ratio in each band, within a range.

A change is shaped (2, band), and applies alike to each ear that is searched. Its first row is
compression: 1 − 1 / scale, which is 0 for the baseline's ratio and 0.75 for four times that. Its
second is the change of gain at the pivot, in dB.
"""

from functools import cached_property

import numpy as np

from pairfit.hearing.aid import Aid
from pairfit.search.plan import PAPER_SCALES, SearchPlan
from pairfit.search.spaces.base import Space
from pairfit.search.spaces.complaints import LESS, MORE, REMEDIES
from pairfit.search.spaces.settings import RATIO, SOFT_GAIN, THRESHOLD, Mask, row
from pairfit.sound.bands import BANDS, LOUD_SPEECH_DB_SPL
from pairfit.sound.fitting import RATIO_RANGE, Fitting
from pairfit.units import Array

COMPRESSION, GAIN = 0, 1

SURVEYED = 48
SCALE_DECIMALS, GAIN_DECIMALS = 2, 1
"""Steps that a clinician could type."""
ROUNDING = 1e-6


def compression_of(scales: Array) -> Array:
    return 1 - 1 / scales


def scales_of(compression: Array) -> Array:
    return 1 / (1 - compression)


class WideSpace(Space):
    is_finite = False

    def __init__(self, prescription: Fitting, plan: SearchPlan) -> None:
        super().__init__(prescription, plan)
        self.remedy = REMEDIES[plan.complaint] if plan.complaint else None
        self._above_knee_db = self.pivot_db_spl - self.baseline[THRESHOLD]
        self._pivot_gains_db = self._at_pivot(self.baseline)[SOFT_GAIN]
        compressions = compression_of(np.array(self._scale_range()))
        self.low, self.high = np.stack([compressions, self._gain_range_db()], 1) * self.free.any(0)
        if self.remedy:
            directions = np.array([self.remedy.ratios, self.remedy.gains])
            self.low *= directions == LESS
            self.high *= directions == MORE

    @property
    def pivot_db_spl(self) -> Array:
        # About average speech a higher ratio turns soft sounds up, which such a remedy must not.
        if self.plan.pivot == "threshold" or (self.remedy and self.remedy.only_turns_down):
            return np.asarray(self.baseline[THRESHOLD])
        return super().pivot_db_spl

    @property
    def quietest(self) -> Array:
        """The change that leaves least of loud speech."""
        return np.array([self.high[COMPRESSION], self.low[GAIN]])

    @cached_property
    def survey(self) -> Array:
        """The baseline, the ends of the range, each band's gain on its own, and a random sample."""
        alone = np.zeros((BANDS, 2, BANDS))
        alone[:, GAIN] = np.eye(BANDS)
        ends = [np.zeros_like(self.low), self.quietest, self.low, self.high]
        sample = self.sample(np.random.default_rng(0), SURVEYED)
        return self.settings(np.vstack([ends, alone * self.low, alone * self.high, sample]))

    @property
    def loudest(self) -> Array:
        """Louder settings play only where they fit, so they lower no level."""
        return self.settings(np.zeros((1, 2, BANDS)))

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Random changes, even in gain and in the logarithm of the scale."""
        shares = rng.random((count, 2, BANDS))
        changes = self.low + shares * (self.high - self.low)
        least, most = scales_of(self.low[COMPRESSION]), scales_of(self.high[COMPRESSION])
        changes[:, COMPRESSION] = compression_of(least * (most / least) ** shares[:, COMPRESSION])
        return np.asarray(changes)

    def settings(self, changes: Array) -> Array:
        """The nearest settings of the space."""
        changes = changes.clip(self.low, self.high)
        scales = scales_of(changes[..., COMPRESSION, :])
        scales = _rounded(
            scales, SCALE_DECIMALS, *scales_of(np.array([self.low, self.high])[:, COMPRESSION])
        )
        changes_db = _rounded(changes[..., GAIN, :], GAIN_DECIMALS, self.low[GAIN], self.high[GAIN])
        changes_db = changes_db[..., None, :]
        ratios = (self.baseline[RATIO] * scales[..., None, :]).clip(RATIO_RANGE[0], self.max_ratios)
        if self.plan.aid:
            ratios = self._as_steep_as_fits(
                ratios, self._pivot_gains_db + changes_db, self.plan.aid
            )
        made_up_db = self._above_knee_db * (1 / self.baseline[RATIO] - 1 / ratios)
        return self.changed(self.baseline[SOFT_GAIN] + changes_db + made_up_db, ratios)

    def contains(self, settings: Array) -> Mask:
        least, most = self._at_pivot(self.settings(np.array([self.low, self.high])))
        if self.plan.aid:  # It lowers a ratio by more or less, depending on the gain.
            least[RATIO], most[RATIO] = RATIO_RANGE[0], self.max_ratios
        found = self._at_pivot(settings)
        misses = np.abs(found.clip(least, most) - found) + np.abs(self.limited(settings) - settings)
        return np.asarray((misses < ROUNDING).all((-3, -2, -1)))

    def _at_pivot(self, settings: Array) -> Array:
        """The settings, with their gains at the pivot in place of their soft gains."""
        moved = settings.copy()
        row(moved, SOFT_GAIN)[:] -= self._above_knee_db * compression_of(row(settings, RATIO))
        return moved

    def _as_steep_as_fits(self, ratios: Array, pivot_gains_db: Array, aid: Aid) -> Array:
        """Where soft or loud speech would pass the aid's limits, the ratio gives way."""
        rooms_db = aid.most_gains_db - pivot_gains_db, pivot_gains_db - aid.least_gains_db
        spans_db = self._above_knee_db, LOUD_SPEECH_DB_SPL - self.pivot_db_spl
        for room_db, span_db in zip(rooms_db, spans_db, strict=True):
            room_db = room_db.clip(0)
            too_steep = span_db * compression_of(ratios) > room_db + ROUNDING
            steepest = span_db / np.where(too_steep, span_db - room_db, 1)
            ratios = np.where(too_steep, steepest, ratios)
        return ratios

    def _gain_range_db(self) -> Array:
        reach_db = self.plan.max_gain_change_db
        ends_db = np.outer([-reach_db, reach_db], np.ones(BANDS))
        if aid := self.plan.aid:
            least_db = (aid.least_gains_db - self._pivot_gains_db)[self.ears].min(0).clip(max=0)
            most_db = (aid.most_gains_db - self._pivot_gains_db)[self.ears].max(0).clip(min=0)
            ends_db = ends_db.clip(least_db, most_db)
        return ends_db

    def _scale_range(self) -> tuple[Array, Array]:
        plan, ratios = self.plan, self.baseline[RATIO, self.ears]
        linear = (RATIO_RANGE[0] / ratios).min(0)
        highest = (self.max_ratios[self.ears] / ratios).max(0)
        least, most = np.clip(np.array(plan.scales)[[0, -1], None], linear, highest)
        if plan.pivot == "threshold" or plan.scales != PAPER_SCALES:
            return least, most
        return linear, highest if plan.aid or plan.max_ratio else most


def _rounded(values: Array, decimals: int, low: Array, high: Array) -> Array:
    """Rounded, except at the ends of their range, which are reached exactly."""
    return np.where((values <= low) | (values >= high), values, values.round(decimals)).clip(
        low, high
    )
