"""Which settings of a space may play, and which may be its result.

Where limits conflict, the ceiling and Too loud come first, then the aid, then the floor.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pairfit.search.levels import (
    HEADROOM_DB,
    are_inside_ceiling,
    are_too_loud,
    playing_levels_db_spl,
)
from pairfit.search.pairs import TooLoud
from pairfit.search.spaces.base import Space
from pairfit.search.spaces.settings import SOFT_GAIN, Choice, Mask, gain_law, gains_db
from pairfit.sound.bands import LOUD_SPEECH_DB_SPL, speech_output_db_spl
from pairfit.units import Array

SILENT_DB = -200.0
TURN_DOWN_DB = 1.0
USEFUL_DROP_DB = 0.01
"""Turning down ends where a step takes less than this off the output: other bands set it."""


class Limits:
    def __init__(self, space: Space, too_loud: Sequence[TooLoud] = ()) -> None:
        self.space = space
        self.too_loud = tuple(too_loud)
        self.levels_db_spl = playing_levels_db_spl(space.prescription, space.plan)
        self.lower_levels_db_spl = np.arange(self.levels_db_spl[0] - 1, 0, -1)
        """Falling from the plan's lowest level. Only Too loud sends a pair there."""
        if not too_loud:
            self.lower_levels_db_spl = self.lower_levels_db_spl[:0]
        self._surveys: dict[tuple[float, ...], tuple[Array, Mask]] = {}

    def may_play(self, settings: Array, levels_db_spl: ArrayLike) -> Mask:
        """As far as the level goes: the floor is another matter."""
        played_db = gains_db(settings, levels_db_spl)
        allowed = ~are_too_loud(played_db, levels_db_spl, self.too_loud)
        if (aid := self.space.plan.aid) and np.max(levels_db_spl) > LOUD_SPEECH_DB_SPL:
            # The space keeps settings inside the aid only up to loud speech.
            allowed &= aid.reaches(played_db).all((-2, -1), where=self.space.free)
        if not self.space.is_finite:
            allowed &= are_inside_ceiling(self.space, played_db, levels_db_spl, HEADROOM_DB)
        return allowed

    def are_audible(self, settings: Array) -> Mask:
        """Whether each setting is on or above the floor."""
        if floor := self.space.plan.floor:
            return floor.holds(self.space.prescription, *gain_law(settings))
        return np.ones(settings.shape[:-3], dtype=bool)

    @cached_property
    def audible_survey(self) -> Mask:
        return self.are_audible(self.space.survey)

    def survey_at(self, levels_db_spl: Array) -> tuple[Array, Mask]:
        """For each setting and level: its gains, and whether it is audible and may play."""
        key, survey = tuple(levels_db_spl), self.space.survey[:, None]
        if key not in self._surveys:
            allowed = self.may_play(survey, levels_db_spl) & self.audible_survey[:, None]
            self._surveys[key] = gains_db(survey, levels_db_spl), allowed
        return self._surveys[key]

    def keep_all(self, settings: Array) -> Mask:
        """Whether each setting keeps every limit on a result."""
        return np.asarray(np.all(self._kept(settings), axis=0))

    def advisable(self, settings: Array) -> Mask:
        """The settings that keep every limit or, if none does, the limits that come first."""
        allowed = np.ones(len(settings), dtype=bool)
        for keeps in self._kept(settings):
            if (allowed & keeps).any():
                allowed &= keeps
        return allowed

    @cached_property
    def advisable_survey(self) -> Mask:
        return self.advisable(self.space.survey)

    def turned_down(self, setting: Array) -> Array:
        """The setting, with just so much less gain that neither ear gets what was too loud."""
        setting = setting.copy()
        for ear in np.flatnonzero(self.space.ears):
            while self._too_loud_ears(setting)[ear]:
                quieter = setting.copy()
                quieter[SOFT_GAIN, ear] -= TURN_DOWN_DB
                quieter = self.space.limited(quieter)
                if (self._outputs_db(setting) - self._outputs_db(quieter))[ear] < USEFUL_DROP_DB:
                    break
                setting = quieter
        return setting

    def most_different_pair(self, played: Sequence[Array]) -> Choice | None:
        """The last resort: the two settings, surveyed or played, that differ most in a band."""
        survey = np.unique([*self.space.survey[self.audible_survey], *played], axis=0)
        found, widest_db = None, -1.0
        for level in [*self.levels_db_spl[::-1], *self.lower_levels_db_spl]:
            allowed = survey[self.may_play(survey, level)]
            if len(allowed) < 2:
                continue
            played_db = gains_db(allowed, level).reshape(len(allowed), -1)
            spreads_db = np.ptp(played_db, axis=0)
            if spreads_db.max() > widest_db:
                widest_db = spreads_db.max()
                order = played_db[:, spreads_db.argmax()].argsort(kind="stable")
                found = allowed[order[0]], allowed[order[-1]], level
        return found

    def _kept(self, settings: Array) -> list[Mask]:
        """For each limit on a result, the foremost first, the settings that keep it."""
        kept = [np.asarray(~self._too_loud_ears(settings).any(-1))]
        if not self.space.is_finite:
            loud_db_spl = self.space.plan.level_range_db_spl[1]
            loud_db = gains_db(settings, loud_db_spl)
            kept.append(are_inside_ceiling(self.space, loud_db, loud_db_spl))
        return [*kept, self.are_audible(settings)]

    @cached_property
    def _binding(self) -> list[TooLoud]:
        return [report for report in self.too_loud if report.binds_result]

    def _too_loud_ears(self, settings: Array) -> Mask:
        """Shaped (..., ear). An ear that is not searched is the same in every result."""
        found = np.zeros((*settings.shape[:-3], len(self.space.ears)), dtype=bool)
        for report in self._binding:
            level = report.level_db_spl
            for ear in np.flatnonzero(self.space.ears):
                alone_db = gains_db(settings, level)
                alone_db[..., 1 - ear, :] = SILENT_DB
                found[..., ear] |= are_too_loud(alone_db, level, [report])
        return found

    def _outputs_db(self, setting: Array) -> Array:
        level = max(report.level_db_spl for report in self._binding)
        return speech_output_db_spl(gains_db(setting, level), level)
