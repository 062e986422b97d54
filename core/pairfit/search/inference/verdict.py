"""What a posterior says about the settings: the best one, and how sure that is."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pairfit.search.belief import Advice, BandState, Belief, PolicyEntry, band_values
from pairfit.search.inference.ideals import CONTENT
from pairfit.search.inference.model import Floats
from pairfit.search.inference.posterior import Posterior
from pairfit.search.levels import are_distinct
from pairfit.search.limits import Limits
from pairfit.search.spaces.listed import ListSpace
from pairfit.search.spaces.paper import PaperSpace
from pairfit.search.spaces.settings import are_equal, as_fitting, gains_db
from pairfit.search.spaces.wide import COMPRESSION, GAIN, WideSpace
from pairfit.sound.bands import BANDS
from pairfit.units import Array

SIGNIFICANCE = 0.05
LISTENING_ODDS = 20.0
"""Before any answer, the odds that a listener answers by the sound."""
LEAST_WIN_SHARE = 0.6
LEAST_WINNINGS = 10.0
"""A change is advised from this expected share of wins, with this evidence against guessing."""
WIN_RANGE = (0.05, 0.95)
"""The quantiles that bound the share of wins."""
RATIOS_MUST_GAIN = 0.008
"""The best guess changes ratios only if that lowers the expected regret by this much."""
SETTLED_REGRET = {"paper": 0.015, "wide": 0.025}
"""A band is settled when knowing its best value would lower the regret by less than this."""
INDIFFERENT_REGRET = 0.15
"""A band does not matter when even its worst value would raise the regret by less than this."""
LEAST_AT_STAKE = 1e-6
"""Where all settings are alike, there is no regret."""
ALTERNATIVES = 12
STEPS_TO_LIMIT = 7
"""Where a limit bars the likeliest ideal: how many others are tried, at how many distances."""


class Verdict:
    """Regret is 0 for the best setting that may be advised, and 1 for a random one."""

    def __init__(self, posterior: Posterior, limits: Limits) -> None:
        self.model = posterior.model
        self.space = posterior.model.space
        self.limits = limits
        self.listeners = posterior.listeners
        self._all_weights = posterior.weights
        # Whoever is content keeps the baseline anyway, so the search serves the others.
        weights = posterior.weights * (self.listeners.kinds != CONTENT)
        self.weights = (weights / weights.sum()).astype(np.float32)
        self.winnings = posterior.winnings
        self.p_value = posterior.p_value
        self.has_preference = self.p_value <= SIGNIFICANCE
        self.is_listening = self.winnings >= LEAST_WINNINGS
        self._answers = posterior.answers

    @cached_property
    def survey_regrets(self) -> Floats:
        """In a finite space, shaped (setting, listener). One that is barred is everyone's worst."""
        regrets = self._regrets(self._surveyed)
        return np.where(self.limits.advisable_survey[:, None], regrets, regrets.max() + 1)

    @cached_property
    def chances(self) -> Array:
        """In a finite space, each setting's chance of being the best."""
        counts = np.bincount(self.survey_regrets.argmin(0), self.weights, len(self.space.survey))
        return np.asarray(counts / counts.sum())

    @cached_property
    def best(self) -> Array:
        if isinstance(self.space, WideSpace):
            return self.space.settings(self.best_change)
        return np.asarray(self.space.survey[(self.survey_regrets @ self.weights).argmin()])

    @cached_property
    def best_change(self) -> Array:
        """In the wide space: the likeliest ideal, or else the best that the limits leave."""
        space = self.space
        assert isinstance(space, WideSpace)
        changes = np.array([self.centre, self.centre])
        # The second keeps the baseline's ratios, and is as loud on average.
        changes[1, GAIN] -= self.model.mean_loss_db * self.centre[COMPRESSION]
        changes[1, COMPRESSION] = 0
        if not self.limits.keep_all(space.settings(changes)).all():
            likely = np.vstack([changes, self.listeners.ideals[:ALTERNATIVES]])
            likely = likely.clip(space.low, space.high)
            shares = np.linspace(0, 1, STEPS_TO_LIMIT)[:, None, None, None]
            # Loudness is escaped toward the quietest setting, and the floor toward the baseline.
            ends = space.quietest, np.zeros((2, BANDS))
            changes = np.vstack([likely + shares * (end - likely) for end in ends])
            changes = changes.reshape(-1, 2, BANDS)
            changes = changes[self.limits.advisable(space.settings(changes))]
        costs = self._expected_regrets(space.settings(changes))
        costs += RATIOS_MUST_GAIN * changes[:, COMPRESSION].any(-1)
        return np.asarray(changes[costs.argmin()])

    @cached_property
    def least_regret(self) -> float:
        """In a finite space, the regret to expect of the best guess."""
        return float((self.survey_regrets @ self.weights).min())

    @cached_property
    def centre(self) -> Array:
        """In the wide space, the mean ideal."""
        return np.tensordot(self.weights, self._reachable_ideals, 1)

    @cached_property
    def offsets(self) -> Array:
        """How far each listener's ideal lies from the centre."""
        return self._reachable_ideals - self.centre

    @cached_property
    def offsets_db(self) -> Array:
        """The same, in coordinates whose distances are those heard."""
        return self.model.aspects_db(self.offsets)

    @property
    def spread_db(self) -> float:
        """In the wide space, how far the ideal is expected to lie from the centre."""
        return float(np.linalg.norm(self.offsets_db, axis=1) @ self.weights)

    def win_share(self, setting: Array, other: Array) -> float:
        """Of decided blind pairs, at the levels where the two differ, the share that it wins."""
        return self._wins(setting, other)[0]

    def advice(self, best: Array) -> Advice:
        baseline = self.space.baseline
        win_share, win_range = self._wins(best, baseline)
        if win_share >= LEAST_WIN_SHARE and self.is_listening:
            return Advice(as_fitting(best), win_share, "change is likely better", win_range)
        bearable = self.limits.turned_down(baseline)
        if are_equal(bearable, baseline):
            return Advice(self.space.prescription, win_share, "keep the baseline", win_range)
        return Advice(as_fitting(bearable), win_share, "baseline was too loud", win_range)

    def belief(self, best: Array, policy: Sequence[float]) -> Belief:
        """`policy` has a probability for each setting of a finite space."""
        space, bearable = self.space, self.limits.turned_down(best)
        entries: list[PolicyEntry] = []
        chances: list[float] = []
        if isinstance(space, PaperSpace):
            entries = list(map(PolicyEntry, map(band_values, space.scales), policy))
        if isinstance(space, ListSpace):
            chance_of = dict(zip(map(as_fitting, space.survey), policy, strict=True))
            chances = [chance_of.pop(each, 0.0) for each in space.plan.candidates]
        return Belief(
            answers=self._answers,
            best=as_fitting(bearable),
            has_preference=self.has_preference,
            confidence=(1 - self.p_value) * max(1 - float(self._expected_regrets(best)), 0),
            policy=tuple(entries),
            bands=tuple(self._band_state(best, band) for band in range(BANDS)),
            taste=self.model.ideals.taste(self.listeners.ideals, self.weights, self.is_listening),
            advice=self.advice(bearable),
            chances=tuple(chances),
        )

    def _wins(self, setting: Array, other: Array) -> tuple[float, tuple[float, float]]:
        """The share to expect, and its range over the listeners that the answers leave likely."""
        both, levels = np.array([setting, other])[:, None], self.limits.levels_db_spl
        telling = are_distinct(*gains_db(both, levels))
        levels = levels[telling] if telling.any() else levels
        likings = self.listeners.likings(self.model.sounds(both, levels))
        chances = self.listeners.chances(*likings, biased=False).mean(1)[:2]
        wins, losses = chances @ self._all_weights
        listening = 1 - 1 / (1 + LISTENING_ODDS * self.winnings)
        # One more listener stands for those who guess. At even odds before any answer, the range
        # takes in their half until the evidence against guessing is significant.
        shares = np.append(chances[0] / chances.sum(0), 0.5)
        weights = np.append(self.winnings * self._all_weights, 1)
        low, high = np.quantile(shares, WIN_RANGE, weights=weights, method="inverted_cdf").tolist()
        return float(0.5 + listening * (wins / (wins + losses) - 0.5)), (low, high)

    @cached_property
    def _reachable_ideals(self) -> Array:
        assert isinstance(self.space, WideSpace)
        return self.listeners.ideals.clip(self.space.low, self.space.high)

    @cached_property
    def _surveyed(self) -> Floats:
        return self.listeners.utilities(self.model.survey)

    @cached_property
    def _highest_utilities(self) -> Floats:
        if isinstance(self.space, WideSpace):
            own = self.space.settings(self.listeners.ideals)
            return self.listeners.own_utilities(self.model.describe(own))
        return np.asarray(self._surveyed[self.limits.advisable_survey].max(0))

    def _regrets(self, utilities: Floats) -> Floats:
        highest = self._highest_utilities
        at_stake = np.maximum(highest, self._surveyed.max(0)) - self._surveyed.mean(0)
        return np.asarray(np.maximum(highest - utilities, 0) / at_stake.clip(LEAST_AT_STAKE))

    def _expected_regrets(self, settings: Array) -> Floats:
        regrets = self._regrets(self.listeners.utilities(self.model.describe(settings)))
        return np.asarray(regrets @ self.weights)

    def _band_state(self, best: Array, band: int) -> BandState:
        if not self.space.varies[..., band].any():
            return "settled"
        # A candidate is taken or left whole, so a list has no verdict on one band.
        if not self.is_listening or isinstance(self.space, ListSpace):
            return "open"
        values = np.unique(self.space.survey[..., band], axis=0)
        variants = np.tile(best, (len(values) + 1, 1, 1, 1))
        variants[1:, ..., band] = values
        regrets = self._regrets(self.listeners.utilities(self.model.describe(variants)))
        if np.ptp(regrets, axis=0) @ self.weights < INDIFFERENT_REGRET:
            return "indifferent"
        to_gain = (regrets[0] - regrets.min(0)) @ self.weights
        return "settled" if to_gain < SETTLED_REGRET[self.space.plan.space] else "open"
