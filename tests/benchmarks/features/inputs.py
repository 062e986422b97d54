"""What the features are timed on: drawn at random, at the usual size or some times that."""

import argparse
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from uuid import uuid4

import numpy as np
import soundfile

import pairfit
from pairfit.protocols import Condition, Library, PlannedCheck, Protocol, write_protocol
from pairfit.records.plan import Plan
from pairfit.records.store import Store
from pairfit.session.simulated_study import simulate_protocol
from pairfit.sound.scene import Scene, Stimulus, mix
from pairfit.tables.writing import csv_bytes

SIZES = (1, 10)
TESTED_HZ = (250, 500, 1000, 2000, 4000, 8000)
SAMPLE_RATE = 44100
SEARCH = Condition(method="adaptive", space="wide", checks=(PlannedCheck("preference"),))
PROTOCOL = Protocol("Two", [replace(SEARCH, name=name) for name in "AB"])


def random_audiogram(rng):
    """A sloping loss, with unequal ears."""
    slope_db = rng.uniform(10, 35) + rng.uniform(2, 8) * np.arange(len(TESTED_HZ))
    ears_db = slope_db + rng.normal(0, 5, (2, 1)) + rng.normal(0, 4, (2, len(TESTED_HZ)))
    return pairfit.Audiogram(*(dict(zip(TESTED_HZ, 5 * (e // 5), strict=True)) for e in ears_db))


def random_plan(rng):
    audiogram = random_audiogram(rng)
    return Plan(audiogram, pairfit.prescribe(audiogram), "PF1", aid=pairfit.Aid())


@cache
def simulated_sessions(seed):
    """Of four participants, each in both of the protocol's conditions."""
    rng = np.random.default_rng(seed)
    return simulate_protocol(PROTOCOL, 4, seed, [random_plan(rng), random_plan(rng)])


class Inputs:
    """Each is made when first used."""

    def __init__(self, folder, size, seed):
        self.folder, self.size, self.seed = folder, size, seed
        self.rng = np.random.default_rng(seed)
        self.plan = random_plan(self.rng)

    def new(self, suffix=""):
        return self.folder / f"{uuid4().hex}{suffix}"

    @cached_property
    def audiogram(self):
        return self._audiogram_table([self.plan.audiogram], self.new(".csv"))

    @cached_property
    def patients(self):
        """A table of 100 audiograms."""
        audiograms = [random_audiogram(self.rng) for _ in range(100 * self.size)]
        return self._audiogram_table(audiograms, self.new(".csv"))

    @cached_property
    def sound(self):
        """30 s of speech in a restaurant, in pascals."""
        shape = 30 * self.size * SAMPLE_RATE, 2
        return np.resize(np.concatenate([self._sentence("restaurant") for _ in range(9)]), shape)

    @cached_property
    def sound_file(self):
        soundfile.write(path := self.new(".wav"), self.sound, SAMPLE_RATE)
        return path

    @cached_property
    def recordings(self):
        """A folder of 40 sentences."""
        (folder := self.new()).mkdir()
        for number in range(40 * self.size):
            soundfile.write(folder / f"s{number}.wav", self._sentence("babble"), SAMPLE_RATE)
        return folder

    @cached_property
    def corpus(self):
        """The recordings, with scores that mean nothing, and a listener for every four."""
        files = sorted(self.recordings.glob("*.wav"))
        listeners = [random_audiogram(self.rng) for _ in files[::4]]
        self._audiogram_table(listeners, self.folder / "listeners.csv")
        rows = [[file, f"P{at // 4}", self.rng.integers(101)] for at, file in enumerate(files)]
        (path := self.new(".csv")).write_bytes(csv_bytes([["file", "listener", "score"], *rows]))
        return path

    @cached_property
    def candidates(self):
        """10 settings."""
        changes_db = self.rng.uniform(-6, 0, (10 * self.size, 5))
        return [self.plan.prescribed.adjusted(1, each) for each in changes_db]

    @cached_property
    def protocol(self):
        write_protocol(PROTOCOL, path := self.new(".toml"))
        return path

    @cached_property
    def study(self):
        """40 sessions, of 20 participants."""
        sessions = simulated_sessions(self.seed)
        return [
            replace(sessions[at % len(sessions)], client=f"P{at // 2}", id=uuid4().hex)
            for at in range(40 * self.size)
        ]

    @cached_property
    def programs(self):
        """One client's one program."""
        record = simulated_sessions(self.seed)[0]
        plans = (
            replace(record.plan, program=f"No. {n}", scene=Scene(snr_db=n / 3), protocol=None)
            for n in range(self.size)
        )
        return [replace(record, client="Client", plan=plan, id=uuid4().hex) for plan in plans]

    @cached_property
    def records(self):
        """A store of the study and the client."""
        with Store(path := self.folder / "records.sqlite") as store:
            Library(store).add(PROTOCOL)
            for record in self.study + self.programs:
                store.save(record)
        return path

    def _sentence(self, noise):
        scene = Scene(noise=noise, snr_db=self.rng.uniform(0, 25))
        clip = str(self.rng.choice(scene.split(0)[0]))
        return mix(Stimulus(scene, (clip,), 65, self.rng.random()), SAMPLE_RATE)

    def _audiogram_table(self, audiograms, path):
        header = ["id", *(f"{ear}{hz}" for ear in "LR" for hz in TESTED_HZ)]
        rows = [[f"P{n}", *a.left.values(), *a.right.values()] for n, a in enumerate(audiograms)]
        path.write_bytes(csv_bytes([header, *rows]))
        return path


@contextmanager
def at_each_size(names=()):
    """The inputs at each size, and those of the names that the command line chooses."""
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", help="time only the rows that hold one of these")
    parser.add_argument("--seed", type=int, default=0, help="another gives other inputs")
    options = parser.parse_args()
    chosen = [name for name in names if any(word in name for word in options.words or [""])]
    with tempfile.TemporaryDirectory() as root:
        yield [Inputs(Path(tempfile.mkdtemp(dir=root)), n, options.seed) for n in SIZES], chosen
