"""Fit the search's prior to people's paired comparisons, and write `pairfit_assets/prior.json`.

    python assets/fit_prior.py FOLDER

The folder holds `listeners.csv` (each one's prescribed real-ear output, `nal_nl2_250` and so on),
`presets.csv` (`output_250` and so on) and `wins.csv` (`listener`, `preset`, `other`, `share`).

The method is Monte Carlo EM. Chains sample each listener's traits, given their answers. Each
trait's mean and standard deviation then move to those of the samples, and the two steps repeat.
"""

import argparse
import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from pairfit.search.belief import band_values
from pairfit.search.inference import traits as trait
from pairfit.search.inference.model import Listeners, Model
from pairfit.search.inference.prior import PRIOR_FILE, Normal, Prior
from pairfit.search.plan import SearchPlan
from pairfit.search.spaces import space_of
from pairfit.sound.bands import BAND_CENTRES_HZ
from pairfit.sound.fitting import Fitting
from pairfit.units import Array

SOURCE = "Fitted to {count} listeners of Vyas et al., Smart Health 23:100231"
OPEN_EAR_DB_SPL = {250: 56, 500: 59, 1000: 51, 2000: 56, 3000: 57, 4000: 55, 6000: 47, 8000: 40}
"""Average speech at the unaided eardrum, which turns real-ear output into insertion gain."""
ANSWERS_PER_PAIR = 4

CHAINS, ROUNDS, MOVES = 24, 160, 12
SETTLING_ROUNDS = 15
MOVED_SHARE = 0.25
"""Of a chain's traits, those that one move changes."""
STEPS = (0.1, 0.3, 0.8)
START_WEIGHT = 3
"""The starting values count for this many listeners, to steady what answers barely show."""

START: dict[str, tuple[int | slice, Normal]] = {
    "pull": (trait.PULL, Normal(0.3, 0.3)),
    "overall_db": (trait.OVERALL, Normal(0, 4)),
    "tilt_db": (trait.TILT, Normal(0, 3)),
    "band_db": (trait.BAND_GAINS, Normal(0, 2.5)),
    "log_band_importance": (trait.BAND_IMPORTANCE, Normal(0, 0.8)),
    "log_overall_importance": (trait.OVERALL_IMPORTANCE, Normal(-1.5, 1)),
    "log_tilt_importance": (trait.TILT_IMPORTANCE, Normal(-1.5, 1)),
    "log_acuity": (trait.ACUITY, Normal(-0.3, 0.5)),
    "log_tolerance_db": (trait.TOLERANCE, Normal(0.7, 0.4)),
    "quirk": (trait.QUIRKS, Normal(0, 0.3)),
}
CENTRED = {"overall_db", "tilt_db", "band_db", "log_band_importance", "quirk"}
"""Their means stay 0. Others would follow these presets, or the assumed open ear, not people."""


@dataclass(frozen=True)
class Person:
    prescribed_db: Array
    presets_db: Array
    shares: Array
    """How often the row's preset beat the column's."""


def read_people(folder: Path) -> list[Person]:
    def rows(name: str) -> list[dict[str, str]]:
        with (folder / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def gains_db(row: dict[str, str], prefix: str) -> Array:
        gains = [float(row[f"{prefix}_{hz}"]) - level for hz, level in OPEN_EAR_DB_SPL.items()]
        return np.interp(np.log(BAND_CENTRES_HZ), np.log(list(OPEN_EAR_DB_SPL)), gains)

    presets_db = np.array([gains_db(row, "output") for row in rows("presets.csv")])
    people = {
        row["listener"]: Person(
            gains_db(row, "nal_nl2"), presets_db, np.zeros((len(presets_db), len(presets_db)))
        )
        for row in rows("listeners.csv")
    }
    for row in rows("wins.csv"):
        one, other, share = int(row["preset"]) - 1, int(row["other"]) - 1, float(row["share"])
        people[row["listener"]].shares[[one, other], [other, one]] = share, 1 - share
    return list(people.values())


class Chains:
    """Samples of one person's traits."""

    def __init__(self, person: Person, prior: Prior, rng: np.random.Generator) -> None:
        presets = tuple(Fitting(gains_db, 1) for gains_db in person.presets_db)
        plan = SearchPlan("adaptive", "list", candidates=presets)
        self._space = space_of(Fitting(person.prescribed_db, 1), plan)
        self._pairs = np.array(np.triu_indices(len(presets), 1))
        shares = np.array([person.shares[*self._pairs], person.shares.T[*self._pairs]])
        self._wins = ANSWERS_PER_PAIR * shares
        self._rng = rng
        self.traits = np.zeros((CHAINS, Model(self._space, prior).traits))

    def move(self, prior: Prior) -> None:
        """Crank-Nicolson steps, which leave the prior alone, so only the answers decide."""
        rng, model = self._rng, Model(self._space, prior)
        fits = self._log_likelihoods(model, self.traits)
        for _ in range(MOVES):
            steps = rng.choice(STEPS, (CHAINS, 1)) * (rng.random(self.traits.shape) < MOVED_SHARE)
            moved = np.sqrt(1 - steps**2) * self.traits + steps * rng.normal(size=steps.shape)
            moved_fits = self._log_likelihoods(model, moved)
            taken = rng.exponential(size=CHAINS) > fits - moved_fits
            self.traits[taken], fits[taken] = moved[taken], moved_fits[taken]

    def _log_likelihoods(self, model: Model, traits: Array) -> Array:
        listeners = Listeners(model, traits)
        likings = listeners.utilities(model.survey)[self._pairs]
        decided = listeners.chances(*likings, biased=False)[:2]  # No ties were recorded.
        return np.tensordot(self._wins, np.log(decided / decided.sum(0)), 2)


def _with(prior: Prior, **normals: Any) -> Prior:
    return replace(prior, **normals)


def fit_prior(people: Sequence[Person], rounds: int = ROUNDS) -> Prior:
    usual_db = np.mean([person.prescribed_db for person in people], axis=0)
    normals = {name: start for name, (_, start) in START.items()}
    prior = Prior(SOURCE.format(count=len(people)), band_values(usual_db.round(1)), **normals)
    rng = np.random.default_rng(0)
    everyone = [Chains(person, prior, rng) for person in people]
    path = []
    for done in range(rounds):
        for chains in everyone:
            chains.move(prior)
        if done >= SETTLING_ROUNDS:
            prior = _refitted(prior, everyone)
        path.append([[getattr(prior, name).mean, getattr(prior, name).sd] for name in START])
    # The mean of the later rounds has less Monte Carlo noise than the last alone.
    means = np.mean(path[rounds // 2 :], axis=0).round(2).tolist()
    return _with(prior, **{name: Normal(*each) for name, each in zip(START, means, strict=True)})


def _refitted(prior: Prior, everyone: list[Chains]) -> Prior:
    """The prior that the samples suggest. Their scores are restated in its terms."""
    share = len(everyone) / (len(everyone) + START_WEIGHT)
    for name, (columns, start) in START.items():
        values = np.array([getattr(prior, name).at(each.traits[:, columns]) for each in everyone])
        mean = 0.0 if name in CENTRED else share * values.mean() + (1 - share) * start.mean
        variance = share * np.mean((values - mean) ** 2) + (1 - share) * start.sd**2
        normal = Normal(float(mean), float(np.sqrt(variance)))
        for chains, own in zip(everyone, values, strict=True):
            chains.traits[:, columns] = (own - normal.mean) / normal.sd
        prior = _with(prior, **{name: normal})
    return prior


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, default=PRIOR_FILE)
    options = parser.parse_args()
    prior = fit_prior(read_people(options.folder))
    options.output.write_bytes(TypeAdapter(Prior).dump_json(prior, indent=2) + b"\n")


if __name__ == "__main__":
    main()
