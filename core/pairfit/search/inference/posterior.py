"""Which imagined listeners agree with the answers: a resample-move particle filter."""

from collections.abc import Sequence

import numpy as np

from pairfit.search.inference.ideals import AS_EARLIER, CONTENT, NEW, SAME_RATIOS
from pairfit.search.inference.model import Floats, Listeners, Model
from pairfit.search.pairs import ANSWERS, Answer, Pair
from pairfit.search.spaces.settings import as_setting
from pairfit.units import Array

PARTICLE_SHARES = {NEW: 1.0, CONTENT: 0.25, SAME_RATIOS: 0.35, AS_EARLIER: 0.5}
"""Each kind of listener keeps particles of its own, so that an unlikely kind can come back."""
MOVES = 4
STEP = 0.6
LEAST_EFFECTIVE_SHARE = 0.5
MOST_LOG_WINNINGS = 700.0
"""More would overflow."""
SHRINKAGE = 0.2
"""Of the particles' correlations toward 0, as a few hundred of them overstate those."""
LEAST_VARIANCE = 0.01
LEAST_WEIGHT = 1e-30
"""Keeps a kind that the answers rule out from rounding to nothing."""


class Posterior:
    """Weighted listeners, and the evidence that the answers are not guesses."""

    _sounds: Floats
    """Each answered pair, shaped (pair, 2, term)."""

    def __init__(self, model: Model, particles: int) -> None:
        self.model = model
        counts = [round(particles * PARTICLE_SHARES[kind]) for kind in model.ideals.shares]
        self._kinds = np.repeat(list(model.ideals.shares), counts)
        self._prior_weights = np.repeat(
            np.divide(list(model.ideals.shares.values()), counts), counts
        )
        self._restart()

    @property
    def answers(self) -> int:
        return len(self._history)

    @property
    def winnings(self) -> float:
        """How many times likelier the model found the answers than a toss of a coin would."""
        return float(np.exp(min(self._log_winnings, MOST_LOG_WINNINGS)))

    @property
    def p_value(self) -> float:
        """At most the chance, whenever it is read, that a guesser would seem this consistent.

        Before each answer the model bets on one of the two settings, not knowing which plays
        first. The order is random, so the bet is fair against anyone who ignores the sound,
        however they press, and Ville's inequality bounds their winnings.
        """
        return 1 / max(self.winnings, 1)

    def follow(self, history: Sequence[tuple[Pair, Answer]]) -> None:
        """Take in the answers that are new. After an undo, that is all of them."""
        if list(history[: len(self._history)]) != self._history:
            self._restart()
        new = history[len(self._history) :]
        if not new:
            return
        sounds = self._describe([pair for pair, _ in new])
        self._sounds = np.concatenate([self._sounds, sounds]) if self._history else sounds
        for (pair, answer), both in zip(new, sounds, strict=True):
            self._history.append((pair, answer))
            self._answers.append(ANSWERS.index(answer))
            self._update(both, self._answers[-1])

    def _restart(self) -> None:
        self._rng = np.random.default_rng([*b"posterior", self.model.space.plan.seed])
        traits = self._rng.standard_normal((len(self._kinds), self.model.traits))
        self.listeners = Listeners(self.model, traits, self._kinds)
        self.weights = self._prior_weights
        self._log_likelihoods = np.zeros(len(self._kinds))
        self._log_winnings = 0.0
        self._history: list[tuple[Pair, Answer]] = []
        self._answers: list[int] = []

    def _describe(self, pairs: list[Pair]) -> Floats:
        settings = np.array([[as_setting(pair.first), as_setting(pair.second)] for pair in pairs])
        return self.model.sounds(settings, [[pair.level_db_spl] for pair in pairs])

    def _update(self, sounds: Floats, answer: int) -> None:
        likings = self.listeners.likings(sounds)
        if ANSWERS[answer] != "same":
            stakes = self.listeners.chances(*likings, biased=False)[:2] @ self.weights
            self._log_winnings += np.log(stakes[answer] / stakes.mean())
        likelihoods = self.listeners.chances(*likings, biased=True)[answer]
        self._log_likelihoods += np.log(likelihoods)
        weights = self.weights * likelihoods / (self.weights @ likelihoods)
        self.weights = np.maximum(weights, LEAST_WEIGHT)
        # One kind an answer, so that no answer takes long.
        effective = {kind: self._effective_share(kind) for kind in self.model.ideals.shares}
        neediest = min(effective, key=lambda kind: effective[kind])
        if effective[neediest] < LEAST_EFFECTIVE_SHARE:
            self._renew(neediest)

    def _effective_share(self, kind: int) -> float:
        weights = self.weights[self._kinds == kind]
        return float(weights.mean() ** 2 / (weights**2).mean())

    def _renew(self, kind: int) -> None:
        """Resample, then part the copies by Crank-Nicolson steps about the particles' Gaussian."""
        own = self._kinds == kind
        traits, count = self.listeners.traits[own], own.sum()
        weights = self.weights[own] / self.weights[own].sum()
        mean, covariance = weights @ traits, np.cov(traits.T, aweights=weights, bias=True)
        variances = np.maximum(np.diag(covariance), LEAST_VARIANCE)
        root = np.linalg.cholesky((1 - SHRINKAGE) * covariance + SHRINKAGE * np.diag(variances))
        marks = (np.arange(count) + self._rng.random()) / count
        kept = np.searchsorted(np.cumsum(weights)[:-1], marks)
        white = (traits[kept] - mean) @ np.linalg.inv(root).T
        log_likelihoods = self._log_likelihoods[own][kept]
        log_ratios = _log_normal(traits[kept]) - _log_normal(white) + log_likelihoods
        for _ in range(MOVES):
            moved = np.sqrt(1 - STEP**2) * white + STEP * self._rng.standard_normal(white.shape)
            traits = mean + moved @ root.T
            likelihoods = self.log_likelihoods(Listeners(self.model, traits, kind))
            ratios = _log_normal(traits) - _log_normal(moved) + likelihoods
            taken = self._rng.exponential(size=count) > log_ratios - ratios
            white[taken], log_ratios[taken] = moved[taken], ratios[taken]
            log_likelihoods[taken] = likelihoods[taken]
        traits = self.listeners.traits.copy()
        traits[own] = mean + white @ root.T
        self.listeners = Listeners(self.model, traits, self._kinds)
        self._log_likelihoods[own] = log_likelihoods
        self.weights[own] = self.weights[own].mean()

    def log_likelihoods(self, listeners: Listeners) -> Array:
        answers = np.array(self._answers, dtype=int)
        sounds = self._sounds[: len(answers)].swapaxes(0, 1)
        chances = listeners.chances(*listeners.likings(sounds), biased=True)
        return np.asarray(
            np.log(chances[answers, np.arange(len(answers))]).sum(0), dtype=np.float64
        )


def _log_normal(white: Array) -> Array:
    return np.asarray(-0.5 * np.einsum("...i,...i", white, white))
