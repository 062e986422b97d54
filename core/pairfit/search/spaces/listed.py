"""A list of the user's own fittings, such as an aid's programs or a maker's presets."""

from functools import cached_property

import numpy as np

from pairfit.errors import InputError
from pairfit.search.spaces.base import Space
from pairfit.search.spaces.settings import RATIO, THRESHOLD, as_setting
from pairfit.units import Array

ROUNDING = 1e-6


class ListSpace(Space):
    @cached_property
    def survey(self) -> Array:
        """The candidates that keep the limits. None is altered to fit: it would be another."""
        settings = np.array([as_setting(each) for each in dict.fromkeys(self.plan.candidates)])
        # A threshold does nothing at a ratio of 1, as in an unaided ear.
        misses = np.abs(self.limited(settings) - settings)
        misses[:, THRESHOLD] *= settings[:, RATIO] > 1
        fits = (misses < ROUNDING).all((1, 2, 3))
        if fits.sum() < 2:
            raise InputError(
                f"Only {fits.sum()} of the {len(settings)} settings can be compared. The others "
                "go beyond the aid or the highest ratio, or change a band or an ear left alone."
            )
        return np.asarray(settings[fits])

    @property
    def loudest(self) -> Array:
        return self.survey
