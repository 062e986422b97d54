"""A simulated listener, for rehearsal and tests. It is a model, not a person."""

from collections.abc import Sequence

import numpy as np

from pairfit.arguments import checked, require_seed
from pairfit.search.methods import SpaceName
from pairfit.search.pairs import Answer, Pair
from pairfit.search.plan import SearchPlan
from pairfit.search.spaces import space_of
from pairfit.search.spaces.settings import as_fitting, as_setting, gains_db
from pairfit.search.spaces.wide import COMPRESSION, GAIN, WideSpace, compression_of, scales_of
from pairfit.sound.bands import BANDS, SPEECH_SHARES_DB
from pairfit.sound.fitting import Fitting
from pairfit.units import Array, sum_db

LAPSE_RATE = 0.05
PEOPLE_NOISE = 2.5
"""With it, two answers to one pair agree about as often as those of Vyas et al.'s listeners."""


@checked
class SimulatedListener:
    """Hears a pair only at its level, and prefers the sound that annoys them less.

    Annoyance adds up band by band, in proportion to the decibels from a private ideal. Too much
    gain is worse than too little, one band may not matter at all, and overall loudness counts too.
    The same seed gives the same person, and the same answers to the same pairs. In a list, the
    ideal is one of the `candidates`; without them, it lies in the wide space.
    """

    def __init__(
        self,
        prescription: Fitting,
        space: SpaceName = "paper",
        seed: int = 0,
        *,
        noise: float = PEOPLE_NOISE,
        candidates: Sequence[Fitting] = (),
    ) -> None:
        require_seed(seed)
        if space == "list" and not candidates:
            space = "wide"
        plan = SearchPlan("adaptive", space, candidates=tuple(candidates), pivot="threshold")
        settings = space_of(prescription, plan)
        self._rng = rng = np.random.default_rng([*b"listener", seed])
        if isinstance(settings, WideSpace):
            changes = settings.sample(rng, 1000)
            choices, ideal = settings.settings(changes), changes[0].copy()
            # Gains wander from band to band around a liking for more or less sound.
            wander_db = np.cumsum(rng.normal(0, 2.5, BANDS))
            ideal[GAIN] = rng.uniform(-7, 7) + wander_db - wander_db.mean()
            scales = np.sqrt(scales_of(ideal[COMPRESSION]) * rng.uniform(1, 3))
            ideal[COMPRESSION] = compression_of(scales)
            self.ideal = as_fitting(settings.settings(ideal))
        else:
            choices = settings.survey
            self.ideal = as_fitting(rng.choice(choices))

        importance = rng.uniform(0.4, 1.6, BANDS)
        if rng.random() < 0.3:
            importance[rng.integers(BANDS)] = 0
        self.importance = importance / importance.sum()
        self._excess_penalty = rng.uniform(1, 2)
        self._loudness_weight = rng.uniform(0, 0.5)
        self._noise_db = noise * rng.uniform(0.6, 1.4)
        self._indifference_db = rng.uniform(0.1, 0.8) * self._noise_db
        self._bias_db = rng.normal(0, 0.3) * self._noise_db

        self._levels = np.linspace(*settings.plan.level_range_db_spl, 4)
        self._typical = float(self._annoyance(choices, self._levels).mean())

    @checked
    def choose(self, pair: Pair) -> Answer:
        if self._rng.random() < LAPSE_RATE:
            return "first" if self._rng.random() < 0.5 else "second"
        level = np.array([pair.level_db_spl])
        both = np.array([as_setting(pair.first), as_setting(pair.second)])
        first, second = self._annoyance(both, level)
        lead_db = first - second + self._rng.logistic(self._bias_db, self._noise_db)
        if abs(lead_db) < self._indifference_db:
            return "same"
        return "second" if lead_db > 0 else "first"

    @checked
    def regret(self, fitting: Fitting) -> float:
        """Over the space's levels: 0 for the ideal, 1 for a setting as good as a random pick."""
        annoyance = self._annoyance(as_setting(fitting), self._levels)
        return float(annoyance / self._typical) if self._typical else 0.0

    def _annoyance(self, settings: Array, levels_db_spl: Array) -> Array:
        """Of each setting, the mean over ears and levels."""
        heard_db = gains_db(settings[..., None, :, :, :], levels_db_spl).swapaxes(-3, -2)
        ideal_db = self.ideal.gain_table(levels_db_spl)
        error_db = heard_db - ideal_db
        in_bands = np.maximum(self._excess_penalty * error_db, -error_db) @ self.importance
        louder_db = sum_db(heard_db + SPEECH_SHARES_DB) - sum_db(ideal_db + SPEECH_SHARES_DB)
        return np.asarray((in_bands + self._loudness_weight * np.abs(louder_db)).mean((-2, -1)))
